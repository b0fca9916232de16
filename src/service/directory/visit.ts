import { DAY_MS, MINUTE_MS } from '../../base/time.ts';
import { probeSettingsAfter } from '../../check/step.ts';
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
import type { ActiveLease, HostLeases } from './host-leases.ts';
import { withoutOptoutFailures } from './optouts.ts';
import { recordVisit, type VisitState } from './record-visit.ts';
import { VisitSemaphore } from './visit-semaphore.ts';

const POSTPONEMENT_MS = 30 * MINUTE_MS;

/** `skipped`: the crawler may not go there. `postponed`: the visit failed on our side, and is tried again later. */
export type VisitOutcome = Status | 'skipped' | 'postponed';

export interface Visited {
  outcome: VisitOutcome;
  /** Set if the server throttled us, to its Retry-After or else 0. */
  throttledMs?: number;
}

/** What the visits of one sweep share. */
export interface Crawler {
  service: Service;
  settings: CrawlSettings;
  leases: HostLeases;
  semaphore: HostSemaphore;
}

/** The crawler's address guard, which prevents SSRF: it allows public https, and the private ranges that were opened. */
export function crawlerGuard(opened: readonly AddressRange[]): Guard {
  const guard = serviceGuard(opened);
  return (url, address) => {
    const mayBeOpened = address === null ? opened.length > 0 : inRanges(address, opened);
    return url.protocol === 'https:' || mayBeOpened ? guard(url, address) : 'the crawler visits only https';
  };
}

async function observe(
  crawler: Crawler,
  lease: ActiveLease,
  url: string,
  before: VisitState | null,
): Promise<Observation> {
  const { service, settings } = crawler;
  const { sha256, now } = service;
  const semaphore = new VisitSemaphore(service, crawler.leases, crawler.semaphore, lease);
  try {
    const userAgent = crawlerUserAgent(service, settings);
    const observation = await probe(
      {
        url,
        userAgent,
        toolsOnly: true,
        ...probeSettingsAfter(before && { memory: before.memory, snapshot: before.tools }),
      },
      { network: semaphore.network, sha256, now, guard: crawlerGuard(settings.opened), semaphore },
    );
    service.connectivity?.addReferenceHost(settings.registry);
    await assertOnline(service, observation);
    return semaphore.metOptout ? withoutOptoutFailures(observation) : observation;
  } finally {
    await semaphore.close();
  }
}

async function attempt(crawler: Crawler, lease: ActiveLease, endpoint: DueEndpoint): Promise<[Visited, Statement[]]> {
  const { service, settings } = crawler;
  const { id } = endpoint;
  const before: VisitState | null = JSON.parse(endpoint.state ?? 'null');
  const opened = settings.opened.length > 0;
  const observation = await observe(crawler, lease, endpoint.url, before);
  const { result, retryAfterMs } = observation;
  if (wasRefusedOutright(observation)) {
    // A crawler that may not enter private ranges must not overwrite the status that was found by one that may.
    const status = before?.opened && !opened ? endpoint.status : 'skipped';
    return [
      { outcome: 'skipped' },
      [reschedule(service.db, id, { due_at: service.now() + DAY_MS, status, refused: 1 })],
    ];
  }
  return [
    { outcome: result.status, ...(result.error?.code === 'rate_limited' && { throttledMs: retryAfterMs ?? 0 }) },
    await recordVisit(service, { id, host: lease.host, before, opened }, observation),
  ];
}

/** Checks a listed endpoint and stores the result. Returns null, and stores nothing, if the host's lease was lost. */
export async function visit(crawler: Crawler, lease: ActiveLease, endpoint: DueEndpoint): Promise<Visited | null> {
  const { db, log, now } = crawler.service;
  const store = async (visited: Visited, statements: Statement[]): Promise<Visited | null> =>
    (await db.attempt([underHostLease(db, lease), ...statements], { routine: true })) && visited;
  try {
    return await store(...(await attempt(crawler, lease, endpoint)));
  } catch (err) {
    // Without a new due time, an endpoint whose result we cannot handle would be visited again and again.
    const isBusy = err instanceof OverloadedError;
    log[isBusy ? 'debug' : 'error']({ err, host: lease.host }, 'a visit was put off');
    const due_at = now() + (isBusy ? POSTPONEMENT_MS : DAY_MS);
    return store({ outcome: 'postponed' }, [reschedule(db, endpoint.id, { due_at })]);
  }
}
