import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { withoutOpenings } from '../../compat/connection-facts.ts';
import { buildSnapshot } from '../../drift/parts.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { replaceFile } from '../../hosts/node/files.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import type { Operands } from '../options.ts';
import { type LockChange, printLockChanges } from '../reports/lock-changes.ts';
import { printUnchecked } from '../targets/run.ts';
import { type Candidate, isTarget, type Target, type Unchecked } from '../targets/target.ts';
import { note, print, safe } from '../terminal.ts';
import { type Baseline, compareServer, type GateResult, type ObservedServer } from './comparison.ts';
import { readLive } from './live.ts';
import { recordConfigs } from './lock-configs.ts';
import { baselineOf, emptyLock, type Lock, lockText, readLock, type Source } from './lock-file.ts';
import { type LockFlags, type LockPlan, planLock } from './lock-plan.ts';
import { parseIgnore } from './snapshot-file.ts';
import { addressOf, credentialsOf, withheldHint } from './source.ts';

const isSkipped = (candidate: Candidate): candidate is Unchecked => !isTarget(candidate) && candidate.exit === EXIT.ok;

/** A server is locked in full, whatever an older lock had of it. Locking never calls anything. */
function forLocking(candidate: Candidate): Candidate {
  if (!isTarget(candidate)) return candidate;
  const thorough = candidate.server instanceof URL;
  return { ...candidate, options: { ...candidate.options, offer_capabilities: true, thorough, calls: undefined } };
}

/** A server that was read somewhere else for this run keeps its source, and so does not take that run's credentials. */
function nextSource(target: Target, earlier: Source | undefined, plan: LockPlan, flags: LockFlags): Source {
  return {
    ...(plan.isRenewal && earlier ? earlier : addressOf(target, flags.lock)),
    ...(!plan.overrides?.has(target.name) && credentialsOf(target, flags)),
    protocolVersion: flags.protocolVersion ?? earlier?.protocolVersion,
    offerCapabilities: true,
    driftIgnore: target.driftIgnore?.length ? target.driftIgnore : undefined,
  };
}

function nextSnapshot(before: Baseline, server: ObservedServer & { snapshot: Snapshot }, result: GateResult): Snapshot {
  // What is ignored may differ at every check, and must not change the file each time.
  if (before.ignore.length > 0 && !result.drift?.changed && !result.newParts?.length) return before.snapshot;
  // A part that could not be read stays as it was locked.
  return buildSnapshot((part) => (server.unreadable?.includes(part) ? before : server).snapshot[part]);
}

const ignoredBy = (baseline: Baseline | undefined): string | undefined => baseline?.ignore.toSorted().join();

function updateEntry(lock: Lock, server: ObservedServer, source: Source | undefined, flags: LockFlags): LockChange {
  const { name, status, snapshot, connection, problem } = server;
  const earlier = lock.servers.get(name);
  const failedExpectation = ['mcp_missing_tools', 'mcp_version_mismatch'].includes(problem?.code ?? '');
  if (!snapshot || !source || failedExpectation || status === 'down') {
    return { name, status, problem, action: earlier ? 'kept' : 'failed', drift: null, notes: [] };
  }
  const globs = new Set([...(earlier?.ignore ?? []), ...(flags.ignore ?? [])]);
  const ignore = [...globs].filter((glob) => !flags.unignore?.includes(glob));
  const before = baselineOf(earlier && { ...earlier, source, ignore });
  const result = compareServer(before, server);
  const next = before ? nextSnapshot(before, { ...server, snapshot }, result) : snapshot;
  // Which openings get through a server's limit differs from run to run, and must not change the file.
  const stable = connection?.partial ? withoutOpenings(connection) : connection;
  lock.servers.set(name, { source, ignore, connection: stable, snapshot: next });
  const hint = withheldHint(name, source);
  if (hint) note(`${name}: ${hint}`);
  const isChanged =
    result.drift?.changed || result.newParts?.length || ignoredBy(before) !== ignoredBy(baselineOf(earlier));
  const action = earlier ? (isChanged ? 'updated' : 'unchanged') : 'added';
  return { ...result, action, snapshot: next, warnings: server.warnings };
}

function requireIgnored({ servers }: Lock, globs: string[] = []): void {
  const known = [...new Set([...servers.values()].flatMap(({ ignore }) => ignore))];
  const unknown = globs.find((glob) => !known.includes(glob));
  if (unknown)
    throw new InputError(
      `--unignore: the lock does not ignore ${unknown}. It ignores: ${known.join(', ') || 'nothing'}.`,
    );
}

export async function runLock(operands: Operands, flags: LockFlags): Promise<ExitStatus> {
  const mustExist = flags.update ?? flags.remove;
  const lock = mustExist || existsSync(flags.lock) ? await readLock(flags.lock) : emptyLock(flags.lock);
  const textBefore = lockText(lock);
  const serversBefore = new Map(lock.servers);
  parseIgnore(flags.ignore ?? [], '--ignore');
  requireIgnored(lock, flags.unignore);
  const plan = await planLock(operands, lock, flags);

  const changes = [...new Set([...plan.remove, ...plan.unlisted])].map((name): LockChange => {
    lock.servers.delete(name);
    return { name, action: 'removed', status: null, drift: null, problem: null, notes: [] };
  });
  const skipped = plan.candidates.filter(isSkipped);
  for (const candidate of skipped) printUnchecked(candidate);
  const candidates = plan.candidates.filter((candidate) => !isSkipped(candidate)).map(forLocking);
  // Naming a config's new command without allowing it to run records that it is knowingly skipped.
  const recordsSkip = skipped.some(({ name }) => plan.unlocked.some(({ candidate }) => candidate.name === name));
  if (candidates.length + changes.length === 0 && !recordsSkip) throw new InputError('No server was checked.');

  const targets = new Map(candidates.filter(isTarget).map((target) => [target.name, target]));
  for (const server of await readLive(candidates, lock, flags)) {
    const { name } = server;
    const target = targets.get(name);
    const source = target && nextSource(target, lock.servers.get(name)?.source, plan, flags);
    changes.push(updateEntry(lock, server, source, flags));
  }
  if (changes.some(({ action }) => action !== 'kept' && action !== 'failed') || recordsSkip) {
    await recordConfigs(lock, serversBefore, plan, flags.allowStdio);
  }

  const text = lockText(lock);
  if (text !== textBefore) await replaceFile(flags.lock, text);
  printLockChanges(changes, flags);
  if (!flags.json) print(text === textBefore ? 'Nothing was written.' : `Wrote ${safe(flags.lock)}.`);
  return overallExit(changes.map(({ problem }) => problem?.exit ?? EXIT.ok));
}
