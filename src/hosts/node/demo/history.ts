import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../base/time.ts';
import { deliverDue } from '../../../service/alerts/deliver.ts';
import type { Service, Tenant } from '../../../service/context.ts';
import { createWatch } from '../../../service/directory/watches.ts';
import { acceptDrift } from '../../../service/monitors/accept.ts';
import { checkClaim, claimOne } from '../../../service/monitors/leases.ts';
import { createMonitor, updateMonitor } from '../../../service/monitors/manage.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { discardTotals } from '../../../store/daily-totals.ts';
import type { Statement } from '../../../store/database.ts';
import { LATENCY_KEEP_DAYS, saveLatency } from '../../../store/latencies.ts';
import { moveSpanEnd, readSpansAfter } from '../../../store/spans.ts';
import { crawlSamples } from './directory.ts';
import type { SampleServers } from './sample-server.ts';
import { type Behaviour, SAMPLE_NAMES, SAMPLES, type SampleName } from './samples.ts';
import { notesTools, searchTools, weatherTools } from './tools.ts';

// The history comes from real checks of the sample servers on a fake clock, so its incidents, changes and deliveries
// are what the service would have stored. Only latencies and check counts are made up.

export const HISTORY_DAYS = 30;

/** A result counts for up to two intervals, so at an interval of one day a few checks cover the month. */
const HISTORY_SCHEDULE = { interval: '1d', confirm_for: 30 };
const QUIET_GAP_MS = 47 * HOUR_MS;
const LIVE_SCHEDULE = { interval: 5, confirm_for: 2 };

interface Episode {
  server: SampleName;
  daysAgo: number;
  change: Partial<Behaviour>;
  /** Until the server is back to normal, or the change is accepted. */
  minutes: number;
  accepted?: true;
}

const INITIAL_BEHAVIOUR: Partial<Record<SampleName, Partial<Behaviour>>> = {
  'docs-search': { tools: searchTools({ languages: false }) },
  weather: { tools: weatherTools({ period: 'the next days' }) },
};

const EPISODES: Episode[] = [
  { server: 'payments', daysAgo: 26.3, change: { failure: 503 }, minutes: 7 },
  { server: 'weather', daysAgo: 22.6, change: {}, minutes: 5, accepted: true },
  { server: 'docs-search', daysAgo: 19.2, change: {}, minutes: 34, accepted: true },
  { server: 'payments', daysAgo: 17.45, change: { failure: 'hang-up' }, minutes: 52 },
  { server: 'crm', daysAgo: 13.7, change: { failure: 502 }, minutes: 4 },
  { server: 'notes', daysAgo: 9.15, change: { tools: notesTools({ finder: 'search_notes' }) }, minutes: 95 },
  { server: 'orders', daysAgo: 7.6, change: { databaseDown: true }, minutes: 38 },
  { server: 'docs-search', daysAgo: 6.8, change: { failure: 502 }, minutes: 23 },
  { server: 'payments', daysAgo: 4.1, change: { failure: 503 }, minutes: 11 },
  { server: 'tickets', daysAgo: 2.4, change: { token: 'another-token' }, minutes: 41 },
];

export type MonitorIds = Record<SampleName, string>;

interface Step {
  at: number;
  server: SampleName;
  change?: Partial<Behaviour>;
  accept?: true;
  /** The crawler makes its round afterwards. */
  crawl?: boolean;
}

/**
 * Three checks open an incident and two close it. Drift takes twice as many, because checks alternate between the
 * protocol eras and only the newer era counts for drift.
 */
function stepsOf({ server, daysAgo, change, minutes, accepted }: Episode, now: number): Step[] {
  const start = Math.round(now - daysAgo * DAY_MS);
  const end = start + minutes * MINUTE_MS;
  const checks = (from: number, count: number): Step[] =>
    Array.from({ length: accepted || change.tools ? 2 * count : count }, (_, n) => ({ at: from + n * 15_000, server }));
  return [
    ...checks(start, 3).with(0, { at: start, server, change }),
    ...checks(end, 2).with(0, { at: end, server, change: {}, accept: accepted }),
  ];
}

