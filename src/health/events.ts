import type { Drift } from '../drift/model/drift.ts';
import type { Auth, CallResult } from '../probe/result.ts';
import type { ErrorCode, Status } from '../probe/vocabulary.ts';
import type { Labels } from './labels.ts';

export const INCIDENT_KINDS = ['outage', 'drift', 'blind', 'slow', 'unstable'] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** Why an incident ended. Only `recovered` says that the server is as it was. */
export const RESOLUTIONS = ['recovered', 'accepted', 'reconfigured', 'paused', 'deleted'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** The entries in an incident's record: its alerts, and what its owner did. */
export const NOTE_TYPES = ['opened', 'updated', 'accepted', 'reconfigured', 'silenced'] as const;

export interface IncidentNote {
  type: (typeof NOTE_TYPES)[number];
  message: string;
}

/** A monitor or a watch as alerts may show it. URLs carry tokens, so there is no path here. */
export interface AlertSource {
  id: string;
  name: string;
  host: string;
  /** A watch has none. */
  labels?: Labels;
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
  /** From the baseline, within the monitor's scope. Null unless the snapshot changed. Holds remote text and may be large. */
  drift: Drift | null;
  /** Of the tools in the snapshot that `drift` leads to. */
  toolsHash: string | null;
  /** Of the snapshot that `drift` leads to: what `accept` takes. */
  snapshotHash?: string;
  /** The `drift_ignore` entries for the fields that change at every check. */
  suggestedIgnore?: string[];
  /** The outcome of each call in the check that caused this event. Messages hold remote text. */
  calls?: CallResult[];
  /** The server's own words about the failure. */
  detail?: string;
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
  'watch.stopped': { watch: AlertSource; reason: 'delisted' | 'opted_out' };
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
