import { compareSnapshots } from '../../check/compare.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { readSnapshotParts, withComparableTools } from '../../drift/read-snapshot.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import type { Tool } from '../../drift/tool-list.ts';

/** A whole tool list, or any parts of a snapshot, such as the result of a check with `include_tools`. */
export type DiffInput = readonly Tool[] | { [Part in keyof Snapshot]?: unknown };

/** Compares the parts that both sides know. Pure and synchronous, and its work is bounded by their size. */
export function diff(before: DiffInput, after: DiffInput): Drift {
  return compareSnapshots(
    ...withComparableTools(readSnapshotParts(before, 'before'), readSnapshotParts(after, 'after')),
  );
}
