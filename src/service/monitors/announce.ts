import { isoTime } from '../../base/time.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { ownerDetailsOf } from '../../health/attempts.ts';
import {
  type AlertSource,
  type CertificateData,
  INCIDENT_KINDS,
  type IncidentEvent,
  type IncidentNote,
  type MonitorEvent,
} from '../../health/events.ts';
import { type IncidentChange, summarizeIncident } from '../../health/health.ts';
import { MAX_INCIDENT_ROUNDS } from '../../health/incident-state.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import {
  insertNote,
  insertRound,
  lockIncident,
  saveIncident,
  selectOpenIncidents,
  updateIncident,
} from '../../store/incidents.ts';
import { selectMonitorsById } from '../../store/monitors.ts';
import { setPin } from '../../store/snapshots.ts';
import { outboxStatements } from '../alerts/enqueue.ts';
import type { Service, Tenant } from '../context.ts';
import { recordDowntime } from '../history/record.ts';
import { readDrift } from '../history/snapshots.ts';
import { authorizationPageUrl } from '../oauth/schemas.ts';
import { currentDrift, type Monitor, toMonitor } from './monitor.ts';

const MONITORS_PER_BATCH = 25;

export interface IncidentUpdate {
  changes: readonly IncidentChange[];
  certificate?: CertificateData['certificate'] | null;
  /** The current drift, if this same batch stores it and so it cannot be read from the database yet. */
  freshDrift?: Drift | null;
  /** The check that caused the changes, if one did. */
  result?: CheckResult | null;
}

function sourceOf({ id, settings: { name, url, labels } }: Monitor): AlertSource {
  return { id, name, host: new URL(url).host, labels };
}

/** An incident is a record. Only a further alert changes what it says of its cause, and the earlier ones stay as notes. */
function recordChange(service: Service, monitor: Monitor, change: IncidentChange): Statement[] {
  const { db, now } = service;
  const { kind, incident, endedAt, resolution, evidence, event, note } = change;
  const { id, status, code, message } = summarizeIncident(kind, incident, monitor.settings);
  const state = { status, ended_at: endedAt, resolution };
  const addNote = (added: IncidentNote, drift_hash: string | null = null): Statement =>
    insertNote(db, { ...added, incident_id: id, noted_at: now(), drift_hash });
  const statements: Statement[] = evidence.map(({ at, attempts }) =>
    insertRound(db, { incident_id: id, checked_at: at, attempts: JSON.stringify(attempts) }),
  );
  if (note) statements.push(addNote(note));
  if (note || event === 'resolved') statements.push(updateIncident(db, id, state));
  if (event !== 'opened' && event !== 'updated') return statements;

  const isNew = event === 'opened';
  const drift_hash = kind === 'drift' ? (currentDrift(monitor.progress)?.driftHash ?? null) : null;
  const times = { started_at: incident.startedAt, confirmed_at: incident.confirmedAt };
  statements.push(
    saveIncident(db, { id, monitor_id: monitor.id, kind, code, message, drift_hash, ...times, ...state }),
  );
  if (incident.rounds < MAX_INCIDENT_ROUNDS)
    statements.push(addNote({ type: event, message }, isNew ? drift_hash : null));
  if (drift_hash)
    statements.push(
      setPin(db, {
        subject: id,
        role: isNew ? 'drift' : 'later drift',
        tools_hash: drift_hash,
        account: monitor.tenantId,
      }),
    );
  if (isNew && (kind === 'outage' || kind === 'unstable'))
    statements.push(...recordDowntime(service, monitor.id, incident.startedAt));
  return statements;
}

async function eventDataOf(
  service: Service,
  monitor: Monitor,
  { kind, incident, endedAt, resolution }: Pick<IncidentChange, 'kind' | 'incident' | 'endedAt' | 'resolution'>,
  { freshDrift, result }: Omit<IncidentUpdate, 'changes'> = {},
): Promise<IncidentEvent['data']> {
  const summary = { ...summarizeIncident(kind, incident, monitor.settings), endedAt: isoTime(endedAt), resolution };
  const isOpen = endedAt === null;
  const drifted = kind === 'drift' && isOpen ? currentDrift(monitor.progress) : null;
  const needsAuthorization =
    (monitor.grant !== null && summary.code === 'credential_expired') ||
    (kind === 'blind' && summary.code === 'auth_required');
  return {
    monitor: sourceOf(monitor),
    incident: summary,
    drift: drifted && (freshDrift ?? (await readDrift(service, drifted.driftHash))),
    toolsHash: drifted && (drifted.listHash ?? drifted.toolsHash),
    ...(drifted && { snapshotHash: drifted.toolsHash, suggestedIgnore: drifted.changing }),
    ...(result && (kind === 'outage' || kind === 'slow') && ownerDetailsOf(result)),
    ...(needsAuthorization && isOpen && { signInUrl: authorizationPageUrl(service, monitor.id) }),
  };
}

/** The statements that store what happened to a monitor's incidents and queue its alerts, for the batch that saves it. */
export async function announce(service: Service, monitor: Monitor, update: IncidentUpdate): Promise<Statement[]> {
  const { changes, certificate } = update;
  const timestamp = isoTime(service.now());
  const events: MonitorEvent[] = [];
  for (const change of changes) {
    if (!change.event) continue;
    const data = await eventDataOf(service, monitor, change, update);
    events.push({ type: `incident.${change.event}`, timestamp, data });
  }
  if (certificate) {
    events.push({ type: 'certificate.expiring', timestamp, data: { monitor: sourceOf(monitor), certificate } });
  }
  const { channels, labels, confirm_for, timeout } = monitor.settings;
  const audience = { tenantId: monitor.tenantId, channels, labels, confirmWithinMs: confirm_for * 1000 + 2 * timeout };
  return [
    ...changes.flatMap((change) => recordChange(service, monitor, change)),
    ...outboxStatements(service, audience, events),
  ];
}

/** The statements that queue a monitor's open incidents for those of its channels that have not heard of them. */
export async function announceToNewChannels(service: Service, monitor: Monitor): Promise<Statement[]> {
  const { channels, labels } = monitor.settings;
  const audience = { tenantId: monitor.tenantId, channels, labels, newcomersOnly: true };
  const statements: Statement[] = [];
  for (const kind of INCIDENT_KINDS) {
    const incident = monitor.progress.health.tracks[kind]?.incident;
    if (!incident) continue;
    const data = await eventDataOf(service, monitor, { kind, incident, endedAt: null, resolution: null });
    const event = { type: 'incident.opened', timestamp: isoTime(service.now()), data } as const;
    statements.push(lockIncident(service.db, incident.id), ...outboxStatements(service, audience, [event]));
  }
  return statements;
}

/** Call it after a channel is added or changed. Otherwise the first that it heard of an open incident would be its end. */
export async function announceOpenIncidents(service: Service, tenant: Tenant): Promise<void> {
  const { db } = service;
  const ids = [...new Set((await selectOpenIncidents(db, tenant.id)).map(({ monitor_id }) => monitor_id))];
  while (ids.length > 0) {
    const rows = await selectMonitorsById(db, tenant.id, ids.splice(0, MONITORS_PER_BATCH));
    const plans = await Promise.all(rows.map((row) => announceToNewChannels(service, toMonitor(service, row))));
    await db.batch(plans.flat());
  }
}
