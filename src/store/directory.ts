import { sql } from 'kysely';
import type { Transport } from '../probe/vocabulary.ts';
import type { Database } from './database.ts';
import { optedOutHosts } from './optouts.ts';
import { contains, textList } from './queries.ts';
import type { DirectoryStatus } from './schema/crawl.ts';

export interface DirectoryFilter {
  /** In lower case. Each must occur. */
  terms: readonly string[];
  status?: DirectoryStatus;
  auth?: 'none' | 'oauth' | 'token';
  transport?: Transport;
}

/** A row's position in the order of a search. */
export interface SearchPosition {
  rank: number;
  name: string;
  id: string;
}

function visible(db: Database) {
  return (
    db.query
      .selectFrom('directory')
      // The plus keeps SQLite off the partial index, through which reading every row is slower.
      .where(sql<boolean>`+delisted_at is null`)
      .where('host', 'not in', optedOutHosts(db))
  );
}

function matching(db: Database, filter: DirectoryFilter | null) {
  if (!filter) return visible(db);
  const { terms, status, auth, transport } = filter;
  let select = status ? visible(db).where('status', '=', status) : visible(db).where('status', '!=', 'skipped');
  if (auth) select = select.where('auth', '=', auth);
  if (transport) select = select.where('transport', '=', transport);
  for (const term of terms)
    select = select.where(sql<boolean>`(${contains(db, sql`words`, term)} or ${contains(db, sql`tool_words`, term)})`);
  return select;
}

export function searchPositions(
  db: Database,
  filter: DirectoryFilter,
  after: SearchPosition | null,
  limit: number,
): Promise<SearchPosition[]> {
  // Most names start `io.github.`, so it is a match after the slash, or in the host, that puts a row first.
  const [first] = filter.terms;
  const isNamed = first && sql`${contains(db, sql`lower(name)`, `/${first}`)} or ${contains(db, sql`host`, first)}`;
  const rank = isNamed ? sql<number>`case when ${isNamed} then 0 else 1 end` : sql<number>`cast(0 as integer)`;
  let select = matching(db, filter).select(['name', 'id', rank.as('rank')]);
  if (after) select = select.where(sql<boolean>`(${rank}, name, id) > (${after.rank}, ${after.name}, ${after.id})`);
  // Without a word to rank by, the index gives the order and the scan stops once the page is full.
  return db.all((isNamed ? select.orderBy('rank') : select).orderBy('name').orderBy('id').limit(limit));
}

function described(db: Database) {
  return db.query
    .selectFrom('directory')
    .leftJoin('listings', (join) => join.onRef('endpoint_id', '=', 'id').onRef('listings.name', '=', 'directory.name'))
    .leftJoin('optouts', 'optouts.host', 'directory.host')
    .select(['id', 'directory.name', 'directory.host', 'shown_url', 'url', 'title', 'description', 'deprecated'])
    .select(['status', 'auth', 'transport', 'protocol_version', 'tool_count', 'checked_at', 'changed_at', 'due_at'])
    .select(['delisted_at', 'optouts.created_at as opted_out_at'])
    .select(sql<number>`(select count(*) from listings others where others.endpoint_id = id)`.as('listings'));
}

export type DescribedRow = Awaited<ReturnType<ReturnType<typeof described>['execute']>>[number];

/** Includes endpoints that are delisted or opted out. */
export async function selectDescribed(db: Database, ids: readonly string[]): Promise<Map<string, DescribedRow>> {
  const rows = await db.all(described(db).where('id', 'in', textList(db, ids)));
  return new Map(rows.map((row) => [row.id, row]));
}

/** Finds nothing for an endpoint that is delisted or opted out. */
export function findVisit(db: Database, id: string): Promise<{ state: string; report: string } | undefined> {
  return db.first(
    visible(db).innerJoin('visits', 'endpoint_id', 'id').select(['state', 'report']).where('id', '=', id),
  );
}

type Counts<Key extends string> = Record<'endpoints' | 'hosts' | 'tools' | 'changed' | Key, number>;

/** Reads the matching rows once. Each of `statuses` and `auths` gets a count under its own name. */
export async function countMatching<Key extends string>(
  db: Database,
  filter: DirectoryFilter | null,
  { changedSince, statuses, auths }: { changedSince: number; statuses: readonly Key[]; auths: readonly Key[] },
): Promise<Counts<Key>> {
  const countEach = (column: string, values: readonly Key[]) =>
    values.map((value) => sql`count(*) filter (where ${sql.ref(column)} = ${sql.lit(value)})`.as(value));
  const select = matching(db, filter).select([
    sql`count(*)`.as('endpoints'),
    sql`count(distinct host)`.as('hosts'),
    sql`coalesce(sum(tool_count), 0)`.as('tools'),
    sql`count(*) filter (where changed_at >= ${changedSince})`.as('changed'),
    ...countEach('status', statuses),
    ...countEach('auth', auths),
  ]);
  return (await db.first(select)) as Counts<Key>;
}

/** How many listed endpoints this host name has, and which names below it have some. Opt-outs are not considered. */
export function countOnHost(db: Database, host: string): Promise<{ host: string; endpoints: number }[]> {
  const suffix = `.${host}`;
  return db.all(
    db.query
      .selectFrom('directory')
      .select(['host', sql<number>`count(*)`.as('endpoints')])
      .where('delisted_at', 'is', null)
      .where(sql<boolean>`(host = ${host} or substr(host, length(host) - ${sql.lit(suffix.length - 1)}) = ${suffix})`)
      .groupBy('host')
      .orderBy('host'),
  );
}
