import { sleep } from '../../base/time.ts';
import { OverloadedError } from '../../net/errors.ts';
import type { UpdateGrant } from '../../oauth/check-with-grant.ts';
import type { Grant } from '../../oauth/grant.ts';
import { extendGrantLock, type GrantLock, lockGrant, swapGrant, unlockGrant } from '../../store/grants.ts';
import type { MonitorRow } from '../../store/monitors.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';
import { type Monitor, openGrant } from '../monitors/monitor.ts';

/** Short, so that a dead node does not block others for long. A live holder keeps extending the lock. */
const LOCK_MS = 15_000;
const POLL_MS = 100;
const MAX_POLLS = 200;
const SAVE_RETRY_MS = 1000;
const MAX_SAVE_ATTEMPTS = 120;

const monitorChangedError = (): Error =>
  new OverloadedError('The monitor changed while it was being checked. Try again.');

async function acquireLock({ db, now }: Service, lock: GrantLock): Promise<Pick<MonitorRow, 'input' | 'oauth_grant'>> {
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const [row] = (await db.write(lockGrant(db, lock, now(), LOCK_MS), { routine: true })).rows;
    if (row) return row;
    await sleep(POLL_MS);
  }
  throw new OverloadedError("Another check is renewing this monitor's token. Try again shortly.");
}

/** Retries while the database fails, because the only copy of a rotated token is in memory. */
async function saveGrant(service: Service, id: string, from: string | null, grant: Grant): Promise<void> {
  const swap = swapGrant(service.db, id, from, service.secrets.seal(id, JSON.stringify(grant)));
  for (let attempts = 1; ; attempts++) {
    const outcome = await service.db
      .attempt([swap])
      .catch((error) => (attempts < MAX_SAVE_ATTEMPTS ? 'failed' : Promise.reject(error)));
    if (outcome === null) throw monitorChangedError();
    if (outcome !== 'failed') return;
    await sleep(SAVE_RETRY_MS);
  }
}

async function updateLocked(service: Service, monitor: Monitor, change: Parameters<UpdateGrant>[0]): Promise<Grant> {
  const { db, secrets } = service;
  const { id } = monitor;
  const lock = { monitorId: id, holder: randomHex(10) };
  const row = await acquireLock(service, lock);
  // A lock that cannot be extended or released expires by itself.
  const extend = (): unknown =>
    db.write(extendGrantLock(db, lock, service.now() + LOCK_MS), { routine: true }).catch(() => {});
  const timer = setInterval(extend, LOCK_MS / 5);
  try {
    const isUnchanged = secrets.open(id, row.input) === JSON.stringify(monitor.input);
    const current = isUnchanged && openGrant(service, id, row.oauth_grant, monitor.settings);
    if (!current) throw monitorChangedError();
    const next = await change(current);
    if (JSON.stringify(next) !== JSON.stringify(current)) await saveGrant(service, id, row.oauth_grant, next);
    return next;
  } finally {
    clearInterval(timer);
    await db.write(unlockGrant(db, lock), { routine: true }).catch(() => {});
  }
}

const pendingUpdates = new Set<Promise<unknown>>();

/** Lets one node at a time change a monitor's grant. It throws `OverloadedError` where the check should be skipped. */
export function grantUpdater(service: Service, monitor: Monitor): UpdateGrant {
  return (change) => {
    const update = updateLocked(service, monitor, change).finally(() => pendingUpdates.delete(update));
    pendingUpdates.add(update);
    return update;
  };
}

/**
 * Call before the process exits. An interrupted refresh can lose the token, and the owner must then authorize again.
 */
export async function renewalsFinished(): Promise<void> {
  while (pendingUpdates.size > 0) await Promise.allSettled(pendingUpdates);
}
