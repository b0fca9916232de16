import type { Generated } from 'kysely';
import type { Auth } from '../../probe/result.ts';
import type { Status, Transport } from '../../probe/vocabulary.ts';
import type { Schema } from './schema.ts';

/** `pending`: not visited yet. `template`: its URL holds a placeholder. `skipped`: the crawler may not go there. */
export type DirectoryStatus = Status | 'pending' | 'template' | 'skipped';

export interface CrawlTables {
  /** A URL that the latest version of a registry entry lists. */
  listings: {
    name: string;
    endpoint_id: string;
    version: string;
    title: string;
    description: string;
    website: string | null;
    deprecated: number;
    /** What a search looks in, in lower case. */
    words: string;
    /** 1 if the sync in progress has not seen it again. It is deleted when that sync ends. */
    stale: number;
    /** When the first version that was seen to list it was published. Null until the entry is next read. */
    published_at: number | null;
  };
  /** A listed URL. A search reads every row, so what is large is in `visits`. */
  directory: {
    id: string;
    host: string;
    status: DirectoryStatus;
    /** Null if it is never visited. */
    due_at: number | null;
    /** 1 if the last crawler to try was not allowed to reach it. */
    refused: Generated<number>;
    delisted_at: Generated<number | null>;
    auth: Generated<Auth['method'] | 'none' | null>;
    transport: Generated<Transport | null>;
    protocol_version: Generated<string | null>;
    tool_count: Generated<number | null>;
    checked_at: Generated<number | null>;
    changed_at: Generated<number | null>;
    /** The name of its oldest listing. `words` joins the search words of all its listings. */
    name: string;
    words: string;
    tool_words: Generated<string>;
    shown_url: string;
    url: string;
  };
  /** As JSON, what the next visit needs and what the last one saw. */
  visits: { endpoint_id: string; state: string; report: string };
  /** Only the sweep that has leased a host may send it requests, two at a time. */
  host_leases: { host: string; token: string; expires_at: number };
  optouts: { host: string; created_at: number };
  watches: {
    id: string;
    tenant_id: string;
    endpoint_id: string;
    created_at: number;
    settings: string;
    /** When its owner was told that the endpoint is no longer visited. Null while it is. */
    stopped_at: number | null;
  };
}

export const crawlSchema: Schema = ({ clustered }) => [
  `create table listings (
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
  )`,
  'create index listings_by_endpoint on listings (endpoint_id)',
  `create table directory (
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
  )`,
  'create index directory_due on directory (host, due_at) where delisted_at is null',
  'create index directory_by_name on directory (name, id)',
  'create table visits (endpoint_id text primary key, state text not null, report text not null)',
  `create table host_leases (host text primary key, token text not null, expires_at bigint not null) ${clustered}`,
  `create table optouts (host text primary key, created_at bigint not null) ${clustered}`,
  `create table watches (
    id text primary key,
    tenant_id text not null references tenants (id),
    endpoint_id text not null,
    created_at bigint not null,
    settings text not null,
    unique (tenant_id, endpoint_id)
  )`,
  'create index watches_by_endpoint on watches (endpoint_id)',
];
