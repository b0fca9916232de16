import type { Drift } from '../drift/model/drift.ts';
import type { Auth } from '../probe/result.ts';
import type { ErrorCode, Status } from '../probe/vocabulary.ts';

export const INCIDENT_KINDS = ['outage', 'drift', 'blind', 'slow', 'unstable'] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** Why an incident ended. Only `recovered` says that the server is as it was. */
export const RESOLUTIONS = ['recovered', 'accepted', 'reconfigured', 'paused', 'deleted'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** A monitor or a watch as alerts may show it. URLs carry tokens, so there is no path here. */
export interface AlertSource {
  id: string;
  name: string;
  host: string;
}

export interface IncidentSummary {
  /** The same in every event of one incident. */
  id: string;
  kind: IncidentKind;
  /** The state that this incident puts its monitor in. */
  status: 'down' | 'degraded';
  code: ErrorCode;
  /** Our own words, though they may quote the names of tools. Holds no path. */
  message: string;
  /** The first check that showed it. Times are ISO 8601. */
  startedAt: string;
  confirmedAt: string;
  endedAt: string | null;
  resolution: Resolution | null;
}

interface IncidentData {
  monitor: AlertSource;
  incident: IncidentSummary;
  /** From the baseline, within the monitor's scope. Null unless tools changed. Holds remote text and may be large. */
  drift: Drift | null;
  /** The list that `drift` leads to: what `accept` takes. */
  toolsHash: string | null;
  /** Where the owner authorizes again, while an OAuth credential is refused. */
  signInUrl?: string;
}

export interface CertificateData {
  monitor: AlertSource;
  /** `issuer` is remote text. */
  certificate: { issuer: string; expiresAt: string; daysLeft: number };
}

export interface EventData {
  'incident.opened': IncidentData;
  'incident.updated': IncidentData;
  'incident.resolved': IncidentData;
  'certificate.expiring': CertificateData;
  'tools.changed': { watch: AlertSource; drift: Drift; toolsHash: string };
  'auth.changed': { watch: AlertSource; from: Auth | null; to: Auth | null };
  'status.changed': { watch: AlertSource; from: Status; to: Status; code: ErrorCode | null };
}

type EventType = keyof EventData;

/** Also the body of a webhook. `timestamp` is ISO 8601. */
export type AlertEvent<Type extends EventType = EventType> = {
  [T in Type]: { type: T; timestamp: string; data: EventData[T] };
}[Type];

export type IncidentEvent = AlertEvent<'incident.opened' | 'incident.updated' | 'incident.resolved'>;
export type MonitorEvent = IncidentEvent | AlertEvent<'certificate.expiring'>;
export type WatchEvent = AlertEvent<'tools.changed' | 'auth.changed' | 'status.changed'>;

export function sourceOf(event: AlertEvent): AlertSource {
  return 'monitor' in event.data ? event.data.monitor : event.data.watch;
}
