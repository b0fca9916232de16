import { lazySnapshot, type Snapshot } from '../../drift/snapshot.ts';
import { closeIncidents, type DriftNote, reviseDrift } from '../../health/health.ts';
import type { Statement } from '../../store/database.ts';
import { keepFormerName } from '../../store/former-names.ts';
import { type MonitorRow, updateMonitorRow } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { announce, type IncidentUpdate } from './announce.ts';
import { type BaselineComparison, compareWithBaseline, rememberComparison } from './baseline.ts';
import { judgeDrift } from './judge-drift.ts';
import { leaseMsFor } from './leases.ts';
import { loadMonitor, type Monitor, rankOf } from './monitor.ts';
import { readPinned } from './snapshot-state.ts';

// An owner's edit and a check both write the monitor's row. Its version number lets only one of them succeed.

/** A monitor after an edit, with the other statements that the edit needs. */
export interface Edit extends IncidentUpdate {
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

export const urlHashOf = ({ secrets }: Service, url: string): string => secrets.hash('monitor-url', url);

/** The columns that follow from a monitor's settings and progress. */
export function columnsOf(service: Service, monitor: Monitor, dueAt: number | null): Columns {
  const { name, url, interval, paused } = monitor.settings;
  const { host } = new URL(url);
  const due = paused ? null : (dueAt ?? service.now());
  return {
    name,
    host,
    sort_key: `${name} ${host}`.toLowerCase(),
    url_hash: urlHashOf(service, url),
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
    ...keepFormerName(service.db, row, edit.monitor.settings.name, service.now()),
    ...edit.statements,
    ...(await announce(service, edit.monitor, edit)),
  ];
}

/** Null if there is nothing to compare. */
async function compareLatest(
  service: Service,
  monitor: Monitor,
  newBaseline?: Snapshot,
): Promise<BaselineComparison | null> {
  const { latest, baselineHash } = monitor.progress.lists;
  if (!latest || !baselineHash || latest.hash === baselineHash) return null;
  const snapshot = lazySnapshot(latest.hash, await readPinned(service, latest.hash));
  if (!newBaseline) return compareWithBaseline(service, monitor, snapshot);
  return { snapshot, ...(await judgeDrift(service, monitor, newBaseline, snapshot.read())) };
}

/** Compares the latest snapshot again, after the baseline or the scope has changed. `newBaseline` is not stored yet. */
export async function reassess(
  service: Service,
  before: Monitor,
  note: DriftNote,
  newBaseline?: Snapshot,
): Promise<Edit> {
  const progress = { ...before.progress, lists: { ...before.progress.lists, harmlessHash: null, drifted: null } };
  const monitor = { ...before, progress };
  const isOff = monitor.settings.drift_mode === 'off';
  const comparison = isOff ? null : await compareLatest(service, monitor, newBaseline);
  const update = comparison && (await rememberComparison(service, monitor, comparison));
  const { health, changes } = isOff
    ? closeIncidents(progress.health, ['drift'], note.type, service.now())
    : reviseDrift(progress.health, comparison?.vote ?? 'good', note, service.now());
  return {
    monitor: { ...monitor, progress: { ...progress, lists: update?.state ?? progress.lists, health } },
    statements: update?.statements ?? [],
    changes,
  };
}
