import { runYielding } from '../../base/steps.ts';
import { diffToolsSteps } from '../../drift/diff.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { Resolution } from '../../health/events.ts';
import { closeIncidents, reviseDrift } from '../../health/health.ts';
import type { Vote } from '../../health/verdict.ts';
import type { Statement } from '../../store/database.ts';
import { type MonitorRow, updateMonitorRow } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { announce, type News } from './announce.ts';
import { driftSincePinned, judgeDrift, type KeptLists, keepComparison, readPinned } from './compare.ts';
import { leaseMsFor } from './leases.ts';
import { loadMonitor, type Monitor, rankOf } from './monitor.ts';

// An owner's change and a check both write the monitor's row. The version lets only one of them do it.

/** A monitor as it shall be, with what else has to be written for that. */
export interface Edit extends News {
  monitor: Monitor;
  statements: Statement[];
}

export interface Planned<Result> {
  statements: Statement[];
  result: Result;
}

const MAX_TRIES = 10;

/** Runs the statements that `plan` makes from the monitor as it is, and plans again if it has changed meanwhile. */
export async function withMonitor<Result>(
  service: Service,
  tenant: Tenant,
  id: string,
  plan: (row: MonitorRow, monitor: Monitor) => Promise<Planned<Result>>,
): Promise<Result> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const { row, monitor } = await loadMonitor(service, tenant, id);
    const { statements, result } = await plan(row, monitor);
    if (await service.db.attempt(statements)) return result;
  }
  throw new ServiceError('conflict', 'The monitor keeps changing. Try again.');
}

type Columns = Omit<
  MonitorRow,
  'id' | 'tenant_id' | 'managed' | 'created_at' | 'version' | 'brief' | 'last_check' | `oauth_${string}`
>;

/** The columns that follow from a monitor's settings and progress. */
export function columnsOf(service: Service, monitor: Monitor, dueAt: number | null): Columns {
  const { name, url, interval, paused } = monitor.settings;
  const { host } = new URL(url);
  const due = paused ? null : (dueAt ?? service.now());
  return {
    name,
    host,
    sort_key: `${name} ${host}`.toLowerCase(),
    state_rank: rankOf(monitor),
    due_at: due,
    claim_at: due,
    lease_ms: leaseMsFor(interval),
    written_at: service.now(),
    input: service.secrets.seal(monitor.id, JSON.stringify(monitor.input)),
    progress: JSON.stringify(monitor.progress),
  };
}

/** Saving takes the lease from a check that is running, which is then made again. A null `due_at` means now. */
export async function saveEdit(
  service: Service,
  row: MonitorRow,
  edit: Edit,
  more: Partial<MonitorRow> = {},
): Promise<Statement[]> {
  const dueAt = more.due_at === undefined ? row.due_at : more.due_at;
  return [
    updateMonitorRow(service.db, row, { ...more, ...columnsOf(service, edit.monitor, dueAt) }),
    ...edit.statements,
    ...(await announce(service, edit.monitor, edit)),
  ];
}

/** Compares the latest list afresh, after the baseline or the scope has moved. */
export async function reassess(
  service: Service,
  monitor: Monitor,
  resolution: Resolution,
  baseline?: readonly Tool[],
): Promise<Edit> {
  const { id, settings, progress } = monitor;
  const { latest, baselineHash } = progress.lists;
  const isOff = settings.drift_mode === 'off';
  let kept: KeptLists = { lists: { ...progress.lists, harmlessHash: null, drifted: null }, statements: [] };
  let vote: Vote = 'good';
  if (!isOff && latest && baselineHash && latest.hash !== baselineHash) {
    const tools = await readPinned(service, latest.hash);
    const list = { ...latest, read: () => tools };
    // A new baseline is not stored yet.
    const drift = await (baseline
      ? runYielding(diffToolsSteps(baseline, tools))
      : driftSincePinned(service, baselineHash, list));
    const comparison = judgeDrift(service, monitor, list, drift);
    kept = keepComparison(service, id, kept.lists, comparison);
    vote = comparison.vote;
  }
  const { health, changes } = isOff
    ? closeIncidents(progress.health, ['drift'], resolution, service.now())
    : reviseDrift(progress.health, vote, resolution, service.now());
  return {
    monitor: { ...monitor, progress: { ...progress, lists: kept.lists, health } },
    statements: kept.statements,
    changes,
  };
}
