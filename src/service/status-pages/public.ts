import { DAY_MS } from '../../base/time.ts';
import type { IncidentSummary } from '../../health/events.ts';
import { type MonitorState, openIncidents, stateOf } from '../../health/health.ts';
import { isInMaintenance } from '../../health/silence.ts';
import type { UptimeDay } from '../../health/uptime.ts';
import * as store from '../../store/status-pages.ts';
import type { Service } from '../context.ts';
import { notFound } from '../errors.ts';
import { type DailyUptime, readDailyUptime } from '../history/uptime.ts';
import type { Monitor } from '../monitors/monitor.ts';
import { countsByState } from '../monitors/views.ts';
import { findMemberIds, type Member, readMembers } from './members.ts';
import { membersOf, statusPageUrl } from './rows.ts';

// What anyone may read. Only the types below are returned, so no page can show a URL, a tool or remote text.

export const STATUS_DAYS = 30;
export const MONITORS_AT_ONCE = 100;
export const MAX_INCIDENTS = 50;

/** The worst first. `overdue`: we have not been able to check it, so its state is unknown. */
const TROUBLES = ['down', 'overdue', 'degraded'] as const;
const PUBLIC_STATES = [...TROUBLES, 'maintenance', 'pending', 'paused', 'up'] as const;

type Trouble = (typeof TROUBLES)[number];
export type PublicState = (typeof PUBLIC_STATES)[number];

export interface PublicMonitor {
  name: string;
  state: PublicState;
  intervalSeconds: number;
  uptimePercent: number | null;
  days: UptimeDay[];
}

export interface PublicIncident {
  id: string;
  name: string;
  trouble: Trouble;
  startedAt: number;
  confirmedAt: number;
  endedAt: number | null;
  /** It ended because its monitor was paused or changed, and nobody saw the server recover. */
  isInterrupted: boolean;
}

export interface PublicFeed {
  id: string;
  slug: string;
  title: string;
  description: string;
  url: string;
  createdAt: number;
  /** The open ones first, then the newest. */
  incidents: PublicIncident[];
}

export interface PublicPage extends PublicFeed {
  /** Counts all of the status page's monitors, not only those in `monitors`. */
  counts: Record<MonitorState | 'overdue', number>;
  /** One of `monitors` is in maintenance, or any of the page's monitors is failing in maintenance. */
  hasMaintenance: boolean;
  /** Up to `MONITORS_AT_ONCE`, from the index `start`. */
  monitors: PublicMonitor[];
  start: number;
  hasMore: boolean;
}

/** Only an outage is downtime, so only an outage reads as down, whatever `drift_severity` tells the owner. */
function troubleOf({ kind, code }: Pick<IncidentSummary, 'kind' | 'code'>): Trouble {
  if (kind === 'outage') return 'down';
  return code === 'checks_overdue' ? 'overdue' : 'degraded';
}

function publicState({ settings, progress: { health } }: Monitor, now: number): PublicState {
  const state = stateOf(health, settings);
  if (state === 'paused') return state;
  // An incident from before a maintenance window is still open, and still listed.
  const troubles = openIncidents(health, settings).map(troubleOf);
  const worst = TROUBLES.find((trouble) => troubles.includes(trouble));
  return worst ?? (isInMaintenance(health, settings, now) ? 'maintenance' : state);
}

async function rowAt({ db }: Service, slug: string): Promise<store.StatusPageRow> {
  const row = await store.findBySlug(db, slug.toLowerCase());
  if (!row) throw notFound('status page');
  return row;
}

async function withUptime(service: Service, members: Member[]): Promise<PublicMonitor[]> {
  const ids = members.map(({ monitor }) => monitor.id);
  const uptimes = await readDailyUptime(service, ids, STATUS_DAYS);
  return members.map(({ monitor, label }) => {
    const { uptimePercent, days } = uptimes.get(monitor.id) as DailyUptime;
    const state = publicState(monitor, service.now());
    return { name: label, state, intervalSeconds: monitor.settings.interval, uptimePercent, days };
  });
}

/** The feed, and the monitors with these ids. */
async function readFeed(
  service: Service,
  row: store.StatusPageRow,
  page: store.Members,
  ids: string[],
): Promise<{ feed: PublicFeed; shown: Member[] }> {
  const since = service.now() - STATUS_DAYS * DAY_MS;
  const rows = await store.selectMemberIncidents(service.db, page, since, MAX_INCIDENTS);
  const members = await readMembers(service, page, [...ids, ...rows.map((it) => it.monitor_id)]);
  const incidents = rows.flatMap((it): PublicIncident[] => {
    const name = members.get(it.monitor_id)?.label;
    const times = { startedAt: it.started_at, confirmedAt: it.confirmed_at, endedAt: it.ended_at };
    const isInterrupted = it.resolution !== null && it.resolution !== 'recovered' && it.resolution !== 'accepted';
    return name === undefined ? [] : [{ id: it.id, name, trouble: troubleOf(it), ...times, isInterrupted }];
  });
  const { id, slug, title, description } = row;
  return {
    feed: { id, slug, title, description, url: statusPageUrl(service, slug), createdAt: row.created_at, incidents },
    shown: ids.flatMap((shownId) => members.get(shownId) ?? []),
  };
}

async function countStates({ db }: Service, page: store.Members): Promise<PublicPage['counts']> {
  const [byRank, { down, overdue }] = await Promise.all([
    store.countMembersByRank(db, page),
    store.countMembersInTrouble(db, page),
  ]);
  const counts = countsByState(byRank);
  return { ...counts, down, overdue, degraded: Math.max(0, counts.down + counts.degraded - down - overdue) };
}

export async function publicFeed(service: Service, slug: string): Promise<PublicFeed> {
  const row = await rowAt(service, slug);
  return (await readFeed(service, row, membersOf(row), [])).feed;
}

/** `from` is the index of the first monitor to show. */
export async function publicPage(service: Service, slug: string, from = 0): Promise<PublicPage> {
  const row = await rowAt(service, slug);
  const page = membersOf(row);
  const start = from < page.ids.length ? from : 0;
  const end = start + MONITORS_AT_ONCE;
  const [{ feed, shown }, counts, failingSilently] = await Promise.all([
    readFeed(service, row, page, page.ids.slice(start, end)),
    countStates(service, page),
    store.countMembersFailingSilently(service.db, page),
  ]);
  const monitors = await withUptime(service, shown);
  const hasMaintenance = failingSilently > 0 || monitors.some(({ state }) => state === 'maintenance');
  return { ...feed, counts, hasMaintenance, monitors, start, hasMore: end < page.ids.length };
}

/** `reference` is a monitor's id, its name, or a name that it had before. Of several with one name, the worst is given. */
export async function publicMonitor(service: Service, slug: string, reference: string): Promise<PublicMonitor> {
  const page = membersOf(await rowAt(service, slug));
  const ids = (await findMemberIds(service, page, reference)).slice(0, MONITORS_AT_ONCE);
  const found = await withUptime(service, [...(await readMembers(service, page, ids)).values()]);
  const [worst] = found.sort((a, b) => PUBLIC_STATES.indexOf(a.state) - PUBLIC_STATES.indexOf(b.state));
  if (!worst) throw notFound('server on this status page');
  return worst;
}
