// Keeps the lock's record of which servers in its configs are knowingly not locked.
import { getOrCreate } from '../../base/memo.ts';
import { isTarget } from '../targets/target.ts';
import { configExists, listingsOf, lockedEntries, needsStdio, takeInventory, type UnlockedServer } from './locate.ts';
import type { Lock } from './lock-file.ts';
import type { LockPlan } from './lock-plan.ts';

/** Call it once the lock's servers are updated. `serversBefore` is what they were. */
export async function recordConfigs(
  lock: Lock,
  serversBefore: Lock['servers'],
  plan: LockPlan,
  allowStdio: boolean | undefined,
): Promise<void> {
  const named = listingsOf(plan.candidates, lock);
  for (const config of named.keys()) getOrCreate(lock.configs, config, () => ({ skipped: [] }));

  const { unlocked, unreadable } = await takeInventory(lock, allowStdio, plan.listings);
  const removedOnRequest = plan.unlocked.filter(({ candidate }) => plan.remove.includes(candidate.name));
  for (const [config, { skipped, removed = [] }] of lock.configs) {
    const wereLocked = lockedEntries({ ...lock, servers: serversBefore }, config);
    // Its servers are now locked from somewhere else, or it is gone.
    const isReplaced = wereLocked.size > 0 && plan.remove.length === 0 && !named.has(config);
    if (lockedEntries(lock, config).size === 0 && (isReplaced || !configExists(lock, config)))
      lock.configs.delete(config);
    if (!lock.configs.has(config) || unreadable.has(config)) continue;

    const listed = unlocked.filter((server) => server.config === config);
    const wasNamed = (entry: string): boolean => named.get(config)?.has(entry) ?? false;
    const isRemoved = (entry: string): boolean =>
      wereLocked.has(entry) ||
      removedOnRequest.some((server) => server.config === config && server.entry === entry) ||
      (removed.includes(entry) && !wasNamed(entry));
    // A command that this run did not name stays unaccounted for, so that accepting one server accepts no other.
    const isSkipped = ({ candidate, entry }: UnlockedServer): boolean => {
      if (wasNamed(entry)) return needsStdio(candidate);
      const isCommand = isTarget(candidate) ? !(candidate.server instanceof URL) : needsStdio(candidate);
      return skipped?.includes(entry) ?? isCommand;
    };
    lock.configs.set(config, {
      skipped: listed.filter(isSkipped).map(({ entry }) => entry),
      removed: listed.map(({ entry }) => entry).filter(isRemoved),
    });
  }
}
