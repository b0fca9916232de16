import { HOUR_MS } from '../../base/time.ts';
import { cappedRetryAfterMs } from '../../health/cadence.ts';
import { HostSemaphore } from '../../net/host-semaphore.ts';
import { type DueHost, postponeHost, retryRefused, selectDueEndpoints, selectDueHosts } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import type { CrawlSettings } from './crawler-identity.ts';
import { type ActiveLease, HostLeases, RENEWAL_GAP_MS } from './host-leases.ts';
import { type Crawler, type VisitOutcome, visit } from './visit.ts';

const REQUESTS_PER_HOST = 2;
const ENDPOINTS_PER_READ = 200;
/** This many throttled visits in a row show that the whole host, and not one server on it, wants fewer requests. */
const THROTTLES_TO_BACK_OFF = 5;

export interface SweepOptions {
  /** Visits what is due by then; now by default. */
  dueBy?: number;
  hostsAtOnce: number;
  /** Ends the sweep once the visits in flight are stored. */
  signal?: Pick<AbortSignal, 'aborted'>;
  onVisit?: (outcome: VisitOutcome) => void;
}

/**
 * Runs `work` on the items, `concurrency` at a time, until it returns false or throws. Waits for the running calls to
 * end, and then throws the error or returns whether it got through every item.
 */
async function runConcurrently<Item>(
  items: readonly Item[],
  concurrency: number,
  work: (item: Item) => Promise<boolean>,
): Promise<boolean> {
  let next = 0;
  let shouldContinue = true;
  const worker = async (): Promise<void> => {
    try {
      while (shouldContinue && next < items.length) if (!(await work(items[next++] as Item))) shouldContinue = false;
    } catch (error) {
      shouldContinue = false;
      throw error;
    }
  };
  const ended = await Promise.allSettled(Array.from({ length: Math.min(concurrency, items.length) }, worker));
  for (const each of ended) if (each.status === 'rejected') throw each.reason;
  return shouldContinue;
}

async function visitHost(
  crawler: Crawler,
  lease: ActiveLease,
  dueBy: number,
  { signal, onVisit }: SweepOptions,
): Promise<void> {
  const { db, now } = crawler.service;
  const { host } = lease;
  let throttles = 0;
  let backoffMs = HOUR_MS;
  for (let more = true; more; ) {
    const due = await db.all(selectDueEndpoints(db, { host, dueBy, limit: ENDPOINTS_PER_READ }));
    const finished = await runConcurrently(due, REQUESTS_PER_HOST, async (endpoint) => {
      const visited = !signal?.aborted && crawler.leases.isSafe(lease) && (await visit(crawler, lease, endpoint));
      if (!visited) return false;
      onVisit?.(visited.outcome);
      if (throttles < THROTTLES_TO_BACK_OFF) throttles = visited.throttledMs === undefined ? 0 : throttles + 1;
      backoffMs = Math.max(throttles ? backoffMs : HOUR_MS, cappedRetryAfterMs(visited.throttledMs ?? 0));
      return throttles < THROTTLES_TO_BACK_OFF;
    });
    more = finished && due.length === ENDPOINTS_PER_READ;
  }
  if (throttles >= THROTTLES_TO_BACK_OFF) await db.write(postponeHost(db, host, now() + backoffMs));
}

/** The hosts with something to visit, in the order in which to start on them. */
export function dueHosts({ db, now }: Service, dueBy = now()): Promise<DueHost[]> {
  return selectDueHosts(db, dueBy);
}

/**
 * Visits what is due at these hosts, skipping any that another sweep has leased. Naming a host twice, or to two nodes,
 * is harmless, so the names can travel through a queue.
 */
export async function sweep(
  service: Service,
  settings: CrawlSettings,
  hosts: readonly string[],
  options: SweepOptions,
): Promise<void> {
  const leases = new HostLeases(service);
  const crawler = { service, settings, leases, semaphore: new HostSemaphore(REQUESTS_PER_HOST) };
  const dueBy = options.dueBy ?? service.now();
  const renewing = setInterval(
    () => leases.renew().catch((err) => service.log.error({ err }, 'the crawler cannot renew its leases')),
    RENEWAL_GAP_MS,
  );
  try {
    await runConcurrently([...new Set(hosts)], options.hostsAtOnce, async (host) => {
      const lease = await leases.take(host);
      if (lease) await visitHost(crawler, lease, dueBy, options).finally(() => leases.release(lease));
      return !options.signal?.aborted;
    });
  } finally {
    clearInterval(renewing);
  }
}

/** For a crawler that may reach private ranges: makes due the endpoints that the address guard blocked before. */
export async function reconsiderSkipped({ db, now }: Service): Promise<void> {
  await db.write(retryRefused(db, now()));
}
