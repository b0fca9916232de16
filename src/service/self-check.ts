import { getOrCreate } from '../base/memo.ts';
import { sleep } from '../base/time.ts';
import type { Database } from '../store/database.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import type { Service } from './context.ts';
import { ServiceError } from './errors.ts';

const LAST_HEALTHY = 'last_healthy';

const writing = new WeakMap<Database, Promise<void>>();

async function tryWriting({ db, now }: Service): Promise<void> {
  // At most one write a second, so that a flood of health checks does not become a flood of writes.
  const second = String(Math.floor(now() / 1000));
  if ((await readSetting(db, LAST_HEALTHY)) !== second) await writeSetting(db, LAST_HEALTHY, second, { routine: true });
}

async function giveUpAfter(ms: number): Promise<never> {
  // Sleeps in five parts, so that a stall of this process uses up one part and not the whole timeout.
  for (let part = 0; part < 5; part++) await sleep(ms / 5);
  throw new ServiceError('unavailable', 'A write to the database is still waiting.', { retryAfterMs: 5_000 });
}

/** Throws unless the database takes writes: without them, no check is stored and no alert goes out. */
export async function assertHealthy(service: Service): Promise<void> {
  const { db, healthTimeoutMs } = service;
  if (!healthTimeoutMs) return tryWriting(service);
  const write = getOrCreate(writing, db, () => tryWriting(service).finally(() => writing.delete(db)));
  await Promise.race([write, giveUpAfter(healthTimeoutMs)]);
}
