import type { ConnectResult } from '../../../compat/result.ts';
import { CLIENT_IDS, type ClientId } from '../../../compat/vocabulary.ts';
import { InputError } from '../../../net/errors.ts';
import { parseEndpoint } from '../../../probe/endpoint.ts';
import { type CheckOptions, observe } from './check.ts';

export interface ConnectOptions
  extends Pick<CheckOptions, 'timeout' | 'verify_tls' | 'include_tools' | 'trace' | 'signal'> {
  /** All twelve by default. */
  clients?: readonly ClientId[];
}

const OPTIONS: readonly string[] = [
  'clients',
  'timeout',
  'verify_tls',
  'include_tools',
  'trace',
  'signal',
] satisfies (keyof ConnectOptions)[];

function assertKnown(options: ConnectOptions): void {
  const stray = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (stray) throw new InputError(`Unknown option "${stray}". The options are ${OPTIONS.join(', ')}.`);
  const { clients = CLIENT_IDS } = options;
  if (!Array.isArray(clients) || clients.length === 0)
    throw new InputError('The option clients must be a list of client ids.');
  const stranger = clients.findIndex((id) => !CLIENT_IDS.includes(id));
  if (stranger >= 0)
    throw new InputError(`Unknown client "${clients[stranger]}". The clients are ${CLIENT_IDS.join(', ')}.`);
}

/** Will it work in my client? One thorough check without credentials. Only a bad URL or option throws, as `InputError`. */
export async function connect(target: string | URL, options: ConnectOptions = {}): Promise<ConnectResult> {
  assertKnown(options);
  const { clients, ...checkOptions } = options;
  const url = parseEndpoint(String(target));
  const [observation, { connectResult }] = await Promise.all([
    observe(url, checkOptions, { thorough: true }),
    import('../../../compat/verdicts.ts'),
  ]);
  return connectResult(observation, url, options);
}
