import { HOUR_MS } from '../../base/time.ts';
import { obeyed } from '../../health/cadence.ts';
import { HostSemaphore } from '../../net/host-semaphore.ts';
import { type DueHost, restHost, retryRefused, selectDueEndpoints, selectDueHosts } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import type { CrawlSettings } from './crawler-identity.ts';
import { type Hold, HostLeases, RENEWAL_GAP_MS } from './host-leases.ts';
import { type Crawler, type VisitOutcome, visit } from './visit.ts';

const REQUESTS_PER_HOST = 2;
const ENDPOINTS_PER_READ = 200;
/** This many in a row show that it is the host, and not one server on it, that wants fewer requests. */
const THROTTLES_TO_REST = 5;

export interface SweepOptions {
  /** Visits what is due by then; now by default. */
  dueBy?: number;
  hostsAtOnce: number;
  /** Ends the sweep once the visits in flight are stored. */
  signal?: Pick<AbortSignal, 'aborted'>;
  onVisit?: (outcome: VisitOutcome) => void;
}

/** Runs `lanes` loops over one queue. After a failure it starts nothing more, and throws once all have ended. */
async function inLanes<Item>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item) => Promise<boolean>,
): Promise<boolean> {
  let next = 0;
  let goesOn = true;
  const lane = async (): Promise<void> => {
    try {
      while (goesOn && next < items.length) if (!(await work(items[next++] as Item))) goesOn = false;
    } catch (error) {
      goesOn = false;
      throw error;
    }
  };
  const ended = await Promise.allSettled(Array.from({ length: Math.min(lanes, items.length) }, lane));
  for (const each of ended) if (each.status === 'rejected') throw each.reason;
  return goesOn;
}

async function drain(crawler: Crawler, hold: Hold, dueBy: number, { signal, onVisit }: SweepOptions): Promise<void> {
  const { db, now } = crawler.service;
  const { host } = hold;
  let throttles = 0;
  let restMs = HOUR_MS;
  for (let more = true; more; ) {
    const due = await db.all(selectDueEndpoints(db, { host, dueBy, limit: ENDPOINTS_PER_READ }));
    const finished = await inLanes(due, REQUESTS_PER_HOST, async (endpoint) => {
      const visited = !signal?.aborted && crawler.leases.isSafe(hold) && (await visit(crawler, hold, endpoint));
      if (!visited) return false;
      onVisit?.(visited.outcome);
      if (throttles < THROTTLES_TO_REST) throttles = visited.throttledMs === undefined ? 0 : throttles + 1;
      restMs = Math.max(throttles ? restMs : HOUR_MS, obeyed(visited.throttledMs ?? 0));
      return throttles < THROTTLES_TO_REST;
    });
    more = finished && due.length === ENDPOINTS_PER_READ;
  }
  if (throttles >= THROTTLES_TO_REST) await db.write(restHost(db, host, now() + restMs));
}

/** The hosts with something to visit, in the order in which to start on them. */
export function dueHosts({ db, now }: Service, dueBy = now()): Promise<DueHost[]> {
  return selectDueHosts(db, dueBy);
}

/**
 * Visits what is due at these hosts, passing over any that another sweep holds. Naming a host twice, or to two nodes, is
 * harmless, so the names can travel through a queue.
 */
export async function sweep(
  service: Service,
  settings: CrawlSettings,
  hosts: readonly string[],
  options: SweepOptions,
): Promise<void> {
  const leases = new HostLeases(service);
  const crawler = { service, settings, leases, places: new HostSemaphore(REQUESTS_PER_HOST) };
  const dueBy = options.dueBy ?? service.now();
  const renewing = setInterval(
    () => leases.renew().catch((err) => service.log.error({ err }, 'the crawler cannot renew its leases')),
    RENEWAL_GAP_MS,
  );
  try {
    await inLanes([...new Set(hosts)], options.hostsAtOnce, async (host) => {
      const hold = await leases.take(host);
      if (hold) await drain(crawler, hold, dueBy, options).finally(() => leases.release(hold));
      return !options.signal?.aborted;
    });
  } finally {
    clearInterval(renewing);
  }
}

/** For a crawler with opened ranges: makes due what others were not allowed to reach. They sent it nothing. */
export async function reconsiderSkipped({ db, now }: Service): Promise<void> {
  await db.write(retryRefused(db, now()));
}
