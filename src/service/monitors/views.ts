import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { noDrift } from '../../drift/snapshot.ts';
import { awaitsAuthorization } from '../../health/awaiting-authorization.ts';
import { MONITOR_STATES, type MonitorState, openIncidents, stateOf } from '../../health/health.ts';
import { labelFilterSchema, parseLabelFilter } from '../../health/labels.ts';
import { maskSettings } from '../../health/monitor-secrets.ts';
import { isInMaintenance, silenceEnd } from '../../health/silence.ts';
import type { Uptime, UptimeDay } from '../../health/uptime.ts';
import type { CheckResult } from '../../probe/result.ts';
import { countOpenIncidents } from '../../store/incidents.ts';
import {
  countFailingSilently,
  countMonitorsByRank,
  type MonitorRow,
  type MonitorSearch,
  selectMonitors,
} from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { toolsHashOf } from '../history/record-snapshot.ts';
import { readDrifts } from '../history/snapshots.ts';
import { fillResult } from '../history/stored-result.ts';
import { type DailyUptime, readDailyUptime } from '../history/uptime.ts';
import { describeGrant } from '../oauth/schemas.ts';
import { decodeCursor, encodeCursor, type Page, pageQuerySchema, toPage } from '../paging.ts';
import { currentDrift, loadMonitor, type Monitor, type Progress, toMonitor } from './monitor.ts';
import type { MonitorView } from './schemas.ts';

export const UPTIME_DAYS = 30;

export const monitorQuerySchema = pageQuerySchema.extend({
  cursor: z.string().max(8192).optional().describe('The `nextCursor` of the page before'),
  q: z.string().trim().max(200).optional().describe('Words that the name or host must hold'),
  label: labelFilterSchema,
  state: z.enum(MONITOR_STATES).optional(),
  order: z.enum(['name', 'trouble']).default('name').describe('`trouble` puts the worst state first'),
});

type MonitorQuery = z.output<typeof monitorQuerySchema>;

/** A monitor for a page that shows many: with a figure for each day, oldest first. Its `drift` is not read. */
export type MonitorTile = Omit<MonitorView, 'drift'> & { days: UptimeDay[] };

type Hashes = Pick<MonitorView, 'snapshotHash' | 'toolsHash' | 'baselineHash' | 'baselineSnapshotHash'>;

/** A monitor's checks show the drift from its baseline. A snapshot that differs only outside the scope shows none. */
export function withDrift(
  result: CheckResult,
  monitor: Hashes & Pick<MonitorView, 'drift' | 'suggestedIgnore'>,
): CheckResult {
  // A result that version 0.1.0 stored has only the hash of its tools, as had its baseline.
  const hash = result.snapshotHash ?? result.toolsHash;
  if (hash === null || result.firstSeen) return result;
  if (hash === monitor.baselineSnapshotHash) return { ...result, drift: noDrift() };
  const isDrifted = hash === monitor.snapshotHash || monitor.suggestedIgnore.length > 0 || result.unreadable;
  return { ...result, drift: isDrifted ? monitor.drift : null };
}

function hashesOf(progress: Progress): Hashes {
  const { latest, baseline, baselineHash } = progress.lists;
  const drifted = currentDrift(progress);
  const shown = drifted ? { hash: drifted.toolsHash, toolsHash: drifted.listHash } : latest;
  return {
    snapshotHash: shown?.hash ?? null,
    toolsHash: shown && toolsHashOf(shown),
    baselineHash: baseline?.toolsHash ?? baselineHash,
    baselineSnapshotHash: baselineHash,
  };
}

function viewOf(
  service: Service,
  row: MonitorRow,
  { settings, progress, grant }: Monitor,
  { uptimePercent, successPercent }: Uptime,
): Omit<MonitorView, 'drift'> {
  const now = service.now();
  const { health } = progress;
  const lastCheck =
    row.last_check === null ? null : fillResult(JSON.parse(service.secrets.open(row.id, row.last_check)));
  return {
    id: row.id,
    name: row.name,
    host: row.host,
    state: stateOf(progress.health, settings),
    labels: settings.labels,
    inMaintenance: isInMaintenance(health, settings, now),
    silencedUntil: isoTime(silenceEnd(health, now)),
    awaitingAuthorization: lastCheck !== null && awaitsAuthorization(health, lastCheck, settings),
    offersCapabilities: progress.offersCapabilities === true,
    managed: row.managed === 1,
    createdAt: isoTime(row.created_at),
    config: maskSettings(settings),
    grant: grant && describeGrant(grant),
    lastCheck,
    ...hashesOf(progress),
    suggestedIgnore: currentDrift(progress)?.changing ?? [],
    acceptedChanging: progress.lists.changing?.accepted ?? [],
    uptimePercent,
    successPercent,
    openIncidents: openIncidents(progress.health, settings),
  };
}

