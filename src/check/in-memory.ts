import { adoptParts } from '../drift/parts.ts';
import { type LazySnapshot, lazySnapshot, noDrift } from '../drift/snapshot.ts';
import type { Observation } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';
import { comparableSnapshot, compareWithPrevious, type PreviousCheck, resultOf } from './step.ts';

// For callers that have no database, and hold the previous snapshot themselves.

export interface CheckState extends PreviousCheck {
  memory: Observation['memory'];
  snapshot: LazySnapshot | null;
}

/** Loaded at the first change and then kept, since each `import()` goes through the module loader again. */
let engine: typeof import('./compare.ts') | undefined;

/** The state to keep for the next check. It has the same `snapshot` object unless the server's has changed. */
export function nextState(previous: CheckState | null, observation: Observation): CheckState {
  const current = comparableSnapshot(observation);
  const known = previous?.snapshot ?? null;
  const { memory } = observation;
  if (!current || current.hash === known?.hash) return { memory, snapshot: known };
  // A part that could not be read keeps its last value, so that a change in it shows once it can be read again.
  const parts = known ? adoptParts(current.read(), known.read()) : current.read();
  return { memory, snapshot: lazySnapshot(current.hash, parts) };
}

/** The result of the check that led from `previous` to `next`. */
export function resultBetween(
  previous: CheckState | null,
  next: CheckState,
  observation: Observation,
  includeTools?: boolean,
): Promise<CheckResult> {
  const before = previous?.snapshot;
  const current = comparableSnapshot(observation) && next.snapshot;
  return compareWithPrevious(resultOf(observation, includeTools), current, previous, async (after) => {
    if (!before) return null;
    if (before.hash === after.hash) return noDrift();
    engine ??= await import('./compare.ts');
    return engine.compareSnapshots(before.read(), after.read());
  });
}
