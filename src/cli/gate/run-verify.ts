import { InputError } from '../../base/errors.ts';
import { narrowDrift } from '../../drift/summary.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { ProbeFlags, ReportFlags } from '../options.ts';
import { readService } from '../remote/read-service.ts';
import { report } from '../reports/report.ts';
import { applyFlags } from '../targets/collect.ts';
import { commandTarget } from '../targets/from-arguments.ts';
import { type Candidate, isTarget, type Target } from '../targets/target.ts';
import { errorColors, notice, safe } from '../terminal.ts';
import { compareServer, type GateResult, type ObservedServer } from './comparison.ts';
import { readLive } from './live.ts';
import { type Lock, readLock, requireLocked } from './lock-file.ts';
import { lockedCandidates } from './source.ts';

export interface VerifyFlags extends ProbeFlags, ReportFlags {
  lock: string;
  url?: string[];
  only?: string[];
  optional?: string[];
  allowStdio?: boolean;
  service?: string;
  key?: string;
}

/** The URL or command to use for a server, by name, in address of the locked one. */
type Overrides = Map<string, Target['server']>;

function parseOverrides(urls: string[], command: string[], lock: Lock): Overrides {
  const overrides: Overrides = new Map();
  for (const text of urls) {
    const [, name, url] = /^((?:(?!:\/\/)[^=?])+)=(.+)$/s.exec(text) ?? [];
    if (!name || !url) throw new InputError(`--url takes NAME=URL. The lock has: ${[...lock.keys()].join(', ')}.`);
    overrides.set(name, parseEndpoint(url));
  }
  requireLocked(lock, overrides.keys(), '--url');
  if (command.length === 0) return overrides;
  const { name, server } = commandTarget(command);
  const commands = [...lock].filter(([, { source }]) => source.command || source.program).map(([locked]) => locked);
  const [only, ...others] = lock.size === 1 ? lock.keys() : commands;
  const intended = only && others.length === 0 ? only : name;
  requireLocked(lock, [intended], '--');
  return overrides.set(intended, server);
}

/** A config's headers were given for its own origin, and do not follow the server to another. */
function withOverride(candidate: Candidate, server: Target['server'] | undefined): Candidate {
  if (!server) return candidate;
  const { name } = candidate;
  if (!isTarget(candidate)) return { name, server, options: {} };
  const origins = [server, candidate.server].map((address) => address instanceof URL && address.origin);
  if (origins[0] === origins[1]) return { ...candidate, server };
  const { headers = {}, ...options } = candidate.options;
  if (Object.keys(headers).length > 0) {
    notice(
      `${errorColors.yellow('note')} ${safe(name)}: its headers are not sent to another origin; -H gives new ones`,
    );
  }
  return { name, server, options };
}

async function probe(lock: Lock, command: string[], flags: VerifyFlags): Promise<ObservedServer[]> {
  const overrides = parseOverrides(flags.url ?? [], command, lock);
  const located = await lockedCandidates(lock, flags.lock, flags.allowStdio);
  const candidates = located.map((candidate) => withOverride(candidate, overrides.get(candidate.name)));
  const takesTypedHeaders = ({ name }: Target): boolean =>
    overrides.size > 0 ? overrides.has(name) : Boolean(lock.get(name)?.source.headers);
  return readLive(applyFlags(candidates, flags, takesTypedHeaders), lock, flags);
}

/** A misspelt name would narrow the gate to nothing, and pass for ever. */
function requireKnownTools(only: string[], lock: Lock, servers: ObservedServer[]): void {
  const snapshots = [...lock.values(), ...servers.map(({ snapshot }) => snapshot)];
  const known = new Set(snapshots.flatMap((snapshot) => snapshot?.tools ?? []).map(({ name }) => name));
  const unknown = only.filter((name) => !known.has(name));
  if (unknown.length > 0) throw new InputError(`--only: no server has a tool named ${unknown.join(' or ')}.`);
}

export async function runVerify(command: string[], flags: VerifyFlags): Promise<ExitStatus> {
  const { only, optional = [], failOn, service, key } = flags;
  const lock = await readLock(flags.lock);
  if (lock.size === 0) throw new InputError(`${flags.lock} holds no servers.`);
  requireLocked(lock, optional, '--optional');

  const servers = service ? await readService(lock, { service, key }) : await probe(lock, command, flags);
  requireKnownTools(only ?? [], lock, servers);
  const comparisons = servers.map((server): GateResult => {
    const { drift, ...result } = compareServer(lock.get(server.name), server);
    const selected = drift && only ? narrowDrift(drift, (tool) => only.includes(tool)) : drift;
    return { ...result, drift: selected, optional: optional.includes(server.name) };
  });
  return report({ command: 'verify', comparisons, failOn, file: flags.lock }, flags);
}
