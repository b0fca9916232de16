import { runYielding } from '../../base/steps.ts';
import { acceptItems, hasId } from '../../drift/accept.ts';
import { type DriftItem, driftItems, type ItemChange } from '../../drift/describe.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { hashSnapshotSteps, type LazySnapshot, lazySnapshot } from '../../drift/snapshot.ts';
import { CONFIRM } from '../../health/confirmation.ts';
import { advanceValue, type WatchedValue } from '../../health/watched-value.ts';
import type { Statement } from '../../store/database.ts';
import { setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';
import { DIRECTORY_ACCOUNT } from '../history/prune.ts';
import { driftSince, pinSnapshot, readSnapshot } from '../history/snapshots.ts';

// Watchers are notified of a change once several visits in a row have seen it. Usually the whole snapshot settles. Where
// some part of it differs at every visit, each of the other changes is confirmed by itself.

export interface WatchedSnapshot extends WatchedValue<string> {
  /** For each unconfirmed change, by a hash of it, how many visits in a row have seen it. */
  streaks?: Record<string, number>;
}

interface Confirmation {
  state: WatchedSnapshot | null;
  /** From the last confirmed snapshot to the one that this visit confirmed. */
  drift: Drift | null;
  statements: Statement[];
}

/** The most urgent changes are followed first, and the others once those are confirmed. */
const MAX_STREAKS = 500;

/** Counts this visit for each change, and finds the items whose changes have lasted. */
function advanceStreaks(
  { sha256 }: Service,
  before: Record<string, number>,
  drift: Drift,
): { streaks: Record<string, number>; lasting: string[] } {
  const streaks: Record<string, number> = {};
  let followed = 0;
  function visitsOf(item: DriftItem, change?: ItemChange): number {
    if (++followed > MAX_STREAKS) return 0;
    const facts = [item.id, item.action, change?.path, change?.message, change?.wordDiff];
    const key = sha256(JSON.stringify(facts)).slice(0, 12);
    streaks[key] = (before[key] ?? 0) + 1;
    return streaks[key];
  }
  function hasLasted(item: DriftItem): boolean {
    if (item.action !== 'changed') return visitsOf(item) >= CONFIRM.checks;
    // An item is confirmed whole, so a lesser change waits a while for a more urgent one to last or go away.
    const threshold = ({ label }: ItemChange): number => CONFIRM.checks * (label === item.label ? 1 : 2);
    return item.changes.filter((change) => visitsOf(item, change) >= threshold(change)).length > 0;
  }
  const lasting = driftItems(drift).filter((item) => item.part !== 'clients' && hasLasted(item));
  return { streaks, lasting: lasting.map(({ id }) => id) };
}

/** The confirmed snapshot with only these items taken from the current one. */
async function withItems(
  service: Service,
  confirmedHash: string,
  current: LazySnapshot,
  ids: string[],
): Promise<LazySnapshot> {
  const confirmed = await readSnapshot(service, confirmedHash);
  if (!confirmed) return current;
  const merged = acceptItems(confirmed, current.read(), hasId(ids));
  return lazySnapshot(await runYielding(hashSnapshotSteps(merged, service.sha256)), merged);
}

/** `hasChanged` says whether the snapshot differs from the last visit's. */
export async function confirmChanges(
  service: Service,
  endpointId: string,
  before: WatchedSnapshot | null,
  current: LazySnapshot,
  hasChanged: boolean,
): Promise<Confirmation> {
  async function confirm(snapshot: LazySnapshot, state: WatchedSnapshot): Promise<Confirmation> {
    const { hash } = snapshot;
    const pin = { subject: endpointId, role: 'confirmed', tools_hash: hash, account: DIRECTORY_ACCOUNT };
    return {
      state: { ...state, confirmed: hash },
      drift: before && (await driftSince(service, before.confirmed, snapshot)),
      // The visit itself stores the current snapshot.
      statements:
        hash === current.hash
          ? [setPin(service.db, pin)]
          : await pinSnapshot(service, endpointId, pin.role, hash, snapshot.read(), pin.account),
    };
  }

  const { state, change } = advanceValue(before, current.hash, { continues: !hasChanged });
  if (!before || change) return confirm(current, state);
  if (state.visits === 0) return { state, drift: null, statements: [] };

  const drift = await driftSince(service, before.confirmed, current);
  // The snapshot only knows more parts than the confirmed one.
  if (!drift?.changed) return confirm(current, { ...state, visits: 0 });
  const { streaks, lasting } = advanceStreaks(service, before.streaks ?? {}, drift);
  if (lasting.length === 0) return { state: { ...state, streaks }, drift: null, statements: [] };
  return confirm(await withItems(service, before.confirmed, current, lasting), { ...state, streaks });
}
