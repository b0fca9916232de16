import { type LazySnapshot, lazySnapshot, noDrift } from '../drift/snapshot.ts';
import type { Observation } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';
import { compareWithPrevious, observedSnapshot, type PreviousCheck, resultOf } from './step.ts';

// For callers that have no database, and hold the previous snapshot themselves.

export interface CheckState extends PreviousCheck {
  memory: Observation['memory'];
  snapshot: LazySnapshot | null;
}

/** Loaded at the first change and then kept, since each `import()` goes through the module loader again. */
let engine: typeof import('../drift/diff.ts') | undefined;

/** The state to keep for the next check. It has the same `snapshot` object unless the server's has changed. */
export function nextState(previous: CheckState | null, observation: Observation): CheckState {
  const current = observedSnapshot(observation);
  const known = previous?.snapshot ?? null;
  const isNew = current && current.hash !== known?.hash;
  return { memory: observation.memory, snapshot: isNew ? lazySnapshot(current.hash, current.read()) : known };
}

/** The result of the check that led from `previous` to `next`. */
export function resultBetween(
  previous: CheckState | null,
  next: CheckState,
  observation: Observation,
  includeTools?: boolean,
): Promise<CheckResult> {
  const before = previous?.snapshot;
  const current = observedSnapshot(observation) && next.snapshot;
  return compareWithPrevious(resultOf(observation, includeTools), current, previous, async (after) => {
    if (!before) return null;
    if (before.hash === after.hash) return noDrift();
    engine ??= await import('../drift/diff.ts');
    return engine.diffSnapshots(before.read(), after.read());
  });
}