function timeline(start: number, now: number): Step[] {
  const times = Array.from({ length: Math.ceil((now - start) / QUIET_GAP_MS) }, (_, n) => start + n * QUIET_GAP_MS);
  const quiet = SAMPLE_NAMES.flatMap((server) =>
    times.map((at) => ({
      at,
      server,
      change: at === start ? INITIAL_BEHAVIOUR[server] : undefined,
      crawl: server === SAMPLE_NAMES.at(-1),
    })),
  );
  return [...quiet, ...EPISODES.flatMap((episode) => stepsOf(episode, now))].sort((a, b) => a.at - b.at);
}

/** Slower in the working day, with a long tail now and then. */
function sampleLatencies({ db, now }: Service, id: string, typicalMs: number): Statement[] {
  const periods = [
    ['hour', HOUR_MS, LATENCY_KEEP_DAYS.hour * 24],
    ['day', DAY_MS, HISTORY_DAYS],
  ] as const;
  return periods.flatMap(([period, length, count]) =>
    Array.from({ length: count }, (_, index) => {
      const start = (Math.floor(now() / length) - count + index) * length;
      const median = typicalMs * (0.92 + 0.16 * Math.random() + 0.15 * Math.sin((2 * Math.PI * start) / DAY_MS));
      const tail = median * (1.3 + 0.2 * Math.random() + 0.9 * Math.random() ** 12);
      const { round } = Math;
      const figures = { p50Ms: round(median), p95Ms: round(tail), p99Ms: round(tail * 1.25), maxMs: round(tail * 1.6) };
      return saveLatency(db, id, { period, start, checks: length / MINUTE_MS, ...figures });
    }).flat(),
  );
}

/** As if there had been a check each minute. */
async function sampleCheckCounts({ db }: Service, subject: string): Promise<Statement[]> {
  const spans = (await readSpansAfter(db, { [subject]: 0 }, Number.MAX_SAFE_INTEGER)).get(subject) ?? [];
  return [
    ...spans.map(({ startedAt, endsAt }) =>
      moveSpanEnd(db, { subject, startedAt, endsAt, addChecks: Math.floor((endsAt - startedAt) / MINUTE_MS) }),
    ),
    discardTotals(db, subject, 0),
  ];
}

async function check(service: Service, id: string): Promise<void> {
  const claim = await claimOne(service, id);
  if (claim) await checkClaim(service, claim);
}

/** Makes a monitor for each sample server, with its history up to now. It must run before the scheduler does. */
export async function monitorWithHistory(
  service: Service,
  tenant: Tenant,
  servers: SampleServers,
  registryOrigin: string,
): Promise<MonitorIds> {
  const now = service.now();
  let time = now - HISTORY_DAYS * DAY_MS;
  const past = { ...service, now: () => time };
  const ids = {} as MonitorIds;
  for (const name of SAMPLE_NAMES) {
    const { settings, latencyMs, team } = SAMPLES[name];
    ids[name] = (
      await createMonitor(past, tenant, {
        name,
        url: servers[name].url,
        labels: { team },
        ...HISTORY_SCHEDULE,
        ...settings,
      })
    ).id;
    // Written first, since the summary of a period is never replaced.
    await service.db.batch(sampleLatencies(service, ids[name], latencyMs));
  }

  for (const { at, server, change, accept, crawl } of timeline(time, now)) {
    time = at;
    const id = ids[server];
    if (change) servers[server].setBehaviour(change);
    if (accept)
      await acceptDrift(past, tenant, id, { snapshot_hash: (await getMonitor(past, tenant, id)).snapshotHash });
    await check(past, id);
    if (crawl) await crawlSamples(past, registryOrigin);
    await deliverDue(past);
  }
  await crawlSamples(service, registryOrigin);
  await createWatch(service, tenant, { url: new URL(servers.weather.url) });

  await Promise.all(
    SAMPLE_NAMES.map(async (name) => {
      servers[name].slowDown();
      await updateMonitor(service, tenant, ids[name], LIVE_SCHEDULE);
      await check(service, ids[name]);
      await service.db.batch(await sampleCheckCounts(service, ids[name]));
    }),
  );
  return ids;
}
