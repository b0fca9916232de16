import type { Schema } from './schema.ts';

export interface EndpointTables {
  /** An endpoint that was checked on demand. `id` is a keyed hash of its URL and audience; `state` is encrypted. */
  endpoints: { id: string; host: string; version: number; checked_at: number; state: string };
}

export const endpointSchema: Schema = () => [
  `create table endpoints (
    id text primary key,
    host text not null,
    version integer not null,
    checked_at bigint not null,
    state text not null
  )`,
  'create index endpoints_by_age on endpoints (checked_at)',
];
