import { sleep } from '../../base/time.ts';
import { OverloadedError } from '../../net/errors.ts';
import type { UpdateGrant } from '../../oauth/check-with-grant.ts';
import type { Grant } from '../../oauth/grant.ts';
import { extendGrantLock, type GrantLock, lockGrant, swapGrant, unlockGrant } from '../../store/grants.ts';
import type { MonitorRow } from '../../store/monitors.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';
import { type Monitor, openGrant } from '../monitors/monitor.ts';

/** Short, so that a node that dies holds nobody up for long. Its holder keeps extending it. */
const LOCK_MS = 15_000;
const POLL_MS = 100;
const MAX_POLLS = 200;
const SAVE_GAP_MS = 1000;
const MAX_SAVES = 120;

const overtaken = (): Error => new OverloadedError('The monitor changed while it was being checked. Try again.');

async function acquire({ db, now }: Service, lock: GrantLock): Promise<Pick<MonitorRow, 'input' | 'oauth_grant'>> {
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const [row] = (await db.write(lockGrant(db, lock, now(), LOCK_MS), { routine: true })).rows;
    if (row) return row;
    await sleep(POLL_MS);
  }
  throw new OverloadedError("Another check is renewing this monitor's token. Try again shortly.");
}

/** The only copy of a rotated token is in memory, so a database that fails is waited for. */
async function save(service: Service, id: string, from: string | null, grant: Grant): Promise<void> {
  const swap = swapGrant(service.db, id, from, service.secrets.seal(id, JSON.stringify(grant)));
  for (let saves = 1; ; saves++) {
    const outcome = await service.db
      .attempt([swap])
      .catch((error) => (saves < MAX_SAVES ? 'failed' : Promise.reject(error)));
    if (outcome === null) throw overtaken();
    if (outcome !== 'failed') return;
    await sleep(SAVE_GAP_MS);
  }
}

async function updateLocked(service: Service, monitor: Monitor, change: Parameters<UpdateGrant>[0]): Promise<Grant> {
  const { db, secrets } = service;
  const { id } = monitor;
  const lock = { monitorId: id, holder: randomHex(10) };
  const row = await acquire(service, lock);
  // A lock that cannot be extended or given back runs out by itself.
  const extend = (): unknown =>
    db.write(extendGrantLock(db, lock, service.now() + LOCK_MS), { routine: true }).catch(() => {});
  const timer = setInterval(extend, LOCK_MS / 5);
  try {
    const isUnchanged = secrets.open(id, row.input) === JSON.stringify(monitor.input);
    const current = isUnchanged && openGrant(service, id, row.oauth_grant, monitor.settings);
    if (!current) throw overtaken();
    const next = await change(current);
    if (JSON.stringify(next) !== JSON.stringify(current)) await save(service, id, row.oauth_grant, next);
    return next;
  } finally {
    clearInterval(timer);
    await db.write(unlockGrant(db, lock), { routine: true }).catch(() => {});
  }
}

const updating = new Set<Promise<unknown>>();

/** Lets one node at a time change a monitor's grant. It throws `OverloadedError` where the check should be skipped. */
export function grantUpdater(service: Service, monitor: Monitor): UpdateGrant {
  return (change) => {
    const update = updateLocked(service, monitor, change).finally(() => updating.delete(update));
    updating.add(update);
    return update;
  };
}

/** For a process that is about to end: a refresh that it cut short would cost the owner a sign-in. */
export async function renewalsFinished(): Promise<void> {
  while (updating.size > 0) await Promise.allSettled(updating);
}
