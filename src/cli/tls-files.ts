import { InputError } from '../base/errors.ts';
import type { CheckOptions } from '../hosts/node/checks/check.ts';
import { tlsProblem } from '../hosts/node/network/secure-context.ts';
import type { TlsFlags } from './options.ts';

const CERTIFICATE = /-----BEGIN (TRUSTED )?CERTIFICATE-----/;
const PRIVATE_KEY = /-----BEGIN (\w+ )?PRIVATE KEY-----/;

async function readPem(flag: string, path: string, pattern: RegExp, content: string): Promise<string> {
  const text = await (await import('../hosts/node/files.ts')).readText(path);
  if (!pattern.test(text)) throw new InputError(`${flag}: ${path} holds no ${content} in PEM form.`);
  return text;
}

async function readClientCertificate(
  certPath: string,
  keyPath: string | undefined,
): Promise<{ cert: string; key: string }> {
  const cert = await readPem('--cert', certPath, CERTIFICATE, 'certificate');
  if (keyPath) return { cert, key: await readPem('--key', keyPath, PRIVATE_KEY, 'private key') };
  if (!PRIVATE_KEY.test(cert)) throw new InputError(`--cert needs --key, since ${certPath} holds no private key.`);
  return { cert, key: cert };
}

/** Reads the files of `--ca`, `--cert` and `--key`. An option that no flag sets is undefined. */
export async function tlsOptionsOf({
  insecure,
  ca,
  cert,
  key,
}: TlsFlags): Promise<Pick<CheckOptions, 'verify_tls' | 'tls'>> {
  if (key && !cert) throw new InputError('--key needs --cert.');
  const tls = {
    ...(ca && { ca: await readPem('--ca', ca, CERTIFICATE, 'certificate') }),
    ...(cert && (await readClientCertificate(cert, key))),
  };
  const problem = tlsProblem(tls);
  if (problem) throw new InputError(`The TLS files cannot be used: ${problem}.`);
  return { verify_tls: insecure ? false : undefined, tls: ca || cert ? tls : undefined };
}
