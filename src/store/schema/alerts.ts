import type { Generated } from 'kysely';
import type { ChannelTypeName } from '../../alerts/channel-types.ts';
import type { Schema } from './schema.ts';

/** `disabled`: its receiver wants no more alerts. `retired`: it was removed, and stays only to send its queue. */
export type ChannelStatus = 'active' | 'unconfirmed' | 'disabled' | 'retired';

export interface AlertTables {
  channels: {
    id: string;
    tenant_id: string;
    /** The monitor whose `webhook_url` this is; empty for a channel of the whole tenant. */
    monitor_id: string;
    name: string;
    type: ChannelTypeName;
    /** A JSON list. */
    kinds: string;
    /** A JSON list of `key:value`: the labels by which it picks monitors. */
    match_labels: string;
    host: string;
    /** Sealed JSON. */
    address: string;
    /** 1 if the config file declares it. */
    managed: number;
    status: ChannelStatus;
    created_at: number;
    lease_token: Generated<string | null>;
    /** The end of the lease, or of the pause that the receiver needs. */
    busy_until: Generated<number>;
    last_attempt_at: Generated<number | null>;
    last_error: Generated<string | null>;
  };
  /** The outbox, and afterwards the delivery log: a row for each event and channel. */
  deliveries: {
    seq: Generated<number>;
    channel_id: string;
    subject_id: string;
    incident_id: string | null;
    event_id: string;
    /** JSON. */
    event: string;
    created_at: number;
    /** The kind of state that it reports. Null for an event that no later one can replace, such as a change. */
    kind: Generated<string | null>;
    /** 1 if it ends an incident. */
    resolves: Generated<number>;
    /** The latest time until which it may wait for other alerts to share its message. */
    group_until: Generated<number | null>;
    /** 1 if it was refused or ran out of time. It then delays no other alert, but is resent at `due_at`. */
    failed: Generated<number>;
    /** Null once it is over: delivered if `error` is null, and failed otherwise. */
    due_at: number | null;
    attempts: Generated<number>;
    last_attempt_at: Generated<number | null>;
    error: Generated<string | null>;
  };
}

export const alertSchema: Schema = ({ serialKey }) => [
  `create table channels (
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
  )`,
  `create table deliveries (
    seq ${serialKey},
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
  )`,
  'create index deliveries_log on deliveries (channel_id, seq)',
  'create index deliveries_by_incident on deliveries (incident_id)',
  'create index deliveries_due on deliveries (channel_id, due_at, seq) where due_at is not null',
  'create index deliveries_in_line on deliveries (channel_id, subject_id, seq) where due_at is not null',
];
