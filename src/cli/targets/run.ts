import pLimit, { type LimitFunction } from 'p-limit';
import { InputError } from '../../base/errors.ts';
import { getOrCreate } from '../../base/memo.ts';
import { type CheckOptions, check } from '../../hosts/node/checks/check.ts';
import { Redactor } from '../../probe/redactor.ts';
import type { CheckResult } from '../../probe/result.ts';
import { interruptible } from '../interrupt.ts';
import { usesGrant } from '../oauth/paths.ts';
import { Progress } from '../progress.ts';
import { errorColors, notice, safe } from '../terminal.ts';
import { type Candidate, isTarget, type Outcome, type Target, type Unchecked, unusable } from './target.ts';

const AT_ONCE = 64;
/** More would get us throttled, which says nothing about the server. */
const AT_ONCE_PER_ORIGIN = 10;
/** Starting a program takes CPU, and too many at once would time out. */
const COMMANDS_AT_ONCE = 4;

interface RunOptions extends Pick<CheckOptions, 'include_tools'> {
  verbose?: boolean;
  /** Hears each outcome in the order given, as soon as those before it are known. */
  onOutcome?: (outcome: Outcome) => void;
}

async function checkRedacted(
  target: Target,
  { verbose, include_tools }: RunOptions,
  alone: boolean,
): Promise<CheckResult> {
  const { name, server, options } = target;
  const redactor = new Redactor(target);
  const prefix = alone ? '' : `${name} `;
  const trace = verbose
    ? (line: string): void => notice(errorColors.dim(safe(prefix + redactor.text(line))))
    : undefined;
  return redactor.result(await interruptible((signal) => check(server, { ...options, include_tools, trace, signal })));
}

async function checkOne(target: Target, runOptions: RunOptions, alone: boolean): Promise<Outcome> {
  const checkAs = (signedIn: Target): Promise<CheckResult> => checkRedacted(signedIn, runOptions, alone);
  try {
    const result = usesGrant(target)
      ? await (await import('../oauth/check-with-grant.ts')).checkWithSavedGrant(target, checkAs)
      : await checkAs(target);
    return { name: target.name, target, result };
  } catch (error) {
    return unusable(
      target,
      error instanceof InputError ? new InputError(new Redactor(target).text(error.message)) : error,
    );
  }
}

/** Checks side by side. Waiting for a turn counts toward no timeout. */
export async function checkAll(candidates: Candidate[], options: RunOptions): Promise<Outcome[]> {
  const overall = pLimit(AT_ONCE);
  const lanes = new Map<string, LimitFunction>([['stdio', pLimit(COMMANDS_AT_ONCE)]]);
  const progress = new Progress(candidates.filter(isTarget).length, !options.verbose);

  const pending = candidates.map((candidate) => {
    if (!isTarget(candidate)) return candidate;
    const key = candidate.server instanceof URL ? candidate.server.origin : 'stdio';
    const lane = getOrCreate(lanes, key, () => pLimit(AT_ONCE_PER_ORIGIN));
    const run = (): Promise<Outcome> => checkOne(candidate, options, candidates.length === 1);
    return lane(() => overall(() => progress.track(candidate.name, run)));
  });

  const outcomes: Outcome[] = [];
  try {
    for (const next of pending) {
      const outcome = await next;
      progress.clear();
      options.onOutcome?.(outcome);
      outcomes.push(outcome);
    }
  } finally {
    progress.stop();
  }
  return outcomes;
}

export function noticeUnchecked({ name, reason, exit }: Unchecked): void {
  notice(`${exit ? errorColors.red('not checked') : errorColors.dim('skipped')} ${safe(name)}: ${safe(reason)}`);
}
