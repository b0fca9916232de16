import type { CheckResult } from '../../probe/result.ts';

/** What is known of a monitor's server. It is kept since a failed check reads none of it, and a routine one no capabilities. */
export type KnownServer = Pick<CheckResult, 'server' | 'protocolVersion' | 'transport' | 'capabilities'>;

// It is written with every check, so it is kept small.
const MAX_TEXT_LENGTH = 100;
const MAX_CAPABILITIES = 20;

export function learnServer(known: KnownServer | null, result: CheckResult | undefined): KnownServer | null {
  if (!result?.protocolVersion) return known;
  const { server, protocolVersion, transport, capabilities } = result;
  const truncate = (text: string): string => text.slice(0, MAX_TEXT_LENGTH);
  const names = capabilities && Object.keys(capabilities).slice(0, MAX_CAPABILITIES);
  return {
    server: server
      ? { name: truncate(server.name), version: server.version && truncate(server.version) }
      : (known?.server ?? null),
    protocolVersion: truncate(protocolVersion),
    transport,
    capabilities: names ? Object.fromEntries(names.map((name) => [truncate(name), {}])) : (known?.capabilities ?? null),
  };
}
