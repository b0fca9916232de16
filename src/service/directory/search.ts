import * as z from 'zod';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { TRANSPORTS } from '../../probe/vocabulary.ts';
import { MAX_URL_LENGTH } from '../../registry/address.ts';
import * as store from '../../store/directory.ts';
import type { Service } from '../context.ts';
import { invalidCursor, type Page, pageQuerySchema, toPage } from '../paging.ts';
import { AUTH_METHODS, DIRECTORY_STATUSES, type DirectoryEntry, toEntry } from './entries.ts';
import { lastSyncedAt } from './registry-sync.ts';
import { termsOf } from './search-terms.ts';

/** A form sends a filter that was left alone as empty text. */
function filter<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number] | undefined> {
  return z.preprocess((value) => value || undefined, z.enum(values).optional()).optional();
}

export const directoryFilterSchema = z.object({
  q: z
    .string()
    .max(MAX_URL_LENGTH)
    .optional()
    .describe("Words and quoted phrases that must all occur in an entry's name, title, description, URL or tool names"),
  status: filter(DIRECTORY_STATUSES),
  auth: filter(AUTH_METHODS),
  transport: filter(TRANSPORTS),
});

export const directoryQuerySchema = directoryFilterSchema.extend(pageQuerySchema.shape);

type DirectoryFilter = z.output<typeof directoryFilterSchema>;
type DirectoryQuery = z.output<typeof directoryQuerySchema>;

function storeFilter({ q, status, auth, transport }: Partial<DirectoryFilter>): store.DirectoryFilter {
  return { terms: termsOf(q), status, auth, transport };
}

function readCursor(cursor: string): store.SearchPosition {
  const [, rank, id, name] = /^([01]):(\w+):(.*)$/s.exec(cursor) ?? [];
  if (!id || !name) throw invalidCursor();
  return { rank: Number(rank), id, name };
}

/** Endpoints whose name or host matches come first, and each group is sorted by name. */
export async function searchDirectory({ db }: Service, query: DirectoryQuery): Promise<Page<DirectoryEntry>> {
  const { cursor, limit } = query;
  const found = await store.searchPositions(db, storeFilter(query), cursor ? readCursor(cursor) : null, limit + 1);
  const { items, nextCursor } = toPage(found, limit, ({ rank, id, name }) => `${rank}:${id}:${name}`);
  const ids = items.map(({ id }) => id);
  const rows = await store.selectDescribed(db, ids);
  return { items: ids.flatMap((id) => rows.get(id) ?? []).map(toEntry), nextCursor };
}

export const directoryTotalsSchema = z.object({
  endpoints: z.number(),
  hosts: z.number(),
  tools: z.number(),
  changedThisWeek: z.number().describe('Endpoints whose tools changed in the last 7 days'),
  byStatus: z.record(z.enum(DIRECTORY_STATUSES), z.number()),
  byAuthMethod: z.record(z.enum(AUTH_METHODS), z.number()),
  syncedAt: z.string().nullable(),
});

export type DirectoryTotals = z.infer<typeof directoryTotalsSchema>;

/** Counts what the same search would find. Without any filter, it also counts the endpoints that are `skipped`. */
export async function directoryTotals(
  service: Service,
  query: Partial<DirectoryFilter> = {},
): Promise<DirectoryTotals> {
  const given = query.q || query.status || query.auth || query.transport ? storeFilter(query) : null;
  const counts = await store.countMatching(service.db, given, {
    changedSince: service.now() - 7 * DAY_MS,
    statuses: DIRECTORY_STATUSES,
    auths: AUTH_METHODS,
  });
  const pick = <Key extends keyof typeof counts>(keys: readonly Key[]): Record<Key, number> =>
    Object.fromEntries(keys.map((key) => [key, counts[key]])) as Record<Key, number>;
  return {
    ...pick(['endpoints', 'hosts', 'tools']),
    changedThisWeek: counts.changed,
    byStatus: pick(DIRECTORY_STATUSES),
    byAuthMethod: pick(AUTH_METHODS),
    syncedAt: isoTime(await lastSyncedAt(service)),
  };
}
