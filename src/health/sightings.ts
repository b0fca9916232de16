import type { Auth, CheckResult } from '../probe/result.ts';
import type { Status } from '../probe/vocabulary.ts';

const VISITS_TO_CONFIRM = 3;
const VISITS_TO_RECOVER = 2;

/** One fact about a crawled endpoint: what its watchers were last told, and what the latest visits saw. */
export interface Sighting<Value> {
  confirmed: Value;
  latest: Value;
  /** Visits in a row that saw `latest`, counted while it is not what is confirmed. */
  visits: number;
}

interface Sighted<Value> {
  sighting: Sighting<Value>;
  /** Set by the visit that confirms a change. */
  change: { from: Value; to: Value } | null;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The first value is confirmed as it is. `continues` says that the value is in substance the one seen last. */
export function sight<Value>(
  before: Sighting<Value> | null,
  value: Value,
  { continues = same(before?.latest, value), needed = VISITS_TO_CONFIRM } = {},
): Sighted<Value> {
  const settled = { confirmed: value, latest: value, visits: 0 };
  if (!before || same(before.confirmed, value)) return { sighting: settled, change: null };
  const visits = continues ? before.visits + 1 : 1;
  if (visits < needed) return { sighting: { confirmed: before.confirmed, latest: value, visits }, change: null };
  return { sighting: settled, change: { from: before.confirmed, to: value } };
}

const isWell = (status: Status | undefined): boolean => status === 'up' || status === 'auth_required';

/** Null for a visit that shows nothing. */
export function sightStatus(before: Sighting<Status> | null, status: Status): Sighted<Status> | null {
  if (status === 'inconclusive') return null;
  const recovers = isWell(status) && !isWell(before?.confirmed);
  return sight(before, status, {
    // An endpoint that fails in one way and then another has still been failing.
    continues: status === before?.latest || (!isWell(status) && !isWell(before?.latest)),
    needed: recovers ? VISITS_TO_RECOVER : VISITS_TO_CONFIRM,
  });
}

/** Null for a visit that does not show how one signs in. `moved` says that the last one which did saw another way. */
export function sightAuth(
  before: Sighting<Auth | null> | null,
  { status, auth, findings }: Pick<CheckResult, 'status' | 'auth' | 'findings'>,
): (Sighted<Auth | null> & { moved: boolean }) | null {
  // OAuth whose documents cannot be read looks like a plain token.
  if (!isWell(status) || findings.some(({ id }) => id === 'metadata-unreachable')) return null;
  const value = auth && { ...auth, scopes: [...new Set(auth.scopes)].sort() };
  return { ...sight(before, value), moved: before !== null && !same(before.latest, value) };
}
