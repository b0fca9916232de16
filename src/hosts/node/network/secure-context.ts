import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { once } from '../../../base/memo.ts';
import { NetError } from '../../../net/errors.ts';
import type { TlsOptions } from '../../../net/network.ts';
import { keyExchangeGroups } from './key-exchange.ts';

const MAX_CACHED = 1000;

function attempt<Result>(read: () => Result): Result | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Why these options cannot be used, or null if they can. It never quotes them. */
export function tlsProblem({ ca, cert, key }: TlsOptions): string | null {
  if (ca !== undefined && !attempt(() => new X509Certificate(ca))) return 'ca is not a certificate in PEM format';
  if (cert === undefined && key === undefined) return null;
  if (cert === undefined || key === undefined) return 'cert and key must be given together';
  const certificate = attempt(() => new X509Certificate(cert));
  if (!certificate) return 'cert is not a certificate in PEM format';
  const privateKey = attempt(() => createPrivateKey(key));
  if (!privateKey) return 'key is not an unencrypted private key in PEM format';
  return certificate.checkPrivateKey(privateKey) ? null : 'key does not belong to cert';
}

/** Gives the TLS context for a connection. Contexts are made on first use and kept, since one costs several handshakes. */
export function secureContexts(authorities?: string): (options?: TlsOptions) => SecureContext {
  const create = ({ cert, key }: TlsOptions): SecureContext =>
    createSecureContext({ ca: authorities, cert, key, ecdhCurve: keyExchangeGroups() });
  const usual = once(() => create({}));
  const cache = new Map<string, SecureContext>();

  return (options) => {
    if (!options) return usual();
    const id = [options.ca, options.cert, options.key].join();
    const cached = cache.get(id);
    if (cached) return cached;
    const problem = tlsProblem(options);
    const context = problem ? null : attempt(() => create(options));
    if (!context)
      throw new NetError('tls_error', `The TLS settings are invalid: ${problem ?? 'OpenSSL refuses them'}.`);
    // The `ca` option would replace the public authorities, which an authorization server may still need.
    if (options.ca) context.context.addCACert(options.ca);
    if (cache.size === MAX_CACHED) cache.delete(cache.keys().next().value as string);
    cache.set(id, context);
    return context;
  };
}
