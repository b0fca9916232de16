insert into schema_versions (version) values (2) on conflict do nothing;

create table daily_totals (
    subject text not null,
    day bigint not null,
    counted_until bigint not null,
    covered_ms integer not null,
    down_ms integer not null,
    degraded_ms integer not null,
    maintenance_ms integer not null,
    checks integer not null,
    passed_checks integer not null,
    failed_checks integer not null,
    expires_at bigint not null,
    primary key (subject, day)
  ) without rowid;

with recursive ranges(subject, since, until) as (
    select subject, (max(started_at) / 86400000 - 45) * 86400000, max(started_at)
    from spans where status in ('up', 'auth_required', 'degraded', 'down') group by subject
  ),
  closed as (
    select spans.*, ranges.since, ranges.until,
      coalesce(lead(started_at) over (partition by spans.subject order by started_at), ranges.until) as next_at
    from ranges cross join spans
    where spans.subject = ranges.subject and started_at < ranges.until and started_at >= coalesce(
      (select max(started_at) from spans earlier where earlier.subject = ranges.subject and earlier.started_at <= since), 0
    )
  ),
  clipped as (
    select subject, until, status, expires_at, case when ends_at < next_at then ends_at else next_at end as ends_at,
      case when started_at < since then since else started_at end as since,
      case when started_at < since then 0 else checks end as checks
    from closed
  ),
  pieces(subject, day, since, ends_at, until, status, checks, expires_at) as (
    select subject, since - since % 86400000, since, ends_at, until, status, checks, expires_at
    from clipped where since < ends_at
    union all
    select subject, day + 86400000, day + 86400000, ends_at, until, status, 0, expires_at
    from pieces where day + 86400000 < ends_at
  )
  insert into daily_totals (subject, day, counted_until, expires_at, covered_ms, down_ms, degraded_ms, maintenance_ms, checks, passed_checks, failed_checks)
  select subject, day, max(case when until < day + 86400000 then until else day + 86400000 end), max(expires_at) + 86400000,
    sum(case when status in ('up', 'auth_required', 'degraded', 'unconfirmed', 'down') then case when ends_at < day + 86400000 then ends_at else day + 86400000 end - since else 0 end),
    sum(case when status in ('down') then case when ends_at < day + 86400000 then ends_at else day + 86400000 end - since else 0 end),
    sum(case when status in ('degraded') then case when ends_at < day + 86400000 then ends_at else day + 86400000 end - since else 0 end),
    sum(case when status in ('maintenance') then case when ends_at < day + 86400000 then ends_at else day + 86400000 end - since else 0 end),
    sum(checks),
    sum(case when status in ('up', 'auth_required', 'degraded') then checks else 0 end),
    sum(case when status in ('unconfirmed', 'down') then checks else 0 end)
  from pieces where true group by subject, day
  on conflict (subject, day) do update set counted_until = excluded.counted_until,
    covered_ms = daily_totals.covered_ms + excluded.covered_ms,
    down_ms = daily_totals.down_ms + excluded.down_ms,
    degraded_ms = daily_totals.degraded_ms + excluded.degraded_ms,
    maintenance_ms = daily_totals.maintenance_ms + excluded.maintenance_ms,
    checks = daily_totals.checks + excluded.checks,
    passed_checks = daily_totals.passed_checks + excluded.passed_checks,
    failed_checks = daily_totals.failed_checks + excluded.failed_checks;

create index daily_totals_by_expiry on daily_totals (expires_at);

alter table snapshots add column list_hash text;

alter table snapshots add column previous_list_hash text;

alter table pins add column list_hash text;

alter table pins add column account text;

alter table pins add column bytes integer;

update pins set
    bytes = (select sum(octet_length(body)) from documents where hash = pins.tools_hash),
    account = coalesce(
      (select tenant_id from monitors where id = replace(pins.subject, '/drift', '')),
      (select tenant_id from monitors where id = (select monitor_id from incidents where id = pins.subject)),
      (select account from snapshots where subject = pins.subject order by observed_at desc limit 1),
      (select 'directory' from directory where id = pins.subject),
      (select 'anonymous' from endpoints where id = pins.subject)
    );

