import type { Auth, CheckResult } from '../probe/result.ts';
import type { Status } from '../probe/vocabulary.ts';
import { advanceStreak, CONFIRM, RECOVER } from './confirmation.ts';

// The directory's confirmation policy: when a crawled endpoint's status, authorization or tools count as changed.

/** One value of a crawled endpoint that watchers are notified about. Stored in the visit state. */
export interface WatchedValue<Value> {
  confirmed: Value;
  latest: Value;
  /** The length of the streak that saw `latest`. Zero while `latest` is the confirmed value. */
  visits: number;
}

interface ValueStep<Value> {
  state: WatchedValue<Value>;
  /** Set by the visit that confirms a change. */
  change: { from: Value; to: Value } | null;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Counts one visit. The first value ever seen is confirmed at once. `continues` says whether the streak goes on. */
export function advanceValue<Value>(
  before: WatchedValue<Value> | null,
  value: Value,
  { continues = same(before?.latest, value), threshold = CONFIRM } = {},
): ValueStep<Value> {
  const settled = { confirmed: value, latest: value, visits: 0 };
  if (!before || same(before.confirmed, value)) return { state: settled, change: null };
  // Visits are hours apart, so only their number matters and no times are stored.
  const { streak, isConfirmed } = advanceStreak(continues ? { since: 0, checks: before.visits } : null, 0, threshold);
  return isConfirmed
    ? { state: settled, change: { from: before.confirmed, to: value } }
    : { state: { confirmed: before.confirmed, latest: value, visits: streak.checks }, change: null };
}

const isHealthy = (status: Status | undefined): boolean => status === 'up' || status === 'auth_required';

/** How many visits in a row have failed while the endpoint still counts as working. */
export function unconfirmedFailures(state: WatchedValue<Status> | undefined): number {
  return state && isHealthy(state.confirmed) && !isHealthy(state.latest) ? state.visits : 0;
}

/** Null for an inconclusive visit, which neither extends nor ends a streak. */
export function advanceStatus(before: WatchedValue<Status> | null, status: Status): ValueStep<Status> | null {
  if (status === 'inconclusive') return null;
  return advanceValue(before, status, {
    // An endpoint that fails in one way and then another has still been failing.
    continues: status === before?.latest || (!isHealthy(status) && !isHealthy(before?.latest)),
    threshold: isHealthy(status) && !isHealthy(before?.confirmed) ? RECOVER : CONFIRM,
  });
}

/**
 * Null for a visit that does not show how clients authorize. `moved` is true if the value differs from the last one
 * seen, whether or not that is confirmed yet.
 */
export function advanceAuth(
  before: WatchedValue<Auth | null> | null,
  { status, auth, findings }: Pick<CheckResult, 'status' | 'auth' | 'findings'>,
): (ValueStep<Auth | null> & { moved: boolean }) | null {
  // OAuth whose metadata cannot be fetched looks like a plain token.
  if (!isHealthy(status) || findings.some(({ id }) => id === 'metadata-unreachable')) return null;
  const value = auth && { ...auth, scopes: [...new Set(auth.scopes)].sort() };
  return { ...advanceValue(before, value), moved: before !== null && !same(before.latest, value) };
}
