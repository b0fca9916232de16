import pLimit, { type LimitFunction } from 'p-limit';
import { InputError } from '../../base/errors.ts';
import { getOrCreate } from '../../base/memo.ts';
import { resultOf } from '../../check/step.ts';
import { type CheckOptions, observe } from '../../hosts/node/checks/check.ts';
import type { Observation, ProbeSettings } from '../../probe/observation.ts';
import { Redactor } from '../../probe/redaction/redactor.ts';
import type { CheckResult } from '../../probe/result.ts';
import { interruptible } from '../interrupt.ts';
import { usesGrant } from '../oauth/paths.ts';
import { Progress } from '../progress.ts';
import { errorColors, notice, printTrace, safe } from '../terminal.ts';
import { type Candidate, isTarget, type Outcome, type Target, type Unchecked, uncheckedFromError } from './target.ts';

const MAX_CONCURRENT_CHECKS = 64;
/** More would get us throttled, which says nothing about the server. */
const MAX_CHECKS_PER_ORIGIN = 10;
/** Starting a program takes CPU, and too many at once would time out. */
const MAX_CONCURRENT_COMMANDS = 4;

interface RunOptions extends Pick<CheckOptions, 'include_tools'> {
  verbose?: boolean;
  /** For every target, over its own options. */
  settings?: ProbeSettings;
  /** Called with each outcome in the order given, as soon as the earlier ones are known. */
  onOutcome?: (outcome: Outcome) => void;
}

function observeTarget(target: Target, { verbose, settings }: RunOptions, isSingle: boolean): Promise<Observation> {
  const { name, server, options } = target;
  const redactor = new Redactor(target);
  const prefix = isSingle ? '' : `${name} `;
  const trace = verbose ? (line: string): void => printTrace(prefix + redactor.text(line)) : undefined;
  return interruptible((signal) => observe(server, { ...options, trace, signal }, { ...target.settings, ...settings }));
}

async function checkOne(target: Target, runOptions: RunOptions, isSingle: boolean): Promise<Outcome> {
  // With a grant there is a second check if the token was refused, and the last one counts.
  let observation!: Observation;
  async function checkAs(authorized: Target): Promise<CheckResult> {
    observation = await observeTarget(authorized, runOptions, isSingle);
    return new Redactor(authorized).result(resultOf(observation, runOptions.include_tools));
  }
  try {
    const result = usesGrant(target)
      ? await (await import('../oauth/check-with-grant.ts')).checkWithSavedGrant(target, checkAs)
      : await checkAs(target);
    return { name: target.name, target, result, observation };
  } catch (error) {
    return uncheckedFromError(
      target,
      error instanceof InputError ? new InputError(new Redactor(target).text(error.message)) : error,
    );
  }
}

/** Checks the targets concurrently. Time spent waiting for a slot does not count toward a timeout. */
export async function checkAll(candidates: Candidate[], options: RunOptions): Promise<Outcome[]> {
  const overallLimit = pLimit(MAX_CONCURRENT_CHECKS);
  const originLimits = new Map<string, LimitFunction>([['stdio', pLimit(MAX_CONCURRENT_COMMANDS)]]);
  const progress = new Progress(candidates.filter(isTarget).length, !options.verbose);

  const pending = candidates.map((candidate) => {
    if (!isTarget(candidate)) return candidate;
    const key = candidate.server instanceof URL ? candidate.server.origin : 'stdio';
    const originLimit = getOrCreate(originLimits, key, () => pLimit(MAX_CHECKS_PER_ORIGIN));
    const run = (): Promise<Outcome> => checkOne(candidate, options, candidates.length === 1);
    return originLimit(() => overallLimit(() => progress.track(candidate.name, run)));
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

export function printUnchecked({ name, reason, exit }: Unchecked): void {
  notice(`${exit ? errorColors.red('not checked') : errorColors.dim('skipped')} ${safe(name)}: ${safe(reason)}`);
}