create index pins_by_account on pins (account, bytes);

create table former_names (
    monitor_id text not null,
    name text not null,
    renamed_at bigint not null,
    primary key (monitor_id, name)
  ) without rowid;

create index former_names_by_name on former_names (name);

alter table listings add column published_at bigint;

update listings set words = substr(words, 11) where words like 'io.github.%';

update directory set words = replace(words, 'io.github.', '');

drop index directory_by_name;

create index directory_by_name on directory (name, id, status, auth, transport);

alter table watches add column stopped_at bigint;

create table monitor_labels (
    monitor_id text not null,
    name text not null,
    value text not null,
    tenant_id text not null,
    primary key (monitor_id, name)
  ) without rowid;

create index monitor_labels_by_value on monitor_labels (tenant_id, name, value);

create index monitors_failing_silently on monitors (tenant_id, due_at) where brief like '%"silentFailure"%';

alter table monitors add column url_hash text;

create index monitors_by_url on monitors (tenant_id, url_hash);

create index monitors_by_exact_name on monitors (tenant_id, name, id);

create table failed_checks (
    monitor_id text not null,
    checked_at bigint not null,
    failure text not null,
    primary key (monitor_id, checked_at)
  ) without rowid;

alter table incidents add column tenant_id text;

update incidents set tenant_id = coalesce(
    (select tenant_id from monitors where monitors.id = incidents.monitor_id),
    (select tenant_id from removed_monitors where removed_monitors.id = incidents.monitor_id)
  );

create index incidents_by_tenant on incidents (tenant_id, started_at, id, monitor_id);

create index incidents_by_kind on incidents (tenant_id, kind, started_at, id, monitor_id);

create index incidents_open on incidents (tenant_id, started_at, id, monitor_id) where ended_at is null;

create table incident_notes (
    incident_id text not null,
    noted_at bigint not null,
    type text not null,
    message text not null,
    drift_hash text
  );

create index incident_notes_by_incident on incident_notes (incident_id, noted_at);

insert into incident_notes (incident_id, noted_at, type, message, drift_hash)
    select id, confirmed_at, 'opened', message, drift_hash from incidents;

alter table monitors add column confirming integer not null default 0;

alter table monitors add column overdue_at bigint not null default 0;

alter table monitors add column delay_cause text;

create index monitors_confirming on monitors (claim_at) where confirming = 1;

create index monitors_by_overdue on monitors (overdue_at) where due_at is not null;

create table running_clock (
    id integer primary key,
    running_ms bigint not null,
    ticked_at bigint not null,
    max_gap_ms bigint not null
  );

insert into running_clock (id, running_ms, ticked_at, max_gap_ms) values (1, 0, 0, 0);

create table committed_batches (
    written_at bigint not null,
    id text not null,
    primary key (written_at, id)
  ) without rowid;

alter table channels add column match_labels text not null default '[]';

update channels set kinds = '["outage","drift","blind","slow","unstable","certificate"]'
    where kinds like '%"outage"%' and kinds like '%"drift"%' and kinds like '%"blind"%' and kinds like '%"certificate"%';

alter table deliveries add column kind text;

alter table deliveries add column resolves integer not null default 0;

alter table deliveries add column failed integer not null default 0;

alter table deliveries add column group_until bigint;

update deliveries set kind = (select kind from incidents where incidents.id = deliveries.incident_id);

update deliveries set resolves = 1 where event like '{"type":"incident.resolved"%';

update deliveries set failed = 1 where due_at is null and error is not null;

create index deliveries_by_subject on deliveries (channel_id, subject_id, kind, seq);

create index deliveries_to_resend on deliveries (channel_id, failed, due_at) where failed = 1 and due_at is not null;

create table submissions (hash text primary key, key_id text not null, sent_at bigint not null, reply text);

create index submissions_by_key on submissions (key_id, sent_at);
