import type { Drift } from '../drift/model/drift.ts';
import { buildSnapshot } from '../drift/parts.ts';
import { comparedParts, type LazySnapshot, type Snapshot, type SnapshotSummary } from '../drift/snapshot.ts';
import type { Observation, ProbeSettings } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';

// The rules that tie a check to the one before it. They are the same wherever that one is kept: in memory, in a lock
// file, in the Actor's store or in the database.

/** What the earlier checks of a server left for the next. */
export interface PreviousCheck {
  memory: ProbeSettings['memory'];
  /** The latest snapshot, which is older than the last check if that one failed. */
  snapshot: SnapshotSummary | null;
}

/** Makes a probe start with what worked last time, and report a server whose tools are suddenly gone. */
export function probeSettingsAfter(previous: PreviousCheck | null): Pick<ProbeSettings, 'memory' | 'hadTools'> {
  return { memory: previous?.memory, hadTools: Boolean(previous?.snapshot?.count) };
}

/**
 * A server that lists no tools where it had some is broken: it has not removed them all. A probe applies this rule
 * itself, through `hadTools`. This is for a snapshot that was read without it.
 */
export function isSuddenlyEmpty(before: Snapshot, after: Snapshot): boolean {
  return before.tools.length > 0 && after.tools.length === 0;
}

/**
 * Null unless the probe read the whole tool list. Also null for the older protocol era of a server that speaks both: it
 * may list other tools there, without drift.
 */
export function comparableSnapshot(observation: Observation): LazySnapshot | null {
  return observation.olderEra ? null : observation.snapshot;
}

/** The result of a check that is compared with nothing. */
export function resultOf({ result, list, snapshot, readParts }: Observation, includeParts = false): CheckResult {
  if (!includeParts || !snapshot) return result;
  return { ...result, ...(list && { tools: list.read() }), ...readParts?.() };
}

/** The snapshot in a result that includes its parts. A server without the tools capability has an empty tool list. */
export function snapshotInResult(result: CheckResult): Snapshot | null {
  const { status, tools, capabilities, instructions } = result;
  if (!tools && status !== 'up' && instructions === undefined) return null;
  // A result always has the capabilities. They are part of the snapshot only where the other parts were asked for.
  const parts = { ...result, tools: tools ?? [], capabilities: instructions === undefined ? undefined : capabilities };
  return comparedParts(buildSnapshot((part) => parts[part]));
}

/** Fills in `drift` and `firstSeen`. `diff` gives null if it has no earlier snapshot to compare with. */
export async function compareWithPrevious(
  result: CheckResult,
  current: LazySnapshot | null,
  previous: PreviousCheck | null,
  diff: (current: LazySnapshot) => Promise<Drift | null>,
): Promise<CheckResult> {
  return {
    ...result,
    drift: current && (await diff(current)),
    firstSeen: current ? !previous?.snapshot : !previous,
  };
}
