import { DAY_MS } from '../../base/time.ts';
import { MONITOR_STATES, type MonitorState, stateOf } from '../../health/health.ts';
import { inMaintenance } from '../../health/maintenance.ts';
import { dailyUptime, measureUptime, type Uptime } from '../../health/uptime.ts';
import { readSpansOfMany } from '../../store/spans.ts';
import * as store from '../../store/status-pages.ts';
import type { Service } from '../context.ts';
import { notFound } from '../errors.ts';
import { toMonitor } from '../monitors/monitor.ts';
import type { Page } from '../paging.ts';
import { membersOf, statusPageUrl } from './rows.ts';

// What anyone may read. Only the types below are returned, so no page can show a URL, a tool or remote text.

export const STATUS_DAYS = 30;
const MONITORS_AT_ONCE = 100;
export const MAX_INCIDENTS = 50;

export interface PublicMonitor {
  name: string;
  state: MonitorState | 'maintenance';
  intervalSeconds: number;
  uptimePercent: number | null;
  days: (Uptime & { day: number })[];
}

export interface PublicIncident {
  id: string;
  name: string;
  status: 'down' | 'degraded';
  startedAt: number;
  confirmedAt: number;
  endedAt: number | null;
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
  counts: Record<MonitorState, number>;
  monitors: Page<PublicMonitor>;
}

async function rowAt({ db }: Service, slug: string): Promise<store.StatusPageRow> {
  const row = await store.findBySlug(db, slug.toLowerCase());
  if (!row) throw notFound('status page');
  return row;
}

async function readMonitors(service: Service, of: store.Members): Promise<PublicMonitor[]> {
  const now = service.now();
  const from = now - STATUS_DAYS * DAY_MS;
  const rows = new Map((await store.selectMembers(service.db, of)).map((row) => [row.id, row]));
  const ids = of.ids.filter((id) => rows.has(id));
  const spansById = await readSpansOfMany(service.db, ids, from);
  return ids.map((id) => {
    const { settings, progress } = toMonitor(service, rows.get(id) as store.MemberRow);
    const spans = spansById.get(id) ?? [];
    const state = stateOf(progress.health, settings);
    // An incident from before the window is still open, and still listed.
    const showsMaintenance = (state === 'up' || state === 'pending') && inMaintenance(settings.maintenance, now);
    return {
      name: settings.name,
      state: showsMaintenance ? 'maintenance' : state,
      intervalSeconds: settings.interval,
      uptimePercent: measureUptime(spans, from, now).uptimePercent,
      days: dailyUptime(spans, STATUS_DAYS, now),
    };
  });
}

async function feedOf(service: Service, row: store.StatusPageRow, members: store.Members): Promise<PublicFeed> {
  const since = service.now() - STATUS_DAYS * DAY_MS;
  const incidents = await store.selectMemberIncidents(service.db, members, since, MAX_INCIDENTS);
  const { id, slug, title, description } = row;
  return {
    id,
    slug,
    title,
    description,
    url: statusPageUrl(service, slug),
    createdAt: row.created_at,
    incidents: incidents.map((it) => ({
      id: it.id,
      name: it.name,
      status: it.status,
      startedAt: it.started_at,
      confirmedAt: it.confirmed_at,
      endedAt: it.ended_at,
    })),
  };
}

export async function publicFeed(service: Service, slug: string): Promise<PublicFeed> {
  const row = await rowAt(service, slug);
  return feedOf(service, row, membersOf(row));
}

/** `cursor` is the index of the first monitor to show. */
export async function publicPage(service: Service, slug: string, cursor = ''): Promise<PublicPage> {
  const row = await rowAt(service, slug);
  const members = membersOf(row);
  const start = /^\d+$/.test(cursor) && Number(cursor) < members.ids.length ? Number(cursor) : 0;
  const end = start + MONITORS_AT_ONCE;
  const [feed, counted, items] = await Promise.all([
    feedOf(service, row, members),
    store.countMembersByRank(service.db, members),
    readMonitors(service, { ...members, ids: members.ids.slice(start, end) }),
  ]);
  const counts = Object.fromEntries(
    MONITOR_STATES.map((state, rank) => [state, counted.find((it) => it.state_rank === rank)?.count ?? 0]),
  ) as PublicPage['counts'];
  return { ...feed, counts, monitors: { items, nextCursor: end < members.ids.length ? String(end) : null } };
}

export async function publicMonitor(service: Service, slug: string, name: string): Promise<PublicMonitor> {
  const { tenantId, ids } = membersOf(await rowAt(service, slug));
  const named = new Set((await store.selectNamed(service.db, tenantId, name)).map(({ id }) => id));
  const [monitor] = await readMonitors(service, { tenantId, ids: ids.filter((id) => named.has(id)).slice(0, 1) });
  if (!monitor) throw notFound('server on this status page');
  return monitor;
}
