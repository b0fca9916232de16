import type { Schema } from '../schema.ts';

export const alertsChanges: Schema = () => [
  "alter table channels add column match_labels text not null default '[]'",
  // A channel that took every kind of alert also takes the new kinds.
  `update channels set kinds = '["outage","drift","blind","slow","unstable","certificate"]'
    where kinds like '%"outage"%' and kinds like '%"drift"%' and kinds like '%"blind"%' and kinds like '%"certificate"%'`,
  'alter table deliveries add column kind text',
  'alter table deliveries add column resolves integer not null default 0',
  'alter table deliveries add column failed integer not null default 0',
  'alter table deliveries add column group_until bigint',
  'update deliveries set kind = (select kind from incidents where incidents.id = deliveries.incident_id)',
  `update deliveries set resolves = 1 where event like '{"type":"incident.resolved"%'`,
  'update deliveries set failed = 1 where due_at is null and error is not null',
  'create index deliveries_by_subject on deliveries (channel_id, subject_id, kind, seq)',
  // With `failed` among its columns, SQLite prefers it to the index of everything that is due.
  'create index deliveries_to_resend on deliveries (channel_id, failed, due_at) where failed = 1 and due_at is not null',
];
