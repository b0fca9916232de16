import { DAY_MS, MINUTE_MS } from '../../base/time.ts';
import { type AddressRange, inRanges } from '../../net/address.ts';
import { OverloadedError } from '../../net/errors.ts';
import { type Guard, serviceGuard } from '../../net/guard.ts';
import type { HostSemaphore } from '../../net/host-semaphore.ts';
import type { Observation } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import type { Status } from '../../probe/vocabulary.ts';
import type { Statement } from '../../store/database.ts';
import { underHostLease } from '../../store/host-leases.ts';
import { type DueEndpoint, reschedule } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import { assertOnline } from '../monitors/watchdog.ts';
import { wasRefusedOutright } from '../observations.ts';
import { type CrawlSettings, crawlerUserAgent } from './crawler-identity.ts';
import type { Hold, HostLeases } from './host-leases.ts';
import { excuseOptout } from './optouts.ts';
import { recordVisit, type VisitState } from './record-visit.ts';
import { VisitSemaphore } from './visit-semaphore.ts';

const POSTPONEMENT_MS = 30 * MINUTE_MS;

/** `skipped`: the crawler may not go there. `postponed`: it could not, for a reason of its own. */
export type VisitOutcome = Status | 'skipped' | 'postponed';

export interface Visited {
  outcome: VisitOutcome;
  /** Set if the server throttled us, to what it asked for or 0. */
  throttledMs?: number;
}

/** What the visits of one sweep share. */
export interface Crawler {
  service: Service;
  settings: CrawlSettings;
  leases: HostLeases;
  places: HostSemaphore;
}

/** Public https, and anything inside the opened ranges. */
export function crawlerGuard(opened: readonly AddressRange[]): Guard {
  const guard = serviceGuard(opened);
  return (url, address) => {
    const mayBeOpened = address === null ? opened.length > 0 : inRanges(address, opened);
    return url.protocol === 'https:' || mayBeOpened ? guard(url, address) : 'the crawler visits only https';
  };
}

async function observe(crawler: Crawler, hold: Hold, url: string, before: VisitState | null): Promise<Observation> {
  const { service, settings } = crawler;
  const { sha256, now } = service;
  const semaphore = new VisitSemaphore(service, crawler.leases, crawler.places, hold);
  try {
    const userAgent = crawlerUserAgent(service, settings);
    const observation = await probe(
      { url, userAgent, memory: before?.memory, hadTools: Boolean(before?.tools?.count) },
      { network: semaphore.network, sha256, now, guard: crawlerGuard(settings.opened), semaphore },
    );
    service.connectivity?.addReferenceHost(settings.registry);
    await assertOnline(service, observation);
    return semaphore.metOptout ? excuseOptout(observation) : observation;
  } finally {
    await semaphore.close();
  }
}

async function attempt(crawler: Crawler, hold: Hold, endpoint: DueEndpoint): Promise<[Visited, Statement[]]> {
  const { service, settings } = crawler;
  const { id } = endpoint;
  const before: VisitState | null = JSON.parse(endpoint.state ?? 'null');
  const opened = settings.opened.length > 0;
  const observation = await observe(crawler, hold, endpoint.url, before);
  const { result, retryAfterMs } = observation;
  if (wasRefusedOutright(observation)) {
    // What a crawler with opened ranges found is not for one without them to undo.
    const status = before?.opened && !opened ? endpoint.status : 'skipped';
    return [
      { outcome: 'skipped' },
      [reschedule(service.db, id, { due_at: service.now() + DAY_MS, status, refused: 1 })],
    ];
  }
  return [
    { outcome: result.status, ...(result.error?.code === 'rate_limited' && { throttledMs: retryAfterMs ?? 0 }) },
    await recordVisit(service, { id, host: hold.host, before, opened }, observation),
  ];
}

/** One routine check of a listed endpoint, stored. Null, with nothing stored, if the host is no longer ours to visit. */
export async function visit(crawler: Crawler, hold: Hold, endpoint: DueEndpoint): Promise<Visited | null> {
  const { db, log, now } = crawler.service;
  const store = async (visited: Visited, statements: Statement[]): Promise<Visited | null> =>
    (await db.attempt([underHostLease(db, hold), ...statements], { routine: true })) && visited;
  try {
    return await store(...(await attempt(crawler, hold, endpoint)));
  } catch (err) {
    // Left due, an endpoint whose result we cannot handle would be visited again and again.
    const isBusy = err instanceof OverloadedError;
    log[isBusy ? 'debug' : 'error']({ err, host: hold.host }, 'a visit was put off');
    const due_at = now() + (isBusy ? POSTPONEMENT_MS : DAY_MS);
    return store({ outcome: 'postponed' }, [reschedule(db, endpoint.id, { due_at })]);
  }
}
