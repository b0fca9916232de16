create table if not exists schema_versions (version integer primary key);

create table if not exists fence (held integer constraint fence_held check (held = 1));

insert into schema_versions (version) values (1) on conflict do nothing;

create table tenants (
    id text primary key,
    name text not null unique,
    plan text not null,
    private_network integer not null,
    created_at bigint not null
  );

create table api_keys (
    id text primary key,
    tenant_id text not null references tenants (id),
    hash text not null unique,
    label text,
    created_at bigint not null
  );

create index api_keys_by_tenant on api_keys (tenant_id);

create table usage (
    day integer not null,
    caller text not null,
    checks integer not null,
    primary key (day, caller)
  ) without rowid;

create table settings (name text primary key, value text not null);

create table spans (
    subject text not null,
    started_at bigint not null,
    ends_at bigint not null,
    status text not null,
    code text,
    checks integer not null,
    expires_at bigint not null,
    primary key (subject, started_at)
  ) without rowid;

create index spans_by_expiry on spans (expires_at);

create table documents (
    hash text not null,
    part integer not null,
    touched_at bigint not null,
    body text not null,
    primary key (hash, part)
  );

create table snapshots (
    subject text not null,
    observed_at bigint not null,
    tools_hash text not null,
    previous_hash text,
    drift_hash text,
    account text not null,
    bytes integer not null,
    expires_at bigint,
    primary key (subject, observed_at)
  ) without rowid;

create index snapshots_by_tools on snapshots (tools_hash);

create index snapshots_by_previous on snapshots (previous_hash);

create index snapshots_by_drift on snapshots (drift_hash);

create index snapshots_by_account on snapshots (account, observed_at, bytes);

create index snapshots_by_expiry on snapshots (expires_at);

create table pins (
    subject text not null,
    role text not null,
    tools_hash text not null,
    primary key (subject, role)
  ) without rowid;

create index pins_by_tools on pins (tools_hash);

create table monitors (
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
  );

create index monitors_by_claim on monitors (claim_at);

create index monitors_by_name on monitors (tenant_id, sort_key, id);

create unique index monitors_declared on monitors (tenant_id, name) where managed = 1;

create index monitors_by_state on monitors (tenant_id, state_rank, sort_key, id);

create table removed_monitors (
    id text primary key,
    tenant_id text not null references tenants (id),
    removed_at bigint not null,
    monitor text not null
  );

create table incidents (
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
  );

create index incidents_by_monitor on incidents (monitor_id, started_at, id);

create index incidents_by_end on incidents (ended_at);

create table incident_rounds (
    incident_id text not null,
    checked_at bigint not null,
    attempts text not null
  );

create index incident_rounds_by_incident on incident_rounds (incident_id, checked_at);

create table latencies (
    monitor_id text not null,
    period text not null,
    started_at bigint not null,
    checks integer not null,
    p50_ms integer not null,
    p95_ms integer not null,
    p99_ms integer not null,
    max_ms integer not null,
    primary key (monitor_id, period, started_at)
  ) without rowid;

create table endpoints (
    id text primary key,
    host text not null,
    version integer not null,
    checked_at bigint not null,
    state text not null
  );

create index endpoints_by_age on endpoints (checked_at);

create table channels (
    id text primary key,
    tenant_id text not null references tenants (id),
    monitor_id text not null,
    name text not null,
    type text not null,
    kinds text not null,
    host text not null,
    address text not null,
    managed integer not null,
    status text not null,
    created_at bigint not null,
    lease_token text,
    busy_until bigint not null default 0,
    last_attempt_at bigint,
    last_error text,
    unique (tenant_id, monitor_id, name)
  );

create table deliveries (
    seq integer primary key autoincrement,
    channel_id text not null,
    subject_id text not null,
    incident_id text,
    event_id text not null,
    event text not null,
    created_at bigint not null,
    due_at bigint,
    attempts integer not null default 0,
    last_attempt_at bigint,
    error text
  );

create index deliveries_log on deliveries (channel_id, seq);

create index deliveries_by_incident on deliveries (incident_id);

create index deliveries_due on deliveries (channel_id, due_at, seq) where due_at is not null;

create index deliveries_in_line on deliveries (channel_id, subject_id, seq) where due_at is not null;

create table sessions (hash text primary key, key_id text not null, expires_at bigint not null);

create index sessions_by_key on sessions (key_id, expires_at);

create table sign_in_links (hash text primary key, expires_at bigint not null);

create table status_pages (
    id text primary key,
    tenant_id text not null references tenants (id),
    slug text not null unique,
    title text not null,
    description text not null,
    managed integer not null,
    created_at bigint not null,
    monitor_ids text not null
  );

create index status_pages_by_tenant on status_pages (tenant_id, slug);

create table listings (
    name text not null,
    endpoint_id text not null,
    version text not null,
    title text not null,
    description text not null,
    website text,
    deprecated integer not null,
    words text not null,
    stale integer not null,
    primary key (name, endpoint_id)
  );

create index listings_by_endpoint on listings (endpoint_id);

create table directory (
    id text primary key,
    host text not null,
    status text not null,
    due_at bigint,
    refused integer not null default 0,
    delisted_at bigint,
    auth text,
    transport text,
    protocol_version text,
    tool_count integer,
    checked_at bigint,
    changed_at bigint,
    name text not null,
    words text not null,
    tool_words text not null default '',
    shown_url text not null,
    url text not null
  );

create index directory_due on directory (host, due_at) where delisted_at is null;

create index directory_by_name on directory (name, id);

create table visits (endpoint_id text primary key, state text not null, report text not null);

create table host_leases (host text primary key, token text not null, expires_at bigint not null) without rowid;

create table optouts (host text primary key, created_at bigint not null) without rowid;

create table watches (
    id text primary key,
    tenant_id text not null references tenants (id),
    endpoint_id text not null,
    created_at bigint not null,
    settings text not null,
    unique (tenant_id, endpoint_id)
  );

create index watches_by_endpoint on watches (endpoint_id);