async function withUptime(service: Service, rows: MonitorRow[]): Promise<[MonitorRow, Monitor, DailyUptime][]> {
  const ids = rows.map(({ id }) => id);
  const uptimes = await readDailyUptime(service, ids, UPTIME_DAYS);
  return rows.map((row) => [row, toMonitor(service, row), uptimes.get(row.id) as DailyUptime]);
}

async function viewsOf(service: Service, rows: MonitorRow[]): Promise<MonitorView[]> {
  const read = await withUptime(service, rows);
  const hashes = read.map(([, monitor]) => currentDrift(monitor.progress)?.driftHash ?? '');
  const drifts = await readDrifts(service, hashes.filter(Boolean));
  return read.map((parts, index) => {
    const view = { ...viewOf(service, ...parts), drift: drifts.get(hashes[index] as string) ?? null };
    return { ...view, lastCheck: view.lastCheck && withDrift(view.lastCheck as CheckResult, view) };
  });
}

async function tilesOf(service: Service, rows: MonitorRow[]): Promise<MonitorTile[]> {
  return (await withUptime(service, rows)).map(([row, monitor, uptime]) => ({
    ...viewOf(service, row, monitor, uptime),
    days: uptime.days,
  }));
}

export async function getMonitor(service: Service, tenant: Tenant, id: string): Promise<MonitorView> {
  const { row } = await loadMonitor(service, tenant, id);
  return (await viewsOf(service, [row]))[0] as MonitorView;
}

const positionSchema = z.tuple([z.int().min(0).max(MONITOR_STATES.length), z.string(), z.string()]);

function searchOf({ q, label }: MonitorQuery): MonitorSearch {
  return { search: q?.toLowerCase(), labels: parseLabelFilter(label) };
}

async function pageOfRows(service: Service, tenant: Tenant, query: MonitorQuery): Promise<Page<MonitorRow>> {
  const rows = await selectMonitors(service.db, tenant.id, {
    ...searchOf(query),
    rank: query.state && MONITOR_STATES.indexOf(query.state),
    unhealthyFirst: query.order === 'trouble',
    after: query.cursor ? decodeCursor(query.cursor, positionSchema) : undefined,
    limit: query.limit + 1,
  });
  return toPage(rows, query.limit, (last) => encodeCursor([last.state_rank, last.sort_key, last.id]));
}

export async function listMonitors(service: Service, tenant: Tenant, query: MonitorQuery): Promise<Page<MonitorView>> {
  const { items, nextCursor } = await pageOfRows(service, tenant, query);
  return { items: await viewsOf(service, items), nextCursor };
}

export function countsByState(rows: readonly { state_rank: number; count: number }[]): Record<MonitorState, number> {
  return Object.fromEntries(
    MONITOR_STATES.map((state, rank) => [state, rows.find((row) => row.state_rank === rank)?.count ?? 0]),
  ) as Record<MonitorState, number>;
}

interface Overview extends Page<MonitorTile> {
  /** Of the monitors that match `q` and `label`. */
  counts: Record<MonitorState, number>;
  /** Of all the tenant's monitors: those whose last check failed during maintenance. */
  failingInMaintenance: number;
  /** Of all the tenant's monitors: those that we cannot check on time. */
  overdue: number;
}

/** A page of monitors with their daily uptime, and how many are in each state. */
export async function monitorOverview(service: Service, tenant: Tenant, query: MonitorQuery): Promise<Overview> {
  const { items, nextCursor } = await pageOfRows(service, tenant, query);
  const counted = await countMonitorsByRank(service.db, tenant.id, searchOf(query));
  return {
    items: await tilesOf(service, items),
    nextCursor,
    counts: countsByState(counted),
    failingInMaintenance: await countFailingSilently(service.db, tenant.id),
    overdue: await countOpenIncidents(service.db, tenant.id, 'checks_overdue'),
  };
}
