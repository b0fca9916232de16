import type { Schema } from './schema.ts';

export interface SessionTables {
  /** A logged-in browser. It is valid only while its key exists. */
  sessions: { hash: string; key_id: string; expires_at: number };
  /** One-time login links. */
  sign_in_links: { hash: string; expires_at: number };
  /** Forms that were sent. `reply` is encrypted. It is null until the form is handled, and empty once it is erased. */
  submissions: { hash: string; key_id: string; sent_at: number; reply: string | null };
}

export const sessionSchema: Schema = () => [
  'create table sessions (hash text primary key, key_id text not null, expires_at bigint not null)',
  'create index sessions_by_key on sessions (key_id, expires_at)',
  'create table sign_in_links (hash text primary key, expires_at bigint not null)',
];
