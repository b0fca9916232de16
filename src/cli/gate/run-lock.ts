import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { replaceFile } from '../../hosts/node/files.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import { table } from '../layout.ts';
import type { Operands, TargetFlags } from '../options.ts';
import { applyFlags, collectTargets } from '../targets/collect.ts';
import { printUnchecked } from '../targets/run.ts';
import { type Candidate, isTarget } from '../targets/target.ts';
import { colors, errorColors, jsonLine, notice, print, safe } from '../terminal.ts';
import { compareServer, type GateResult, type ObservedServer } from './comparison.ts';
import { readLive } from './live.ts';
import { type Lock, lockText, readLock, requireLocked, type Source } from './lock-file.ts';
import { configPointer, lockedCandidates, sourceOf, withheldHint } from './source.ts';

export interface LockFlags extends TargetFlags {
  lock: string;
  update?: string[];
  remove?: string[];
  json?: boolean;
}

/** `kept`: the server gave no usable snapshot, so its entry stays as it was. `failed`: the same, but it has no entry. */
type Action = 'added' | 'updated' | 'unchanged' | 'removed' | 'kept' | 'failed';

interface LockChange extends GateResult {
  action: Action;
  toolCount: number | null;
}

const ACTION_COLOR = {
  added: colors.green,
  updated: colors.yellow,
  unchanged: colors.dim,
  removed: colors.yellow,
  kept: colors.red,
  failed: colors.red,
};

async function candidatesToUpdate(lock: Lock, flags: LockFlags): Promise<Candidate[]> {
  if (flags.remove && !flags.update) return [];
  if (lock.size === 0) throw new InputError('Give a URL, --from FILE, or -- COMMAND. --help has examples.');
  requireLocked(lock, flags.update ?? [], '--update');
  const wanted = new Map([...lock].filter(([name]) => flags.update?.includes(name) ?? true));
  const candidates = await lockedCandidates(wanted, flags.lock, flags.allowStdio);
  return applyFlags(candidates, flags, ({ name }) => Boolean(lock.get(name)?.source.headers));
}

/** With `--update NAME`, one URL or command is that server's new address. */
function selectedByUpdate(given: Candidate[], lock: Lock, update: string[] | undefined): Candidate[] {
  if (!update) return given;
  const [first] = given;
  if (first && !first.listing && given.length === 1 && update.length === 1) {
    requireLocked(lock, update, '--update');
    return [{ ...first, name: update.join() }];
  }
  const unknown = update.find((name) => !given.some((candidate) => candidate.name === name));
  if (unknown) throw new InputError(`--update: none of the servers given is named ${unknown}.`);
  return given.filter(({ name }) => update.includes(name));
}

/** The servers that were locked from a file given again, and that it no longer lists. */
function removedFromConfig(lock: Lock, given: Candidate[], flags: LockFlags): string[] {
  if (flags.update) return [];
  const configs = (flags.from ?? []).map((file) => configPointer(file, flags.lock));
  const listed = new Set(given.map(({ name }) => name));
  return [...lock]
    .filter(([name, { source }]) => configs.includes(source.config ?? '') && !listed.has(name))
    .map(([name]) => name);
}

function updateEntry(lock: Lock, server: ObservedServer, source: Source | undefined): LockChange {
  const { name, status, snapshot, problem } = server;
  const before = lock.get(name);
  const failedExpectation = ['mcp_missing_tools', 'mcp_version_mismatch'].includes(problem?.code ?? '');
  if (!snapshot || !source || failedExpectation || status === 'down') {
    return { name, status, problem, action: before ? 'kept' : 'failed', toolCount: null, drift: null };
  }
  lock.set(name, { source, ...snapshot });
  const result = compareServer(before, server);
  const action = result.drift ? (result.drift.changed ? 'updated' : 'unchanged') : 'added';
  return { ...result, action, toolCount: snapshot.tools.length };
}

function printChanges(changes: LockChange[], json = false): void {
  if (json) {
    for (const { name, action, status, toolCount, drift, problem } of changes) {
      const error = problem && { code: problem.code, message: problem.message };
      print(jsonLine({ name, action, status, toolCount, drift, error }));
    }
    return;
  }
  const rows = changes.map(({ name, action, toolCount, drift, problem }) => {
    const facts = [
      toolCount === null ? '' : plural(toolCount, 'tool'),
      drift?.severity ? `${drift.severity} changes accepted` : '',
      problem ? `${problem.code}: ${problem.message}` : '',
    ];
    return [ACTION_COLOR[action](action), colors.bold(safe(name)), safe(facts.filter(Boolean).join(', '))];
  });
  for (const line of table(rows)) print(line);
}

export async function runLock(operands: Operands, flags: LockFlags): Promise<ExitStatus> {
  const mustExist = flags.update ?? flags.remove;
  const lock: Lock = mustExist || existsSync(flags.lock) ? await readLock(flags.lock) : new Map();
  const before = lockText(lock);
  const named = operands.urls.find((operand) => lock.has(operand) && /^(?!localhost$)[\w-]+$/.test(operand));
  if (named) throw new InputError(`${named} is a name, not a URL. To renew that server: lock --update ${named}`);
  const given = await collectTargets(operands, flags);

  requireLocked(lock, flags.remove ?? [], '--remove');
  const changes = [...new Set([...(flags.remove ?? []), ...removedFromConfig(lock, given, flags)])].map(
    (name): LockChange => {
      lock.delete(name);
      return { name, action: 'removed', status: null, toolCount: null, drift: null, problem: null };
    },
  );

  const candidates = (
    given.length > 0 ? selectedByUpdate(given, lock, flags.update) : await candidatesToUpdate(lock, flags)
  ).filter((candidate) => {
    const isSkipped = !isTarget(candidate) && candidate.exit === EXIT.ok;
    if (isSkipped) printUnchecked(candidate);
    return !isSkipped;
  });
  if (candidates.length === 0 && changes.length === 0) throw new InputError('No server was checked.');

  const targets = new Map(candidates.filter(isTarget).map((target) => [target.name, target]));
  for (const server of await readLive(candidates, lock, flags)) {
    const target = targets.get(server.name);
    const earlier = lock.get(server.name)?.source;
    const fresh = target && given.length > 0 ? sourceOf(target, flags, flags.lock) : earlier;
    const source = fresh && { ...fresh, protocolVersion: flags.protocolVersion ?? earlier?.protocolVersion };
    const change = updateEntry(lock, server, source);
    const hint = change.toolCount !== null && source && withheldHint(server.name, source);
    if (hint) notice(`${errorColors.yellow('note')} ${safe(server.name)}: ${safe(hint)}`);
    changes.push(change);
  }

  const text = lockText(lock);
  if (text !== before) await replaceFile(flags.lock, text);
  printChanges(changes, flags.json);
  if (!flags.json) print(text === before ? '\nNothing was written.' : `\nWrote ${safe(flags.lock)}.`);
  return overallExit(changes.map(({ problem }) => problem?.exit ?? EXIT.ok));
}
