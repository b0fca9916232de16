import { type Health, MONITOR_STATES, NEW_HEALTH, stateOf } from '../../health/health.ts';
import type { LatencyTally } from '../../health/latency.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { type MonitorSettings, resolveSettings } from '../../health/resolve-settings.ts';
import type { StandingCall } from '../../health/standing-calls.ts';
import { effectiveGrant, type Grant } from '../../oauth/grant.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { CallResult, CheckResult } from '../../probe/result.ts';
import { findMonitor, type MonitorRow } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound } from '../errors.ts';
import type { History, SpanHead } from '../history/record.ts';
import type { KnownServer } from './known-server.ts';
import { type Drifted, hasDrift, type SnapshotState } from './snapshot-state.ts';

/** The state that one check leaves for the next. It is stored as JSON, so its keys cannot be renamed. */
export interface Progress {
  health: Health;
  /** The monitor's snapshots. */
  lists: SnapshotState;
  span: SpanHead | null;
  latency: LatencyTally | null;
  /** When the last thorough check was made. Null makes the next one thorough. */
  thoroughAt: number | null;
  server: KnownServer | null;
  /** By location. */
  memory: Record<string, ProbeMemory | null>;
  /** The last outcomes of the calls that have `every`. */
  calls?: StandingCall[];
  /** Offer elicitation, sampling and roots. A baseline that was read without them would show false drift. */
  offersCapabilities?: true;
}

export const NEW_PROGRESS: Progress = {
  health: NEW_HEALTH,
  lists: { latest: null, baselineHash: null, harmlessHash: null, drifted: null },
  span: null,
  latency: null,
  thoroughAt: null,
  server: null,
  memory: {},
  offersCapabilities: true,
};

export interface Monitor {
  id: string;
  tenantId: string;
  input: MonitorInput;
  settings: MonitorSettings;
  progress: Progress;
  grant: Grant | null;
}

/** The last check in short, stored unencrypted in the `brief` column so that it can be read for thousands of monitors. */
export interface CheckSummary extends Pick<CheckResult, 'checkedAt' | 'status' | 'latencyMs' | 'toolCount'> {
  code: string | null;
  certificateExpiresAt: string | null;
  calls?: Omit<CallResult, 'message'>[];
  /** It failed during maintenance, where no incident says so. An index looks for this key. */
  silentFailure?: true;
}

export function openGrant(
  service: Service,
  id: string,
  sealed: string | null,
  { url, oauth }: MonitorSettings,
): Grant | null {
  return effectiveGrant(sealed === null ? null : JSON.parse(service.secrets.open(id, sealed)), url, oauth);
}

/** Progress that an earlier release stored lacks the newer kinds of incident. */
function parseProgress(json: string): Progress {
  const progress: Progress = JSON.parse(json);
  progress.health.tracks.slow ??= null;
  progress.health.tracks.unstable ??= null;
  return progress;
}

export function toMonitor(
  service: Service,
  row: Pick<MonitorRow, 'id' | 'tenant_id' | 'input' | 'progress'> & { oauth_grant?: string | null },
): Monitor {
  const input: MonitorInput = JSON.parse(service.secrets.open(row.id, row.input));
  const settings = resolveSettings(input);
  return {
    id: row.id,
    tenantId: row.tenant_id,
    input,
    settings,
    progress: parseProgress(row.progress),
    grant: openGrant(service, row.id, row.oauth_grant ?? null, settings),
  };
}

export async function loadMonitor(
  service: Service,
  tenant: Tenant,
  id: string,
): Promise<{ row: MonitorRow; monitor: Monitor }> {
  const row = await findMonitor(service.db, tenant.id, id);
  if (!row) throw notFound('monitor');
  return { row, monitor: toMonitor(service, row) };
}

export function rankOf({ progress, settings }: Monitor): number {
  return MONITOR_STATES.indexOf(stateOf(progress.health, settings));
}

/** The drift of the latest snapshot, or that of the open incident while the server's replicas give different snapshots. */
export function currentDrift({ health, lists: { latest, drifted } }: Progress): Drifted | null {
  if (!drifted) return null;
  const ofIncident = health.tracks.drift?.incident?.cause.key.includes(drifted.cause.key);
  return ofIncident || hasDrift(drifted, latest?.hash) ? drifted : null;
}

export function historyOf({ id, tenantId }: Monitor): History {
  return { id, account: tenantId, keepDays: null };
}

/** The subject under which a monitor's current drift is pinned. The pins under the monitor's own id are all snapshots. */
export function driftSubject(monitorId: string): string {
  return `${monitorId}/drift`;
}
