import type { IncidentState } from './incident-state.ts';
import type { Vote } from './verdict.ts';

// A fault that comes and goes shows only across many checks, so the failures among the last 20 are remembered.

export const WINDOW_CHECKS = 20;

/** Stored as JSON. A steady monitor has none. */
export interface RecentFailure {
  at: number;
  /** How many checks were counted after it. */
  age: number;
  /** It belongs to an incident, so its owner has heard of it. */
  confirmed?: true;
}

interface CountedCheck {
  at: number;
  vote: Vote;
  /** It was made early, to confirm a failure. */
  isRecheck: boolean;
  before: IncidentState | null;
  after: IncidentState | null;
}

/** Counts one regular check. An incident counts as one failure, and as another each time that its fault comes back. */
export function withCheck(failures: RecentFailure[], check: CountedCheck): RecentFailure[] {
  const { at, vote, isRecheck, before, after } = check;
  const opened = before?.incident ? null : after?.incident;
  if (opened) {
    const earlier = failures.filter((failure) => failure.at < opened.startedAt);
    return [...earlier, { at: opened.startedAt, age: 0, confirmed: true }];
  }
  const incidentGoesOn = vote !== 'good' && before?.incident && !before.good;
  if (vote === null || isRecheck || incidentGoesOn) return failures;
  const aged = failures.map((it) => ({ ...it, age: it.age + 1 })).filter(({ age }) => age < WINDOW_CHECKS);
  return vote === 'good' ? aged : [...aged, { at, age: 0, ...(before?.incident && { confirmed: true as const }) }];
}
