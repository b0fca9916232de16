import { DAY_MS, HOUR_MS, isoTime } from '../../base/time.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { IncidentSummary } from '../../health/events.ts';
import type { Attempt } from '../../health/incident-state.ts';
import { runningSummaries } from '../../health/latency.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { readDocument } from '../../store/documents.ts';
import * as store from '../../store/incidents.ts';
import { LATENCY_KEEP_DAYS, selectLatencies } from '../../store/latencies.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound } from '../errors.ts';
import { type ChangeRecord, driftHorizon, readChanges, readUptime } from '../history/read.ts';
import { invalidCursor, type Page, type PageQuery, toPage } from '../paging.ts';
import { readPinned } from './baseline.ts';
import { loadMonitor } from './monitor.ts';
import type { IncidentDetail, LatencyReport, MonitorStatus, MonitorTools } from './schemas.ts';
import { getMonitor } from './views.ts';

// A monitor's history.

const MAX_INCIDENTS = 1000;

function summaryOf(row: store.IncidentRow): IncidentSummary {
  const { id, kind, status, code, message, resolution } = row;
  const times = {
    startedAt: isoTime(row.started_at),
    confirmedAt: isoTime(row.confirmed_at),
    endedAt: isoTime(row.ended_at),
  };
  return { id, kind, status, code, message, ...times, resolution };
}

async function withAttempts(service: Service, rows: store.IncidentRow[]): Promise<Omit<IncidentDetail, 'drift'>[]> {
  const rounds = new Map(rows.map(({ id }): [string, Attempt[][]] => [id, []]));
  for (const round of await store.selectRounds(service.db, [...rounds.keys()])) {
    rounds.get(round.incident_id)?.push(JSON.parse(round.attempts));
  }
  return rows.map((row) => ({
    ...summaryOf(row),
    attempts: (rounds.get(row.id) ?? []).flatMap((round, index) => round.map((it) => ({ ...it, round: index + 1 }))),
  }));
}

/** Newest first. */
export async function listIncidents(
  service: Service,
  tenant: Tenant,
  id: string,
  { cursor, limit }: PageQuery,
): Promise<Page<Omit<IncidentDetail, 'drift'>>> {
  await loadMonitor(service, tenant, id);
  const position = cursor ? /^(\d{1,15})\.(\w+)$/.exec(cursor) : undefined;
  if (position === null) throw invalidCursor();
  const rows = await store.selectIncidents(service.db, id, {
    before: position && [Number(position[1]), position[2] as string],
    limit: limit + 1,
  });
  const { items, nextCursor } = toPage(rows, limit, (last) => `${last.started_at}.${last.id}`);
  return { items: await withAttempts(service, items), nextCursor };
}

/** The incidents of the last `days`, newest first. The caller must have checked that the monitor is the tenant's. */
export async function recentIncidents({ db, now }: Service, id: string, days: number): Promise<IncidentSummary[]> {
  const rows = await store.selectIncidents(db, id, { since: now() - days * DAY_MS, limit: MAX_INCIDENTS });
  return rows.map(summaryOf);
}

export async function getIncident(
  service: Service,
  tenant: Tenant,
  id: string,
  incidentId: string,
): Promise<IncidentDetail> {
  await loadMonitor(service, tenant, id);
  const row = await store.findIncident(service.db, id, incidentId);
  if (!row) throw notFound('incident');
  const [incident] = (await withAttempts(service, [row])) as [Omit<IncidentDetail, 'drift'>];
  return { ...incident, drift: row.drift_hash === null ? null : await readDocument<Drift>(service.db, row.drift_hash) };
}

export async function monitorStatus(
  service: Service,
  tenant: Tenant,
  id: string,
  days: number,
): Promise<MonitorStatus> {
  const monitor = await getMonitor(service, tenant, id);
  return {
    endpoint: displayUrl(new URL(monitor.config.url)),
    ...(await readUptime(service, id, days)),
    incidents: (await recentIncidents(service, id, days)).map((incident) => ({ ...incident, monitorId: id })),
    lastCheck: monitor.lastCheck,
  };
}

/** The latency of the checks that passed: hourly if hourly figures are kept for that many days, and otherwise daily. */
export async function monitorLatency(
  service: Service,
  tenant: Tenant,
  id: string,
  days: number,
): Promise<LatencyReport> {
  const { latency } = (await loadMonitor(service, tenant, id)).monitor.progress;
  const period = days <= LATENCY_KEEP_DAYS.hour ? 'hour' : 'day';
  const from = service.now() - days * DAY_MS - (period === 'hour' ? HOUR_MS : DAY_MS) + 1;
  const running = (latency ? runningSummaries(latency) : []).filter((it) => it.period === period && it.start >= from);
  const summaries = [...(await selectLatencies(service.db, id, period, from)), ...running];
  return {
    period,
    items: summaries.map(({ period: _, start, ...figures }) => ({ startedAt: isoTime(start), ...figures })),
  };
}

/** Every recorded change, whatever the scope, newest first. */
export async function monitorChanges(
  service: Service,
  tenant: Tenant,
  id: string,
  page: PageQuery,
): Promise<Page<ChangeRecord>> {
  await loadMonitor(service, tenant, id);
  return readChanges(service, id, driftHorizon(service, tenant), page);
}

/** The tools of the latest snapshot. */
export async function monitorTools(service: Service, tenant: Tenant, id: string): Promise<MonitorTools> {
  const { settings, progress } = (await loadMonitor(service, tenant, id)).monitor;
  const { latest } = progress.lists;
  if (!latest) throw notFound('tool list: the monitor has not read a whole one yet');
  return {
    endpoint: displayUrl(new URL(settings.url)),
    tools: (await readPinned(service, latest.hash)).tools,
    toolCount: latest.count,
    toolsHash: latest.hash,
    observedAt: isoTime(latest.observedAt),
    lastChangedAt: isoTime(latest.changedAt),
  };
}
