import { getOrCreate } from '../../base/memo.ts';
import type { Database } from '../../store/database.ts';
import type { Service } from '../context.ts';

// All who read a status page, feed or badge within a few seconds share one computation. A page is busiest during an
// outage, which is when the service must have time for its checks.

export const SHARED_FOR_MS = 5_000;
/** The largest entry, a full page, takes about a quarter of a megabyte. */
const MAX_ENTRIES = 250;

interface Entry {
  startedAt: number;
  computing: Promise<unknown>;
  isDone: boolean;
}

/** For each database, the entries in the order that they were made. */
const caches = new WeakMap<Database, Map<string, Entry>>();

const cacheOf = ({ db }: Service): Map<string, Entry> => getOrCreate(caches, db, () => new Map());

const isFresh = ({ startedAt }: Entry, now: number): boolean => now >= startedAt && now < startedAt + SHARED_FOR_MS;

function startEntry(cache: Map<string, Entry>, key: string, now: number, compute: () => Promise<unknown>): Entry {
  cache.delete(key);
  for (const [oldKey, old] of cache) {
    if (cache.size < MAX_ENTRIES && isFresh(old, now)) break;
    cache.delete(oldKey);
  }
  const entry = { startedAt: now, computing: compute(), isDone: false };
  cache.set(key, entry);
  entry.computing.then(
    () => Object.assign(entry, { isDone: true }),
    () => cache.get(key) === entry && cache.delete(key),
  );
  return entry;
}

/** Whether the computation ended in time. On a Worker it never does if the request that began it is cancelled. */
function endsInTime({ computing }: Entry): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, SHARED_FOR_MS, false);
    const end = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    computing.then(end, end);
  });
}

/** The value for this key, and how much longer it may be shown. An error is passed on but not kept. */
export async function shared<Value>(
  service: Service,
  key: string,
  compute: () => Promise<Value>,
): Promise<{ value: Value; freshForMs: number }> {
  const cache = cacheOf(service);
  const known = cache.get(key);
  const isUsable = known !== undefined && isFresh(known, service.now());
  if (isUsable && !known.isDone && !(await endsInTime(known))) return shared(service, key, compute);
  const entry = isUsable ? known : startEntry(cache, key, service.now(), compute);
  const value = (await entry.computing) as Value;
  return { value, freshForMs: Math.max(0, entry.startedAt + SHARED_FOR_MS - service.now()) };
}

/** Call it after a change to a status page, so that this node shows the change at once. */
export function forgetShared(service: Service): void {
  cacheOf(service).clear();
}
