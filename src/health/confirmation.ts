// Decides when repeated checks confirm a change. Callers supply only policy: which checks belong to one streak, and
// which threshold it must reach. Monitors' incidents and the directory's watched values both use it.

/** Checks that agree with each other and differ from what was last confirmed. */
export interface Streak {
  /** The time of the first of them. */
  since: number;
  checks: number;
}

export interface Threshold {
  checks: number;
  /** The least time from the first check of the streak to the one that confirms it. */
  minDurationMs?: number;
}

/** For a failure or any other change. One or two odd checks alert nobody. */
export const CONFIRM: Threshold = { checks: 3 };
/** For the end of a confirmed failure. */
export const RECOVER: Threshold = { checks: 2 };

/** Counts a check made at `at`. Pass null as `before` to start a new streak. */
export function advanceStreak(
  before: Streak | null,
  at: number,
  { checks, minDurationMs }: Threshold,
): { streak: Streak; isConfirmed: boolean } {
  const streak = { since: before?.since ?? at, checks: (before?.checks ?? 0) + 1 };
  const lastedLongEnough = minDurationMs === undefined || at - streak.since >= minDurationMs;
  return { streak, isConfirmed: streak.checks >= checks && lastedLongEnough };
}
