import type { Schema } from './schema.ts';

export interface AccountTables {
  tenants: { id: string; name: string; plan: string; private_network: number; created_at: number };
  api_keys: { id: string; tenant_id: string; hash: string; label: string | null; created_at: number };
  /** `caller` is a tenant's id or the keyed hash of an address; `day` counts UTC days from the epoch. */
  usage: { day: number; caller: string; checks: number };
  settings: { name: string; value: string };
}

export const accountSchema: Schema = ({ clustered }) => [
  `create table tenants (
    id text primary key,
    name text not null unique,
    plan text not null,
    private_network integer not null,
    created_at bigint not null
  )`,
  `create table api_keys (
    id text primary key,
    tenant_id text not null references tenants (id),
    hash text not null unique,
    label text,
    created_at bigint not null
  )`,
  'create index api_keys_by_tenant on api_keys (tenant_id)',
  `create table usage (
    day integer not null,
    caller text not null,
    checks integer not null,
    primary key (day, caller)
  ) ${clustered}`,
  'create table settings (name text primary key, value text not null)',
];
