import { type Health, MONITOR_STATES, NEW_HEALTH, stateOf } from '../../health/health.ts';
import type { LatencyTally } from '../../health/latency.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { type MonitorSettings, resolveSettings } from '../../health/resolve-settings.ts';
import type { Cause } from '../../health/verdict.ts';
import { type Grant, grantInForce } from '../../oauth/grant.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { CheckResult } from '../../probe/result.ts';
import { findMonitor, type MonitorRow } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound } from '../errors.ts';
import type { History, SnapshotHead, SpanHead } from '../history/record.ts';
import type { KnownServer } from './known-server.ts';

/** A list that differs from the baseline within scope. `driftHash` names the document that says how. */
interface Drifted {
  toolsHash: string;
  driftHash: string;
  cause: Cause;
}

/** What a monitor knows of its tools, so that only a list that is new to it has to be read and compared. */
export interface Lists {
  latest: SnapshotHead | null;
  baselineHash: string | null;
  /** The last list that differed from the baseline outside the scope alone. */
  harmlessHash: string | null;
  drifted: Drifted | null;
  /** The starts of the hashes of lists that the history left out, which the owner may still have looked at. */
  passedOver: string[];
}

/** What one check hands to the next. */
export interface Progress {
  health: Health;
  lists: Lists;
  span: SpanHead | null;
  latency: LatencyTally | null;
  thoroughAt: number | null;
  server: KnownServer | null;
  /** By location. */
  memory: Record<string, ProbeMemory | null>;
}

export const NEW_PROGRESS: Progress = {
  health: NEW_HEALTH,
  lists: { latest: null, baselineHash: null, harmlessHash: null, drifted: null, passedOver: [] },
  span: null,
  latency: null,
  thoroughAt: null,
  server: null,
  memory: {},
};

export interface Monitor {
  id: string;
  tenantId: string;
  input: MonitorInput;
  settings: MonitorSettings;
  progress: Progress;
  grant: Grant | null;
}

/** The figures of the last check that can be read for thousands of monitors at once. */
export interface Brief extends Pick<CheckResult, 'checkedAt' | 'status' | 'latencyMs' | 'toolCount'> {
  code: string | null;
  certificateExpiresAt: string | null;
}

export function openGrant(
  service: Service,
  id: string,
  sealed: string | null,
  { url, oauth }: MonitorSettings,
): Grant | null {
  return grantInForce(sealed === null ? null : JSON.parse(service.secrets.open(id, sealed)), url, oauth);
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
    progress: JSON.parse(row.progress),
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

/** The drift that stands: that of the latest list, or of the open incident while replicas alternate. */
export function standingDrift({ health, lists: { latest, drifted } }: Progress): Drifted | null {
  if (!drifted) return null;
  const ofIncident = health.tracks.drift?.incident?.cause.key.includes(drifted.cause.key);
  return ofIncident || latest?.hash === drifted.toolsHash ? drifted : null;
}

export function historyOf({ id, tenantId }: Monitor): History {
  return { id, account: tenantId, keepDays: null };
}

/** The subject under which a monitor's standing drift is pinned: its own holds tool lists alone. */
export function driftSubject(monitorId: string): string {
  return `${monitorId}/drift`;
}
