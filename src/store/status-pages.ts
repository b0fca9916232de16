import { type RawBuilder, sql } from 'kysely';
import { getOrCreate } from '../base/memo.ts';
import { type Database, required, type Statement } from './database.ts';
import type { IncidentRow } from './incidents.ts';
import { jsonObjectOf } from './json.ts';
import { IS_FAILING_SILENTLY } from './monitors.ts';
import { textList } from './queries.ts';
import type { Tables } from './tables.ts';

export type StatusPageRow = Tables['status_pages'];

const pages = (db: Database) => db.query.selectFrom('status_pages').selectAll();

export function findStatusPage(db: Database, tenantId: string, id: string): Promise<StatusPageRow | undefined> {
  return db.first(pages(db).where('tenant_id', '=', tenantId).where('id', '=', id));
}

/** Searches the pages of all tenants. */
export function findBySlug(db: Database, slug: string): Promise<StatusPageRow | undefined> {
  return db.first(pages(db).where('slug', '=', slug));
}

export function selectStatusPages(
  db: Database,
  tenantId: string,
  afterSlug: string,
  limit: number,
): Promise<StatusPageRow[]> {
  return db.all(pages(db).where('tenant_id', '=', tenantId).where('slug', '>', afterSlug).orderBy('slug').limit(limit));
}

/** Undoes its batch if the slug is taken. */
export function insertStatusPage(db: Database, row: StatusPageRow): Statement {
  return required(
    db.query
      .insertInto('status_pages')
      .values(row)
      .onConflict((conflict) => conflict.doNothing()),
  );
}

/** Undoes its batch if another page has the new slug. */
export function updateStatusPage(db: Database, row: StatusPageRow, changes: Partial<StatusPageRow>): Statement {
  const { slug = row.slug } = changes;
  return required(
    db.query
      .updateTable('status_pages')
      .set({ tenant_id: row.tenant_id, ...changes })
      .where('tenant_id', '=', row.tenant_id)
      .where('id', '=', row.id)
      .where(sql<boolean>`not exists (select 1 from status_pages where slug = ${slug} and id <> ${row.id})`),
  );
}

export function deleteStatusPage(db: Database, { tenant_id, id }: StatusPageRow): Statement {
  return db.query.deleteFrom('status_pages').where('tenant_id', '=', tenant_id).where('id', '=', id);
}

export function deleteManagedExcept(db: Database, tenantId: string, slugs: readonly string[]): Statement {
  return db.query
    .deleteFrom('status_pages')
    .where('tenant_id', '=', tenantId)
    .where('managed', '=', 1)
    .where('slug', 'not in', textList(db, slugs));
}

/** Some monitors of one tenant. An id whose monitor was deleted matches nothing. */
export interface Members {
  tenantId: string;
  ids: readonly string[];
}

const idLists = new WeakMap<Members, RawBuilder<string>>();

/** One view of a page makes several queries, and may have thousands of ids. */
const idListOf = (db: Database, of: Members): RawBuilder<string> =>
  getOrCreate(idLists, of, () => textList(db, of.ids));

/**
 * Walks one of the tenant's indexes, which must hold all that is selected. That is quicker than looking up thousands of
 * rows, and the `||` keeps SQLite from doing so.
 */
function walkMembers(db: Database, of: Members) {
  return db.query
    .selectFrom('monitors')
    .where('tenant_id', '=', of.tenantId)
    .where(sql`id || ''`, 'in', idListOf(db, of));
}

/** By id. */
export async function selectMemberNames(db: Database, of: Members): Promise<Record<string, string>> {
  const row = await db.first(walkMembers(db, of).select(jsonObjectOf(db, 'id', 'name').as('names')));
  return JSON.parse(row?.names ?? '{}');
}

const COUNT = sql<number>`count(*)`.as('count');

export function countMembersByRank(db: Database, of: Members): Promise<{ state_rank: number; count: number }[]> {
  return db.all(walkMembers(db, of).select(['state_rank', COUNT]).groupBy('state_rank'));
}

/** How many failed their last check during maintenance. */
export async function countMembersFailingSilently(db: Database, of: Members): Promise<number> {
  return (await db.first(walkMembers(db, of).select(COUNT).where(IS_FAILING_SILENTLY)))?.count ?? 0;
}

/** How many have an open outage, and how many of the others have checks that are overdue. */
export async function countMembersInTrouble(db: Database, of: Members): Promise<{ down: number; overdue: number }> {
  const count = (condition: RawBuilder<boolean>) =>
    sql<number>`count(distinct case when ${condition} then monitor_id end)`;
  const row = await db.first(
    db.query
      .selectFrom('incidents')
      .select([
        count(sql`kind = 'outage'`).as('down'),
        count(sql`kind = 'outage' or code = 'checks_overdue'`).as('either'),
      ])
      .where('tenant_id', '=', of.tenantId)
      .where('ended_at', 'is', null)
      .where(sql`monitor_id || ''`, 'in', idListOf(db, of)),
  );
  return { down: row?.down ?? 0, overdue: (row?.either ?? 0) - (row?.down ?? 0) };
}

const INCIDENT_COLUMNS = [
  'id',
  'monitor_id',
  'kind',
  'code',
  'resolution',
  'started_at',
  'confirmed_at',
  'ended_at',
] as const;

type MemberIncident = Pick<IncidentRow, (typeof INCIDENT_COLUMNS)[number]>;

/** Those that were open at `since` or later: the open ones first, then the newest. */
export function selectMemberIncidents(
  db: Database,
  of: Members,
  since: number,
  limit: number,
): Promise<MemberIncident[]> {
  return db.all(
    db.query
      .selectFrom('incidents')
      .select(INCIDENT_COLUMNS)
      .where('monitor_id', 'in', idListOf(db, of))
      .where(sql<boolean>`coalesce(ended_at, ${since}) >= ${since}`)
      .orderBy(sql`case when ended_at is null then 0 else 1 end, started_at desc`)
      .limit(limit),
  );
}
