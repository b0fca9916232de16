import type { Snapshot } from '../../drift/snapshot.ts';
import type { IncidentSummary } from '../../health/events.ts';
import type { Uptime, UptimeDay } from '../../health/uptime.ts';
import type { Service, Tenant } from '../context.ts';
import type { ChangeRecord } from '../history/read.ts';
import { type DailyUptime, readDailyUptime, readRollingUptime } from '../history/uptime.ts';
import type { Page } from '../paging.ts';
import { planOf } from '../plans.ts';
import { recentFailedChecks } from './failed-checks.ts';
import { recentIncidents } from './incidents.ts';
import type { KnownServer } from './known-server.ts';
import { loadMonitor } from './monitor.ts';
import { monitorChanges, monitorLatency } from './reports.ts';
import type { FailedCheck, LatencyReport, MonitorView } from './schemas.ts';
import { readPinned } from './snapshot-state.ts';
import { getMonitor, UPTIME_DAYS } from './views.ts';

export interface MonitorDetail {
  monitor: MonitorView;
  server: KnownServer | null;
  /** By the number of days. */
  uptime: Record<1 | 7 | 30, Uptime>;
  days: UptimeDay[];
  latency: LatencyReport;
  incidents: IncidentSummary[];
  /** Null on a plan without drift history. */
  changes: Page<ChangeRecord> | null;
  /** Of the latest snapshot. */
  toolCount: number | null;
  /** The latest. Null when it has more tools than the caller wants to show. */
  snapshot: Snapshot | null;
  /** Newest first. */
  failedChecks: FailedCheck[];
}

/** All that a monitor's page shows. */
export async function monitorDetail(
  service: Service,
  tenant: Tenant,
  id: string,
  wanted: { latencyDays: number; changes: number; maxTools: number },
): Promise<MonitorDetail> {
  const { server, lists } = (await loadMonitor(service, tenant, id)).monitor.progress;
  const { latest } = lists;
  const [monitor, day, week, months, latency, incidents, changes, snapshot, failedChecks] = await Promise.all([
    getMonitor(service, tenant, id),
    readRollingUptime(service, id, 1),
    readRollingUptime(service, id, 7),
    readDailyUptime(service, [id], UPTIME_DAYS),
    monitorLatency(service, tenant, id, wanted.latencyDays),
    recentIncidents(service, id, UPTIME_DAYS),
    planOf(service, tenant).driftHistoryDays > 0
      ? monitorChanges(service, tenant, id, { limit: wanted.changes })
      : null,
    latest && latest.count <= wanted.maxTools ? readPinned(service, latest.hash) : null,
    recentFailedChecks(service, id),
  ]);
  const { days, ...month } = months.get(id) as DailyUptime;
  return {
    monitor,
    server,
    uptime: { 1: day, 7: week, 30: month },
    days,
    latency,
    incidents,
    changes,
    toolCount: latest?.count ?? null,
    snapshot,
    failedChecks,
  };
}
