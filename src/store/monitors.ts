import { type Insertable, type RawBuilder, sql } from 'kysely';
import { sleep } from '../base/time.ts';
import type { LabelCondition } from '../health/labels.ts';
import { type Database, required, type Statement } from './database.ts';
import { hasLabels, labelsJson } from './labels.ts';
import { contains, type Placeholders, prepared, textList } from './queries.ts';
import type { Tables } from './tables.ts';

export type MonitorRow = Tables['monitors'];

export function insertMonitor(db: Database, row: Insertable<MonitorRow>): Statement {
  return db.query.insertInto('monitors').values(row);
}

/** Undoes its batch if the monitor has changed since `row` was read. */
export function updateMonitorRow(db: Database, row: MonitorRow, changes: Partial<MonitorRow>): Statement {
  return required(
    db.query
      .updateTable('monitors')
      .set({ ...changes, version: row.version + 1 })
      .where('id', '=', row.id)
      .where('version', '=', row.version),
  );
}

/** Undoes its batch if the monitor has changed since `row` was read. */
export function deleteMonitorRow(db: Database, row: MonitorRow): Statement {
  return required(db.query.deleteFrom('monitors').where('id', '=', row.id).where('version', '=', row.version));
}

const ofTenant = (db: Database, tenantId: string) => db.query.selectFrom('monitors').where('tenant_id', '=', tenantId);

export function findMonitor(db: Database, tenantId: string, id: string): Promise<MonitorRow | undefined> {
  return db.first(ofTenant(db, tenantId).selectAll().where('id', '=', id));
}

/** Without the `||`, SQLite would walk all of the tenant's monitors rather than look these up. */
const withIds = (db: Database, tenantId: string, ids: RawBuilder<string>) =>
  db.query.selectFrom('monitors').where('id', 'in', ids).where(sql`tenant_id || ''`, '=', tenantId);

export function selectMonitorsById(
  db: Database,
  tenantId: string,
  ids: readonly string[],
): Promise<Pick<MonitorRow, 'id' | 'tenant_id' | 'input' | 'progress' | 'oauth_grant'>[]> {
  return db.all(
    withIds(db, tenantId, textList(db, ids)).select(['id', 'tenant_id', 'input', 'progress', 'oauth_grant']),
  );
}

export interface MonitorSearch {
  /** In lower case. */
  search?: string;
  labels?: LabelCondition[];
}

interface MonitorFilter extends MonitorSearch {
  rank?: number;
  unhealthyFirst: boolean;
  after?: [rank: number, sortKey: string, id: string];
  limit: number;
}

const MAX_SEARCH_WORDS = 20;

function matching(db: Database, tenantId: string, { search = '', labels = [] }: MonitorSearch) {
  let select = ofTenant(db, tenantId);
  for (const word of search.split(/\s+/, MAX_SEARCH_WORDS).filter(Boolean)) {
    select = select.where(contains(db, sql`sort_key`, word));
  }
  return select.where(hasLabels(db, tenantId, 'monitors.id', labels));
}

export function selectMonitors(db: Database, tenantId: string, filter: MonitorFilter): Promise<MonitorRow[]> {
  const { rank, after, limit } = filter;
  const skipped = filter.unhealthyFirst && rank === undefined ? 0 : 1;
  const order = sql.raw(['state_rank', 'sort_key', 'id'].slice(skipped).join(', '));
  let select = matching(db, tenantId, filter).selectAll().orderBy(order).limit(limit);
  if (rank !== undefined) select = select.where('state_rank', '=', rank);
  if (after) select = select.where(sql<boolean>`(${order}) > (${sql.join(after.slice(skipped))})`);
  return db.all(select);
}

export function countMonitorsByRank(
  db: Database,
  tenantId: string,
  search: MonitorSearch = {},
): Promise<{ state_rank: number; count: number }[]> {
  return db.all(
    matching(db, tenantId, search)
      .select(['state_rank', sql<number>`count(*)`.as('count')])
      .groupBy('state_rank'),
  );
}

/** SQLite uses the index `monitors_failing_silently` only if its condition is here letter for letter, with a range. */
export const IS_FAILING_SILENTLY = sql<boolean>`brief like '%"silentFailure"%' and due_at >= 0`;

export async function countFailingSilently(db: Database, tenantId: string): Promise<number> {
  const select = ofTenant(db, tenantId).select(sql<number>`count(*)`.as('count')).where(IS_FAILING_SILENTLY);
  return (await db.first(select))?.count ?? 0;
}

