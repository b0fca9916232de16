import { type RawBuilder, sql } from 'kysely';
import { type Database, required, type Statement } from './database.ts';
import type { IncidentRow } from './incidents.ts';
import { IS_FAILING_SILENTLY, type MonitorRow } from './monitors.ts';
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

export type MonitorName = Pick<MonitorRow, 'id' | 'name' | 'managed'>;

/** The monitors that have one of these as their name or id. */
export function selectReferenced(
  db: Database,
  tenantId: string,
  references: readonly string[],
): Promise<MonitorName[]> {
  const list = textList(db, references);
  return db.all(
    db.query
      .selectFrom('monitors')
      .select(['id', 'name', 'managed'])
      .where('tenant_id', '=', tenantId)
      .where(({ or, eb }) => or([eb('name', 'in', list), eb('id', 'in', list)])),
  );
}

/** A sort key is the name in lower case, a space and the host, so the index rules out the others unread. */
export function selectNamed(db: Database, tenantId: string, name: string): Promise<{ id: string }[]> {
  const start = `${name} `.toLowerCase();
  return db.all(
    db.query
      .selectFrom('monitors')
      .select('id')
      .where('tenant_id', '=', tenantId)
      .where(sql`substr(sort_key, 1, length(${start}))`, '=', start)
      .where('name', '=', name),
  );
}

/** Some monitors of one tenant. An id whose monitor was deleted matches nothing. */
export interface Members {
  tenantId: string;
  ids: readonly string[];
}

function members(db: Database, { tenantId, ids }: Members) {
  // Without the `||`, SQLite would walk all of the tenant's monitors by an index rather than look these up.
  return db.query
    .selectFrom('monitors')
    .where('monitors.id', 'in', textList(db, ids))
    .where(sql`tenant_id || ''`, '=', tenantId);
}

export function selectMemberNames(db: Database, of: Members): Promise<Pick<MonitorRow, 'id' | 'name'>[]> {
  return db.all(members(db, of).select(['id', 'name']));
}

/** Those that have one of these names. */
export function selectMembersNamed(
  db: Database,
  of: Members,
  names: readonly string[],
): Promise<Pick<MonitorRow, 'id' | 'name'>[]> {
  return db.all(members(db, of).select(['id', 'name']).where('name', 'in', textList(db, names)));
}

export type MemberRow = Pick<MonitorRow, 'id' | 'tenant_id' | 'input' | 'progress'>;

export function selectMembers(db: Database, of: Members): Promise<MemberRow[]> {
  return db.all(members(db, of).select(['id', 'tenant_id', 'input', 'progress']));
}

/** Walks the tenant's index, which holds all that this needs: that is quicker than looking up thousands of rows. */
export function countMembersByRank(db: Database, of: Members): Promise<{ state_rank: number; count: number }[]> {
  return db.all(
    db.query
      .selectFrom('monitors')
      .select(['state_rank', sql<number>`count(*)`.as('count')])
      .where('tenant_id', '=', of.tenantId)
      .where(sql`id || ''`, 'in', textList(db, of.ids))
      .groupBy('state_rank'),
  );
}

/** How many failed their last check during maintenance. */
export async function countMembersFailingSilently(db: Database, of: Members): Promise<number> {
  const select = db.query
    .selectFrom('monitors')
    .select(sql<number>`count(*)`.as('count'))
    .where('tenant_id', '=', of.tenantId)
    .where(IS_FAILING_SILENTLY)
    .where(sql`id || ''`, 'in', textList(db, of.ids));
  return (await db.first(select))?.count ?? 0;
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
      .where('ended_at', 'is', null)
      .where('monitor_id', 'in', textList(db, of.ids)),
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

export type MemberIncident = Pick<IncidentRow, (typeof INCIDENT_COLUMNS)[number]>;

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
      .where('monitor_id', 'in', textList(db, of.ids))
      .where(sql<boolean>`coalesce(ended_at, ${since}) >= ${since}`)
      .orderBy(sql`case when ended_at is null then 0 else 1 end, started_at desc`)
      .limit(limit),
  );
}
