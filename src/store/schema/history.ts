import type { SpanStatus } from '../../health/uptime.ts';
import type { Schema } from './schema.ts';

export interface HistoryTables {
  /** A run of checks with one outcome, restarted each UTC day. */
  spans: {
    subject: string;
    started_at: number;
    ends_at: number;
    status: SpanStatus;
    code: string | null;
    checks: number;
    expires_at: number;
  };
  /**
   * A subject's spans added up for one UTC day, from its start until `counted_until`. The rows hold all from the
   * first one's day until the last one's `counted_until`, so the newest rows can always be deleted and added again.
   */
  daily_totals: {
    subject: string;
    day: number;
    counted_until: number;
    covered_ms: number;
    down_ms: number;
    degraded_ms: number;
    maintenance_ms: number;
    checks: number;
    passed_checks: number;
    failed_checks: number;
    expires_at: number;
  };
  /** Snapshots and drifts as JSON, stored once by hash, in parts that fit a D1 row. */
  documents: { hash: string; part: number; touched_at: number; body: string };
  /**
   * A subject's first snapshot, then each recorded change. `tools_hash` and `previous_hash` name whole snapshots, and
   * the list hashes are those of their tools, or null where the snapshot holds nothing else. `account` is whose storage
   * budget the documents count toward, and `bytes` is their size, shared or not.
   */
  snapshots: {
    subject: string;
    observed_at: number;
    tools_hash: string;
    previous_hash: string | null;
    list_hash: string | null;
    previous_list_hash: string | null;
    drift_hash: string | null;
    account: string;
    bytes: number;
    expires_at: number | null;
  };
  /** Documents that are kept whatever their age, such as the latest snapshot and a baseline. `tools_hash` names one. */
  pins: {
    subject: string;
    role: string;
    tools_hash: string;
    list_hash: string | null;
    account: string | null;
    bytes: number | null;
  };
}

export const historySchema: Schema = ({ clustered }) => [
  `create table spans (
    subject text not null,
    started_at bigint not null,
    ends_at bigint not null,
    status text not null,
    code text,
    checks integer not null,
    expires_at bigint not null,
    primary key (subject, started_at)
  ) ${clustered}`,
  'create index spans_by_expiry on spans (expires_at)',
  `create table documents (
    hash text not null,
    part integer not null,
    touched_at bigint not null,
    body text not null,
    primary key (hash, part)
  )`,
  `create table snapshots (
    subject text not null,
    observed_at bigint not null,
    tools_hash text not null,
    previous_hash text,
    drift_hash text,
    account text not null,
    bytes integer not null,
    expires_at bigint,
    primary key (subject, observed_at)
  ) ${clustered}`,
  'create index snapshots_by_tools on snapshots (tools_hash)',
  'create index snapshots_by_previous on snapshots (previous_hash)',
  'create index snapshots_by_drift on snapshots (drift_hash)',
  'create index snapshots_by_account on snapshots (account, observed_at, bytes)',
  'create index snapshots_by_expiry on snapshots (expires_at)',
  `create table pins (
    subject text not null,
    role text not null,
    tools_hash text not null,
    primary key (subject, role)
  ) ${clustered}`,
  'create index pins_by_tools on pins (tools_hash)',
];
