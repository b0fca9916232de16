import type { Schema } from './schema.ts';

export interface StatusPageTables {
  status_pages: {
    id: string;
    tenant_id: string;
    /** Unique across tenants, since it is the page's address. */
    slug: string;
    title: string;
    description: string;
    /** It comes from the config file. */
    managed: number;
    created_at: number;
    /** JSON, in the page's order. Ids, so that a monitor is never published just by taking a name. */
    monitor_ids: string;
  };
  /** What monitors were called before, so that a badge that is embedded under an old name keeps working. */
  former_names: { monitor_id: string; name: string; renamed_at: number };
}

export const statusPageSchema: Schema = () => [
  `create table status_pages (
    id text primary key,
    tenant_id text not null references tenants (id),
    slug text not null unique,
    title text not null,
    description text not null,
    managed integer not null,
    created_at bigint not null,
    monitor_ids text not null
  )`,
  'create index status_pages_by_tenant on status_pages (tenant_id, slug)',
];
