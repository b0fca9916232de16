import type { Schema } from '../schema.ts';

export const sessionsChanges: Schema = () => [
  'create table submissions (hash text primary key, key_id text not null, sent_at bigint not null, reply text)',
  'create index submissions_by_key on submissions (key_id, sent_at)',
];
