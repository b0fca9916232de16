import { InputError } from '../../../base/errors.ts';
import type { ConnectResult } from '../../../compat/result.ts';
import { profileOf, type ServerProfile } from '../../../compat/server-profile.ts';
import { CLIENT_IDS, type ClientId } from '../../../compat/vocabulary.ts';
import { parseEndpoint } from '../../../probe/endpoint.ts';
import type { Observation, ProbeSettings } from '../../../probe/observation.ts';
import { looksLikeToken } from '../../../probe/redaction/redact.ts';
import { type CheckOptions, type CheckTarget, observe, type StdioTarget } from './check.ts';
import { assertKnown, OPTION_TYPES } from './check-options.ts';

export interface ConnectOptions
  extends Pick<CheckOptions, 'headers' | 'timeout' | 'verify_tls' | 'tls' | 'include_tools' | 'trace' | 'signal'> {
  /** All by default. */
  clients?: readonly ClientId[];
}

const { headers, timeout, verify_tls, tls, include_tools, trace, signal } = OPTION_TYPES;
const CONNECT_OPTION_TYPES = { clients: ['array'], headers, timeout, verify_tls, tls, include_tools, trace, signal };

/** The settings of a probe whose observation can be judged for these clients. */
export async function settingsForClients(clients: readonly ClientId[] = CLIENT_IDS): Promise<ProbeSettings> {
  if (clients.length === 0) throw new InputError('The option clients must be a list of client ids.');
  const unknownIndex = clients.findIndex((id) => !CLIENT_IDS.includes(id));
  if (unknownIndex >= 0)
    throw new InputError(`Unknown client "${clients[unknownIndex]}". The clients are ${CLIENT_IDS.join(', ')}.`);
  return { thorough: true, openings: (await import('../../../compat/clients/all.ts')).openingsOf(clients) };
}

function withoutSecrets({ command, args = [] }: StdioTarget): ServerProfile['stdio'] {
  const hide = (word: string): string =>
    looksLikeToken(word) && !/[/\\]|^--?[a-z-]+$/.test(word) ? 'YOUR_SECRET' : word;
  return { command, args: args.map((arg) => arg.replace(/[^=]+$/, hide).replace(/\/\/[^/]*@/, '//YOUR_SECRET@')) };
}

/**
 * Judges what a probe with `settingsForClients` saw. A client starts without credentials, so if the probe had any, one
 * more shows how a client would get them.
 */
export async function judgeObservation(
  server: URL | StdioTarget,
  observation: Observation,
  { clients, headers: _, ...options }: ConnectOptions,
  hadCredentials: boolean,
): Promise<ConnectResult> {
  const { connectResult } = await import('../../../compat/verdicts.ts');
  const wanted = { clients, include_tools: options.include_tools };
  if (!(server instanceof URL)) {
    return connectResult(observation, new URL('stdio:'), wanted, { stdio: withoutSecrets(server) });
  }
  const anonymous = hadCredentials && observation.result.transport ? await observe(server, options) : null;
  const isChallenged = anonymous?.result.status === 'auth_required';
  return connectResult(observation, server, wanted, isChallenged ? { anonymous: profileOf(anonymous, server) } : {});
}

/**
 * Tells which MCP clients a server works in, from a thorough check that sends what each of them sends. Only a bad URL
 * or option throws, as `InputError`.
 */
export async function connect(target: CheckTarget, options: ConnectOptions = {}): Promise<ConnectResult> {
  assertKnown(options, CONNECT_OPTION_TYPES);
  const { clients, ...checkOptions } = options;
  const server = typeof target === 'string' ? parseEndpoint(target) : target;
  const observation = await observe(server, checkOptions, await settingsForClients(clients));
  return judgeObservation(server, observation, options, Object.keys(options.headers ?? {}).length > 0);
}
