import type { CheckResult } from '../../probe/result.ts';

const UNCOUNTED = { promptCount: null, resourceCount: null, resourceTemplateCount: null, snapshotHash: null };

/** Gives a result that an earlier version stored the keys that it lacks. */
export function fillResult(stored: CheckResult): CheckResult {
  return stored.snapshotHash === undefined ? { ...stored, ...UNCOUNTED } : stored;
}
