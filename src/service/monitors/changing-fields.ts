import { listNames } from '../../drift/describe.ts';
import { suggestIgnore } from '../../drift/ignore.ts';
import type { LazySnapshot } from '../../drift/snapshot.ts';
import type { Service } from '../context.ts';
import { hashPrefix, readPinned, type SnapshotState } from './snapshot-state.ts';

// Some servers put the time or a random value into what they list. Such a field is found by comparing checks in a row,
// so that it makes one incident and hides no other change. Fields are named by their `drift_ignore` entries.

/** Stored as JSON, and only for as long as the snapshot keeps changing. */
export interface ChangingFields {
  /** Hash prefixes of the last few snapshots. One that comes back is another replica's, and no new value. */
  seen: string[];
  /** What changed at the last check. */
  candidates: string[];
  /** What took a new value at two checks in a row. */
  entries: string[];
  /** The entries that the owner has accepted. They raise no drift for as long as the snapshot keeps changing. */
  accepted: string[];
  /** The checks since the last new snapshot. */
  steadyChecks: number;
}

const MAX_SEEN = 8;
const MAX_ENTRIES = 10;
const STEADY_CHECKS_TO_FORGET = 20;

async function nextChanging(
  service: Service,
  { changing, latest, baselineHash }: SnapshotState,
  snapshot: LazySnapshot,
): Promise<ChangingFields | undefined> {
  if (!latest) return undefined;
  const { hash } = snapshot;
  if (hash === latest.hash || hash === baselineHash || changing?.seen.includes(hashPrefix(hash))) {
    if (!changing) return undefined;
    // Replicas that take turns never let the snapshot rest, and their hashes must stay known.
    const isOver =
      changing.entries.length > 0 ? changing.steadyChecks >= STEADY_CHECKS_TO_FORGET : hash === latest.hash;
    return isOver ? undefined : { ...changing, candidates: [], steadyChecks: changing.steadyChecks + 1 };
  }
  const { seen = [hashPrefix(latest.hash)], candidates = [], entries = [], accepted = [] } = changing ?? {};
  // A single change, such as a deploy, is not worth reading the snapshot before it.
  const found = changing ? suggestIgnore(await readPinned(service, latest.hash), snapshot.read()) : [];
  return {
    seen: [...seen, hashPrefix(hash)].slice(-MAX_SEEN),
    candidates: found,
    entries: [...new Set([...entries, ...found.filter((entry) => candidates.includes(entry))])].slice(0, MAX_ENTRIES),
    accepted,
    steadyChecks: 0,
  };
}

/** Counts a check's snapshot, before it is compared with the baseline. */
export async function trackChangingFields(
  service: Service,
  state: SnapshotState,
  snapshot: LazySnapshot,
): Promise<SnapshotState> {
  const changing = await nextChanging(service, state, snapshot);
  // Once accepted fields have come to rest they count again, so what was found harmless may no longer be.
  const countsAgain = !changing && Boolean(state.changing?.accepted.length);
  return { ...state, changing, ...(countsAgain && { harmlessHash: null }) };
}

/** Three new snapshots in a row, and too many differences between them to name. */
export function changesTooWidely(changing: ChangingFields | undefined): boolean {
  if (!changing || changing.steadyChecks > 0) return false;
  return changing.seen.length > 3 && changing.candidates.length + changing.entries.length === 0;
}

/** Accepts the fields of the items with these ids, or all of them. */
export function acceptChanging(changing: ChangingFields, ids?: readonly string[]): ChangingFields {
  const belongsTo = (entry: string, id: string): boolean =>
    entry === id || entry.startsWith(`${id}/`) || entry.startsWith(`${id}:`);
  const isAccepted = (entry: string): boolean => !ids || ids.some((id) => belongsTo(entry, id));
  return { ...changing, accepted: changing.entries.filter((it) => changing.accepted.includes(it) || isAccepted(it)) };
}

export function changingRemark(entries: readonly string[]): string[] {
  if (entries.length === 0) return [];
  const names = listNames([...entries], 3, (entry) => entry.slice(0, 200));
  const [verb, pronoun] = entries.length > 1 ? ['change', 'them'] : ['changes', 'it'];
  return [`${names} ${verb} at every check: add ${pronoun} to drift_ignore.`];
}
