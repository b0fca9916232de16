import type { CheckResult } from '../../probe/result.ts';

/** What is known of a monitor's server. A failed check learns none of it, and a routine one not the capabilities. */
export type KnownServer = Pick<CheckResult, 'server' | 'protocolVersion' | 'transport' | 'capabilities'>;

// It is written with every check, so it is kept small.
const MAX_TEXT = 100;
const MAX_CAPABILITIES = 20;

export function learnServer(known: KnownServer | null, result: CheckResult | undefined): KnownServer | null {
  if (!result?.protocolVersion) return known;
  const { server, protocolVersion, transport, capabilities } = result;
  const cut = (text: string): string => text.slice(0, MAX_TEXT);
  const names = capabilities && Object.keys(capabilities).slice(0, MAX_CAPABILITIES);
  return {
    server: server
      ? { name: cut(server.name), version: server.version && cut(server.version) }
      : (known?.server ?? null),
    protocolVersion: cut(protocolVersion),
    transport,
    capabilities: names ? Object.fromEntries(names.map((name) => [cut(name), {}])) : (known?.capabilities ?? null),
  };
}
