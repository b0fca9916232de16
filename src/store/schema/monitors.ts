import type { IncidentKind, IncidentNote, IncidentSummary, Resolution } from '../../health/events.ts';
import type { LatencyPeriod } from '../../health/latency.ts';
import type { Schema } from './schema.ts';

export interface MonitorTables {
  monitors: {
    id: string;
    tenant_id: string;
    name: string;
    host: string;
    /** Name and host in lower case, to sort and search by. */
    sort_key: string;
    /** A keyed hash of the URL, to find its monitor. Null in a row that an earlier release wrote. */
    url_hash: string | null;
    /** The index of the state in `MONITOR_STATES`. */
    state_rank: number;
    /** It comes from the config file. */
    managed: number;
    created_at: number;
    /** A fencing token: every claim and write increments it, and a write needs the value that its author read. */
    version: number;
    /** When the next check should start; null while paused. */
    due_at: number | null;
    /** When it may be claimed: `due_at`, or the end of the running lease. */
    claim_at: number | null;
    lease_ms: number;
    /** The time by the clock that set `claim_at`, to notice a clock that was set back. */
    written_at: number;
    /** JSON: a summary of the last check, for metrics. */
    brief: string | null;
    /** Sealed JSON: the settings as their owner wrote them. */
    input: string;
    /** JSON: what one check hands to the next. */
    progress: string;
    /** Sealed JSON, because messages quote URLs. */
    last_check: string | null;
    /** Sealed JSON: the OAuth client, its pinned issuer and its tokens. */
    oauth_grant: string | null;
    /** Sealed JSON: an authorization that waits for its callback. */
    oauth_pending: string | null;
    /** Who is renewing the tokens. */
    oauth_lock: string | null;
    oauth_locked_until: number | null;
  };
  /** Monitors that have left the config file. `monitor` is the row as JSON, its sealed columns still sealed. */
  removed_monitors: { id: string; tenant_id: string; removed_at: number; monitor: string };
  /** A copy of the labels in `monitors.input`, to filter by. */
  monitor_labels: { monitor_id: string; name: string; value: string; tenant_id: string };
  /** A monitor's latest failed checks. `failure` is sealed JSON. */
  failed_checks: { monitor_id: string; checked_at: number; failure: string };
  /** `code`, `message` and `drift_hash` are those of the incident's latest alert. */
  incidents: {
    id: string;
    tenant_id: string | null;
    monitor_id: string;
    kind: IncidentKind;
    status: IncidentSummary['status'];
    code: IncidentSummary['code'];
    message: string;
    started_at: number;
    confirmed_at: number;
    ended_at: number | null;
    resolution: Resolution | null;
    /** The document that holds its drift, pinned under the incident's id. */
    drift_hash: string | null;
  };
  /** An incident's alerts and what its owner did. Rows are only added. Only the first has a `drift_hash`. */
  incident_notes: IncidentNote & { incident_id: string; noted_at: number; drift_hash: string | null };
  /** One check that is evidence for an incident. `attempts` is JSON. */
  incident_rounds: { incident_id: string; checked_at: number; attempts: string };
  latencies: {
    monitor_id: string;
    period: LatencyPeriod;
    started_at: number;
    checks: number;
    p50_ms: number;
    p95_ms: number;
    p99_ms: number;
    max_ms: number;
  };
}

export const monitorSchema: Schema = ({ clustered }) => [
  `create table monitors (
    id text primary key,
    tenant_id text not null references tenants (id),
    name text not null,
    host text not null,
    sort_key text not null,
    state_rank integer not null,
    managed integer not null,
    created_at bigint not null,
    version bigint not null,
    due_at bigint,
    claim_at bigint,
    lease_ms integer not null,
    written_at bigint not null,
    brief text,
    input text not null,
    progress text not null,
    last_check text,
    oauth_grant text,
    oauth_pending text,
    oauth_lock text,
    oauth_locked_until bigint
  )`,
  'create index monitors_by_claim on monitors (claim_at)',
  'create index monitors_by_name on monitors (tenant_id, sort_key, id)',
  // Two nodes that both believe they own the config file must not both create its monitors.
  'create unique index monitors_declared on monitors (tenant_id, name) where managed = 1',
  'create index monitors_by_state on monitors (tenant_id, state_rank, sort_key, id)',
  `create table removed_monitors (
    id text primary key,
    tenant_id text not null references tenants (id),
    removed_at bigint not null,
    monitor text not null
  )`,
  `create table incidents (
    id text primary key,
    monitor_id text not null,
    kind text not null,
    status text not null,
    code text not null,
    message text not null,
    started_at bigint not null,
    confirmed_at bigint not null,
    ended_at bigint,
    resolution text,
    drift_hash text
  )`,
  'create index incidents_by_monitor on incidents (monitor_id, started_at, id)',
  'create index incidents_by_end on incidents (ended_at)',
  `create table incident_rounds (
    incident_id text not null,
    checked_at bigint not null,
    attempts text not null
  )`,
  'create index incident_rounds_by_incident on incident_rounds (incident_id, checked_at)',
  `create table latencies (
    monitor_id text not null,
    period text not null,
    started_at bigint not null,
    checks integer not null,
    p50_ms integer not null,
    p95_ms integer not null,
    p99_ms integer not null,
    max_ms integer not null,
    primary key (monitor_id, period, started_at)
  ) ${clustered}`,
];
