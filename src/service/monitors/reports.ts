import { DAY_MS, HOUR_MS, isoTime } from '../../base/time.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { runningSummaries } from '../../health/latency.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { LATENCY_KEEP_DAYS, selectLatencies } from '../../store/latencies.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound } from '../errors.ts';
import { type ChangeRecord, driftHorizon, readChanges } from '../history/read.ts';
import { type SnapshotHead, toolsHashOf } from '../history/record-snapshot.ts';
import { readRollingUptime } from '../history/uptime.ts';
import type { Page, PageQuery } from '../paging.ts';
import { recentFailedChecks } from './failed-checks.ts';
import { recentIncidents } from './incidents.ts';
import { loadMonitor } from './monitor.ts';
import type { FailedCheck, LatencyReport, MonitorStatus, MonitorTools, MonitorView } from './schemas.ts';
import { readPinned } from './snapshot-state.ts';
import { getMonitor } from './views.ts';

// A monitor's history.

export async function monitorFailures(service: Service, tenant: Tenant, id: string): Promise<{ items: FailedCheck[] }> {
  await loadMonitor(service, tenant, id);
  return { items: await recentFailedChecks(service, id) };
}

export async function monitorStatus(
  service: Service,
  tenant: Tenant,
  id: string,
  days: number,
): Promise<MonitorStatus> {
  return statusOf(service, await getMonitor(service, tenant, id), days);
}

export async function statusOf(service: Service, monitor: MonitorView, days: number): Promise<MonitorStatus> {
  const { id } = monitor;
  return {
    endpoint: displayUrl(new URL(monitor.config.url)),
    days,
    ...(await readRollingUptime(service, id, days)),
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

/** The latest snapshot. */
export async function monitorTools(service: Service, tenant: Tenant, id: string): Promise<MonitorTools> {
  const { settings, progress } = (await loadMonitor(service, tenant, id)).monitor;
  const { latest } = progress.lists;
  if (!latest) throw notFound('tool list: the monitor has not read a whole one yet');
  return describeSnapshot(new URL(settings.url), latest, await readPinned(service, latest.hash));
}

export function describeSnapshot(url: URL, head: SnapshotHead, snapshot: Snapshot): MonitorTools {
  return {
    endpoint: displayUrl(url),
    ...snapshot,
    toolCount: head.count,
    toolsHash: toolsHashOf(head),
    snapshotHash: head.hash,
    observedAt: isoTime(head.observedAt),
    lastChangedAt: isoTime(head.changedAt),
  };
}
