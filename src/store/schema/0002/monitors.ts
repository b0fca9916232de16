import type { Schema } from '../schema.ts';

export const monitorsChanges: Schema = ({ clustered }) => [
  `create table monitor_labels (
    monitor_id text not null,
    name text not null,
    value text not null,
    tenant_id text not null,
    primary key (monitor_id, name)
  ) ${clustered}`,
  'create index monitor_labels_by_value on monitor_labels (tenant_id, name, value)',
  `create index monitors_failing_silently on monitors (tenant_id, due_at) where brief like '%"silentFailure"%'`,
  'alter table monitors add column url_hash text',
  'create index monitors_by_url on monitors (tenant_id, url_hash)',
  'create index monitors_by_exact_name on monitors (tenant_id, name, id)',
  `create table failed_checks (
    monitor_id text not null,
    checked_at bigint not null,
    failure text not null,
    primary key (monitor_id, checked_at)
  ) ${clustered}`,
  'alter table incidents add column tenant_id text',
  `update incidents set tenant_id = coalesce(
    (select tenant_id from monitors where monitors.id = incidents.monitor_id),
    (select tenant_id from removed_monitors where removed_monitors.id = incidents.monitor_id)
  )`,
  // With `monitor_id` in them, a filter by label or status page reads only the rows that pass it.
  'create index incidents_by_tenant on incidents (tenant_id, started_at, id, monitor_id)',
  'create index incidents_by_kind on incidents (tenant_id, kind, started_at, id, monitor_id)',
  'create index incidents_open on incidents (tenant_id, started_at, id, monitor_id) where ended_at is null',
  `create table incident_notes (
    incident_id text not null,
    noted_at bigint not null,
    type text not null,
    message text not null,
    drift_hash text
  )`,
  'create index incident_notes_by_incident on incident_notes (incident_id, noted_at)',
  `insert into incident_notes (incident_id, noted_at, type, message, drift_hash)
    select id, confirmed_at, 'opened', message, drift_hash from incidents`,
];
