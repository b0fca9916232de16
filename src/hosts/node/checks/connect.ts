import { InputError } from '../../../base/errors.ts';
import type { ConnectResult } from '../../../compat/result.ts';
import { CLIENT_IDS, type ClientId } from '../../../compat/vocabulary.ts';
import { parseEndpoint } from '../../../probe/endpoint.ts';
import { type CheckOptions, observe } from './check.ts';
import { assertKnown, OPTION_TYPES } from './check-options.ts';

export interface ConnectOptions
  extends Pick<CheckOptions, 'timeout' | 'verify_tls' | 'include_tools' | 'trace' | 'signal'> {
  /** All twelve by default. */
  clients?: readonly ClientId[];
}

const { timeout, verify_tls, include_tools, trace, signal } = OPTION_TYPES;
const CONNECT_OPTION_TYPES = { clients: ['array'], timeout, verify_tls, include_tools, trace, signal };

function assertClients(clients: readonly ClientId[]): void {
  if (clients.length === 0) throw new InputError('The option clients must be a list of client ids.');
  const unknownIndex = clients.findIndex((id) => !CLIENT_IDS.includes(id));
  if (unknownIndex >= 0)
    throw new InputError(`Unknown client "${clients[unknownIndex]}". The clients are ${CLIENT_IDS.join(', ')}.`);
}

/**
 * Tells which MCP clients a server works in, from one thorough check without credentials. Only a bad URL or option
 * throws, as `InputError`.
 */
export async function connect(target: string | URL, options: ConnectOptions = {}): Promise<ConnectResult> {
  assertKnown(options, CONNECT_OPTION_TYPES);
  const { clients = CLIENT_IDS, ...checkOptions } = options;
  assertClients(clients);
  const url = parseEndpoint(String(target));
  const [observation, { connectResult }] = await Promise.all([
    observe(url, checkOptions, {
      thorough: true,
      openings: (await import('../../../compat/clients/all.ts')).openingsOf(clients),
    }),
    import('../../../compat/verdicts.ts'),
  ]);
  return connectResult(observation, url, options);
}