export type MonitorName = Pick<MonitorRow, 'id' | 'name' | 'managed'>;

/** The monitors that have one of these as their name or id. */
export function selectReferenced(
  db: Database,
  tenantId: string,
  references: readonly string[],
): Promise<MonitorName[]> {
  const columns = ['id', 'name', 'managed'] as const;
  const list = textList(db, references);
  const named = ofTenant(db, tenantId).where('name', 'in', list);
  return db.all(named.select(columns).union(withIds(db, tenantId, list).select(columns)));
}

export async function countNamesWith(db: Database, tenantId: string, text: string): Promise<number> {
  const select = ofTenant(db, tenantId).where(contains(db, sql`sort_key`, text.toLowerCase()));
  return (await db.first(select.select(sql<number>`count(*)`.as('count'))))?.count ?? 0;
}

type MonitorUrl = Pick<MonitorRow, 'id' | 'input' | 'url_hash'>;

/** The monitors whose URL has this hash, and those on its host that have no hash yet. The worst state is first. */
export async function selectMonitorsOfUrl(
  db: Database,
  tenantId: string,
  hash: string,
  host: string,
): Promise<MonitorUrl[]> {
  const own = ofTenant(db, tenantId).select(['id', 'input', 'url_hash', 'state_rank', 'sort_key']);
  const rows = await db.all(
    own.where('url_hash', '=', hash).unionAll(own.where('url_hash', 'is', null).where('host', '=', host)),
  );
  // To sort them itself, SQLite would walk all of the tenant's monitors in that order.
  return rows.sort((a, b) => a.state_rank - b.state_rank || (a.sort_key < b.sort_key ? -1 : 1));
}

/** Changes nothing if the monitor was edited meanwhile, since an edit stores the hash itself. */
export const setUrlHash = prepared((db, { id, url_hash }: Placeholders<Omit<MonitorUrl, 'input'>>) =>
  db.query.updateTable('monitors').set({ url_hash }).where('id', '=', id).where('url_hash', 'is', null),
);

/** `labels` is a JSON object. */
type LabelledRow = MonitorRow & { labels: string };

const ROWS_AT_ONCE = 400;

/** Converts every monitor of a tenant, in the order of their names, yielding to the event loop between batches. */
export async function mapMonitors<Column extends keyof LabelledRow, Result>(
  db: Database,
  tenantId: string,
  columns: Column[],
  convert: (row: Pick<LabelledRow, Column | 'id'>) => Result,
): Promise<Result[]> {
  const wanted = columns.map((column) => (column === 'labels' ? labelsJson(db).as(column) : column));
  const select = ofTenant(db, tenantId)
    .select([...wanted, 'sort_key', 'id'] as (keyof MonitorRow)[])
    .$castTo<LabelledRow>()
    .orderBy('sort_key')
    .orderBy('id')
    .limit(ROWS_AT_ONCE);
  const results: Result[] = [];
  for (let after = ['', '']; ; await sleep(0)) {
    const rows = await db.all(select.where(sql<boolean>`(sort_key, id) > (${sql.join(after)})`));
    results.push(...rows.map(convert));
    const last = rows[ROWS_AT_ONCE - 1];
    if (!last) return results;
    after = [last.sort_key, last.id];
  }
}

/** The hosts of up to 500 monitors in that state, across all tenants. */
export async function selectSomeHosts(db: Database, rank: number): Promise<string[]> {
  const some = db.query.selectFrom('monitors').select('host').where('state_rank', '=', rank).limit(500);
  return (await db.all(some)).map(({ host }) => host);
}

/** Whether any of the tenant's monitors is confirming a failure (`suspicion`) or a recovery (`good`). */
export async function hasMonitorWith(db: Database, tenantId: string, part: 'suspicion' | 'good'): Promise<boolean> {
  // Each reads a small partial index. SQLite takes `monitors_confirming` only with a range on its column.
  const candidates =
    part === 'suspicion'
      ? sql<string>`(select id from monitors where confirming = 1 and claim_at >= 0)`
      : sql<string>`(select monitor_id from incidents where tenant_id = ${tenantId} and ended_at is null)`;
  const select = withIds(db, tenantId, candidates).select('id').where('progress', 'like', `%"${part}":{%`).limit(1);
  return (await db.first(select)) !== undefined;
}
