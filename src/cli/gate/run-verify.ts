import { InputError } from '../../base/errors.ts';
import { diffTools } from '../../drift/diff.ts';
import { narrowDrift } from '../../drift/summary.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { ProbeFlags, ReportFlags } from '../options.ts';
import { readService } from '../remote/readings.ts';
import { report } from '../reports/report.ts';
import { applyFlags } from '../targets/gather.ts';
import { type Candidate, isTarget, type Target } from '../targets/target.ts';
import { commandTarget } from '../targets/typed.ts';
import { errorColors, notice, safe } from '../terminal.ts';
import type { GateResult, ServerSnapshot } from './comparison.ts';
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

type Aims = Map<string, Target['server']>;

function parseAims(urls: string[], command: string[], lock: Lock): Aims {
  const aims: Aims = new Map();
  for (const text of urls) {
    const [, name, url] = /^((?:(?!:\/\/)[^=?])+)=(.+)$/s.exec(text) ?? [];
    if (!name || !url) throw new InputError(`--url takes NAME=URL. The lock has: ${[...lock.keys()].join(', ')}.`);
    aims.set(name, parseEndpoint(url));
  }
  requireLocked(lock, aims.keys(), '--url');
  if (command.length === 0) return aims;
  const { name, server } = commandTarget(command);
  const commands = [...lock].filter(([, { source }]) => source.command || source.program).map(([locked]) => locked);
  const [only, ...others] = lock.size === 1 ? lock.keys() : commands;
  const meant = only && others.length === 0 ? only : name;
  requireLocked(lock, [meant], '--');
  return aims.set(meant, server);
}

/** A config's headers were given for its own origin, and do not follow the server to another. */
function aimed(candidate: Candidate, server: Target['server'] | undefined): Candidate {
  if (!server) return candidate;
  const { name } = candidate;
  if (!isTarget(candidate)) return { name, server, options: {} };
  const origins = [server, candidate.server].map((place) => place instanceof URL && place.origin);
  if (origins[0] === origins[1]) return { ...candidate, server };
  const { headers = {}, ...options } = candidate.options;
  if (Object.keys(headers).length > 0) {
    notice(
      `${errorColors.yellow('note')} ${safe(name)}: its headers are not sent to another origin; -H gives new ones`,
    );
  }
  return { name, server, options };
}

async function probe(lock: Lock, command: string[], flags: VerifyFlags): Promise<ServerSnapshot[]> {
  const aims = parseAims(flags.url ?? [], command, lock);
  const located = await lockedCandidates(lock, flags.lock, flags.allowStdio);
  const candidates = located.map((candidate) => aimed(candidate, aims.get(candidate.name)));
  const headersMeantFor = ({ name }: Target): boolean =>
    aims.size > 0 ? aims.has(name) : Boolean(lock.get(name)?.source.headers);
  return readLive(applyFlags(candidates, flags, headersMeantFor), lock, flags);
}

/** A misspelt name would narrow the gate to nothing, and pass for ever. */
function requireKnownTools(only: string[], lock: Lock, readings: ServerSnapshot[]): void {
  const known = new Set([...lock.values(), ...readings].flatMap(({ tools }) => tools ?? []).map(({ name }) => name));
  const unknown = only.filter((name) => !known.has(name));
  if (unknown.length > 0) throw new InputError(`--only: no server has a tool named ${unknown.join(' or ')}.`);
}

export async function runVerify(command: string[], flags: VerifyFlags): Promise<ExitStatus> {
  const { only, optional = [], failOn, service, key } = flags;
  const lock = await readLock(flags.lock);
  if (lock.size === 0) throw new InputError(`${flags.lock} holds no servers.`);
  requireLocked(lock, optional, '--optional');

  const readings = service ? await readService(lock, { service, key }) : await probe(lock, command, flags);
  requireKnownTools(only ?? [], lock, readings);
  const comparisons = readings.map(({ tools, ...reading }): GateResult => {
    const whole = tools && diffTools(lock.get(reading.name)?.tools ?? [], tools);
    const drift = whole && only ? narrowDrift(whole, (tool) => only.includes(tool)) : whole;
    return { ...reading, drift, optional: optional.includes(reading.name) };
  });
  return report({ command: 'verify', comparisons, failOn, file: flags.lock }, flags);
}
