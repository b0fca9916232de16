import { runSync, type Steps } from '../base/steps.ts';
import { clientChangesSteps, type FactsOfBoth } from '../compat/client-changes.ts';
import { diffSnapshotsSteps } from '../drift/diff.ts';
import type { Drift } from '../drift/model/drift.ts';
import type { Snapshot } from '../drift/snapshot.ts';
import { summarize } from '../drift/summary.ts';

/**
 * The whole comparison: what changed, and which clients that hurts. With `facts`, it also sees changes in how the
 * server connects, such as a dropped protocol era.
 */
export function* compareSnapshotsSteps(before: Snapshot, after: Snapshot, facts?: FactsOfBoth): Steps<Drift> {
  const drift = yield* diffSnapshotsSteps(before, after);
  if (!drift.changed && !facts) return drift;
  const { changed: _changed, severity: _severity, ...parts } = drift;
  return summarize({ ...parts, clients: yield* clientChangesSteps(before, after, facts) });
}

export function compareSnapshots(before: Snapshot, after: Snapshot, facts?: FactsOfBoth): Drift {
  return runSync(compareSnapshotsSteps(before, after, facts));
}
