import { isoTime } from '../../base/time.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { CertificateData, MonitorEvent } from '../../health/events.ts';
import { type IncidentChange, summarizeIncident } from '../../health/health.ts';
import type { Statement } from '../../store/database.ts';
import { readDocument } from '../../store/documents.ts';
import { insertRound, saveIncident } from '../../store/incidents.ts';
import { setPin } from '../../store/snapshots.ts';
import { confirmDowntime } from '../../store/spans.ts';
import { outboxStatements } from '../alerts/enqueue.ts';
import type { Service } from '../context.ts';
import { authorizationPageUrl } from '../oauth/schemas.ts';
import { currentDrift, type Monitor } from './monitor.ts';

export interface IncidentUpdate {
  changes: readonly IncidentChange[];
  certificate?: CertificateData['certificate'] | null;
  /** The current drift, if this same batch stores it and so it cannot be read from the database yet. */
  freshDrift?: Drift | null;
}

/** The statements that store what happened to a monitor's incidents and queue its alerts, for the batch that saves it. */
export async function announce(service: Service, monitor: Monitor, update: IncidentUpdate): Promise<Statement[]> {
  const { db } = service;
  const { id, settings } = monitor;
  const subject = { id, name: settings.name, host: new URL(settings.url).host };
  const timestamp = isoTime(service.now());
  const statements: Statement[] = [];
  const events: MonitorEvent[] = [];

  for (const { kind, incident, endedAt, resolution, evidence, event: eventType } of update.changes) {
    const summary = { ...summarizeIncident(kind, incident, settings), endedAt: isoTime(endedAt), resolution };
    const drifted = kind === 'drift' && endedAt === null ? currentDrift(monitor.progress) : null;
    statements.push(
      saveIncident(db, {
        id: incident.id,
        monitor_id: id,
        kind,
        status: summary.status,
        code: summary.code,
        message: summary.message,
        started_at: incident.startedAt,
        confirmed_at: incident.confirmedAt,
        ended_at: endedAt,
        resolution,
        drift_hash: drifted?.driftHash ?? null,
      }),
      ...evidence.map(({ at, attempts }) =>
        insertRound(db, { incident_id: incident.id, checked_at: at, attempts: JSON.stringify(attempts) }),
      ),
    );
    if (drifted) statements.push(setPin(db, { subject: incident.id, role: 'drift', tools_hash: drifted.driftHash }));
    if (kind === 'outage' && eventType === 'opened') statements.push(confirmDowntime(db, id, incident.startedAt));
    if (!eventType) continue;
    const drift = drifted && (update.freshDrift ?? (await readDocument<Drift>(db, drifted.driftHash)));
    const data = { monitor: subject, incident: summary, drift, toolsHash: drifted?.toolsHash ?? null };
    const needsAuthorization = monitor.grant !== null && summary.code === 'credential_expired' && endedAt === null;
    events.push({
      type: `incident.${eventType}`,
      timestamp,
      data: needsAuthorization ? { ...data, signInUrl: authorizationPageUrl(service, id) } : data,
    });
  }
  if (update.certificate) {
    events.push({
      type: 'certificate.expiring',
      timestamp,
      data: { monitor: subject, certificate: update.certificate },
    });
  }
  return [
    ...statements,
    ...outboxStatements(service, { tenantId: monitor.tenantId, channels: settings.channels }, events),
  ];
}
