import { getOrCreate } from '../../base/memo.ts';
import { DAY_MS, MINUTE_MS } from '../../base/time.ts';
import * as store from '../../store/retention.ts';
import { selectAccountSizes, trimToBudget } from '../../store/storage-budget.ts';
import type { Service, Tenant } from '../context.ts';
import { type Plan, planOf } from '../plans.ts';

export const ANONYMOUS_ACCOUNT = 'anonymous';
export const DIRECTORY_ACCOUNT = 'directory';

/** Far more than the registry needs, yet a bound on what listed servers can make the crawler store. */
const DIRECTORY_BYTES = 4 * 2 ** 30;

/** A document that nothing refers to is kept this long, since the batch that will refer to it may not be stored yet. */
const DOCUMENT_GRACE_MS = 5 * MINUTE_MS;

/** Smaller snapshots cannot add up to much before the next pruning. */
const LARGE_SNAPSHOT_BYTES = 256 * 1024;

/** Call it once a caller's check is stored, so that a run of large lists cannot pass the budget between two prunings. */
export async function keepWithinBudget(service: Service, tenant: Tenant | null, addedBytes: number): Promise<void> {
  const { db, plans } = service;
  const { storedBytes } = planOf(service, tenant);
  if (addedBytes < LARGE_SNAPSHOT_BYTES || storedBytes === Infinity || (tenant && !Object.hasOwn(plans, tenant.plan)))
    return;
  const [size] = await selectAccountSizes(db, tenant?.id ?? ANONYMOUS_ACCOUNT);
  if (size && size.maxBytes > storedBytes) await trimToBudget(db, size.account, storedBytes);
}

/** Deletes the history that is too old, or past an account's storage quota. */
export async function pruneHistory(service: Service): Promise<void> {
  const { db, plans } = service;
  const now = service.now();
  await store.deleteExpiredUptime(db, now);
  await store.deleteExpiredSnapshots(db, now);

  const accountsByPlan = new Map<Plan, string[]>();
  for (const { account, maxBytes, plan: name } of await selectAccountSizes(db)) {
    if (account === DIRECTORY_ACCOUNT && maxBytes > DIRECTORY_BYTES) await trimToBudget(db, account, DIRECTORY_BYTES);
    // An unknown plan may only be a typo in the plan table, so nothing is deleted for its accounts.
    const plan = account === ANONYMOUS_ACCOUNT ? plans.anonymous : name && Object.hasOwn(plans, name) && plans[name];
    if (!plan) continue;
    if (maxBytes > plan.storedBytes) await trimToBudget(db, account, plan.storedBytes);
    getOrCreate(accountsByPlan, plan, () => []).push(account);
  }
  for (const [{ driftHistoryDays }, accounts] of accountsByPlan) {
    if (driftHistoryDays < Infinity) await store.deleteSnapshotsBefore(db, accounts, now - driftHistoryDays * DAY_MS);
  }
  await store.sweepDocuments(db, now - DOCUMENT_GRACE_MS);
}
