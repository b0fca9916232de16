import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { STATUSES, TRANSPORTS } from '../../probe/vocabulary.ts';
import { type DescribedRow, selectDescribed } from '../../store/directory.ts';
import { selectListingsOf } from '../../store/listings.ts';
import type { Service } from '../context.ts';
import { notFound } from '../errors.ts';

export const DIRECTORY_STATUSES = [...STATUSES, 'pending', 'template', 'skipped'] as const;
export const AUTH_METHODS = ['none', 'oauth', 'token'] as const;

export const directoryEntrySchema = z.object({
  id: z.string(),
  endpoint: z.string().describe('The listed URL, without its query string'),
  host: z.string(),
  name: z.string().describe('Of the oldest registry entry that lists it'),
  listingCount: z.number().describe('How many registry entries list it'),
  title: z.string().nullable(),
  description: z.string().nullable(),
  deprecated: z.boolean(),
  status: z
    .enum(DIRECTORY_STATUSES)
    .describe('pending: not visited yet. template: its URL holds a placeholder. skipped: not public https'),
  authMethod: z.enum(AUTH_METHODS).nullable().describe('The authorization needed to list its tools'),
  transport: z.enum(TRANSPORTS).nullable(),
  protocolVersion: z.string().nullable(),
  toolCount: z.number().nullable().describe('In the last whole list that was readable without credentials'),
  checkedAt: z.string().nullable(),
  lastChangedAt: z.string().nullable().describe('When its tools last changed'),
});

export type DirectoryEntry = z.infer<typeof directoryEntrySchema>;

export const listingSchema = z.object({
  name: z.string(),
  version: z.string(),
  title: z.string().nullable(),
  description: z.string().nullable(),
  website: z.string().nullable(),
});

export type Listing = z.infer<typeof listingSchema>;

const MAX_LISTINGS = 20;

/** The registry entries that list an endpoint, the oldest first. */
export async function listingsOf({ db }: Service, id: string): Promise<Listing[]> {
  return (await selectListingsOf(db, id, MAX_LISTINGS)).map(({ name, version, title, description, website }) => ({
    name,
    version,
    title: title || null,
    description: description || null,
    website,
  }));
}

export function toEntry(row: DescribedRow): DirectoryEntry {
  return {
    id: row.id,
    endpoint: row.shown_url,
    host: row.host,
    name: row.name,
    listingCount: row.listings,
    title: row.title || null,
    description: row.description || null,
    deprecated: row.deprecated === 1,
    status: row.status,
    authMethod: row.auth,
    transport: row.transport,
    protocolVersion: row.protocol_version,
    toolCount: row.tool_count,
    checkedAt: isoTime(row.checked_at),
    lastChangedAt: isoTime(row.changed_at),
  };
}

export const isListed = (row: DescribedRow): boolean => row.delisted_at === null && row.opted_out_at === null;

export async function findListed({ db }: Service, id: string): Promise<DescribedRow | null> {
  const row = (await selectDescribed(db, [id])).get(id);
  return row && isListed(row) ? row : null;
}

export async function getListed(service: Service, id: string): Promise<DescribedRow> {
  const row = await findListed(service, id);
  if (!row) throw notFound('endpoint in the directory');
  return row;
}
