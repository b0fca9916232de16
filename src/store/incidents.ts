import { type RawBuilder, sql } from 'kysely';
import { DAY_MS, sleep } from '../base/time.ts';
import type { IncidentKind } from '../health/events.ts';
import type { LabelCondition } from '../health/labels.ts';
import type { Database, Statement } from './database.ts';
import { hasLabels } from './labels.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import { sweepTable } from './retention.ts';
import type { Tables } from './tables.ts';

export type IncidentRow = Tables['incidents'];

/** Stores an incident as its latest alert describes it. A null `drift_hash` keeps the stored one. */
export function saveIncident(db: Database, row: Omit<IncidentRow, 'tenant_id'>): Statement {
  const { status, code, message } = row;
  const tenant_id = db.query.selectFrom('monitors').select('tenant_id').where('id', '=', row.monitor_id);
  const drift_hash = sql<string>`coalesce(excluded.drift_hash, incidents.drift_hash)`;
  return db.query
    .insertInto('incidents')
    .values({ ...row, tenant_id })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ status, code, message, drift_hash }));
}

export function updateIncident(
  db: Database,
  id: string,
  changes: Pick<IncidentRow, 'status' | 'ended_at' | 'resolution'>,
): Statement {
  return db.query.updateTable('incidents').set(changes).where('id', '=', id);
}

/** Changes nothing. On PostgreSQL it makes its batch take turns with one that ends the incident. */
export function lockIncident(db: Database, id: string): Statement {
  return db.query.updateTable('incidents').set({ status: sql`status` }).where('id', '=', id);
}

export const insertNote = prepared((db, values: Placeholders<Tables['incident_notes']>) => {
  const { incident_id, noted_at, type, message, drift_hash } = values;
  return db.query.insertInto('incident_notes').values({ incident_id, noted_at, type, message, drift_hash });
});

/** Oldest first. */
export function selectNotes(db: Database, incidentId: string): Promise<Tables['incident_notes'][]> {
  return db.all(
    db.query.selectFrom('incident_notes').selectAll().where('incident_id', '=', incidentId).orderBy('noted_at'),
  );
}

export const insertRound = prepared(
  (db, { incident_id, checked_at, attempts }: Placeholders<Tables['incident_rounds']>) =>
    db.query.insertInto('incident_rounds').values({ incident_id, checked_at, attempts }),
);

interface IncidentFilter {
  /** Only those that were open at this time or since. */
  since?: number;
  before?: [startedAt: number, id: string];
  limit: number;
}

/** Newest first. The caller has found the monitor within its tenant. */
export function selectIncidents(db: Database, monitorId: string, filter: IncidentFilter): Promise<IncidentRow[]> {
  const { since, before, limit } = filter;
  let select = db.query.selectFrom('incidents').selectAll().where('monitor_id', '=', monitorId);
  if (since !== undefined) select = select.where(sql<boolean>`(ended_at is null or ended_at >= ${since})`);
  if (before) select = select.where(sql<boolean>`(started_at, id) < (${sql.join(before)})`);
  return db.all(select.orderBy('started_at', 'desc').orderBy('id', 'desc').limit(limit));
}

interface TenantIncidentFilter extends Omit<IncidentFilter, 'since'> {
  open?: boolean;
  kind?: IncidentKind;
  monitorId?: string;
  labels: LabelCondition[];
}

/** Newest first. Those of monitors that have left the config file are left out. */
export function selectTenantIncidents(
  db: Database,
  tenantId: string,
  { open, kind, monitorId, labels, before, limit }: TenantIncidentFilter,
): Promise<(IncidentRow & { monitor_name: string })[]> {
  const name = sql<string>`(select name from monitors where monitors.id = incidents.monitor_id)`;
  let select = db.query
    .selectFrom('incidents')
    .selectAll()
    .select(name.as('monitor_name'))
    // With the `|| ''`, SQLite walks one monitor's incidents by their own index, and not all of the tenant's.
    .where(monitorId ? sql`tenant_id || ''` : sql`tenant_id`, '=', tenantId)
    .where(name, 'is not', null)
    .where(hasLabels(db, tenantId, 'incidents.monitor_id', labels));
  if (open !== undefined) select = select.where('ended_at', open ? 'is' : 'is not', null);
  // Likewise, the few open incidents are found faster by their own index than by their kind.
  if (kind) select = select.where(open ? sql`kind || ''` : sql`kind`, '=', kind);
  if (monitorId) select = select.where('monitor_id', '=', monitorId);
  if (before) select = select.where(sql<boolean>`(started_at, id) < (${sql.join(before)})`);
  return db.all(select.orderBy('started_at', 'desc').orderBy('id', 'desc').limit(limit));
}

export function findIncident(db: Database, monitorId: string, id: string): Promise<IncidentRow | undefined> {
  return db.first(
    db.query.selectFrom('incidents').selectAll().where('monitor_id', '=', monitorId).where('id', '=', id),
  );
}

export function selectRounds(db: Database, incidentIds: readonly string[]): Promise<Tables['incident_rounds'][]> {
  return db.all(
    db.query
      .selectFrom('incident_rounds')
      .selectAll()
      .where('incident_id', 'in', textList(db, incidentIds))
      .orderBy('checked_at'),
  );
}

function deleteWhere(db: Database, condition: RawBuilder<boolean>): Statement[] {
  const ids = db.query.selectFrom('incidents').select('id').where(condition);
  return [
    db.query.deleteFrom('pins').where('subject', 'in', ids),
    db.query.deleteFrom('incident_rounds').where('incident_id', 'in', ids),
    db.query.deleteFrom('incident_notes').where('incident_id', 'in', ids),
    db.query.deleteFrom('incidents').where(condition),
  ];
}

export function deleteIncidentsOf(db: Database, monitorId: string): Statement[] {
  return deleteWhere(db, sql`monitor_id = ${monitorId}`);
}

/** An incident is kept for a year after its end, and its drift, which can be large, for 30 days. */
export function pruneIncidents(db: Database, now: number): Promise<void> {
  return sweepTable(db, 'incidents', 'id', (inRange) => {
    // Without the `+ 0`, SQLite could walk every old incident by its index for each key range.
    const olderThan = (days: number): RawBuilder<boolean> => sql`${inRange} and ended_at + 0 < ${now - days * DAY_MS}`;
    const stale = sql<boolean>`${olderThan(30)} and drift_hash is not null`;
    const staleIds = db.query.selectFrom('incidents').select('id').where(stale);
    return [
      db.query.deleteFrom('pins').where('subject', 'in', staleIds),
      db.query.updateTable('incident_notes').set({ drift_hash: null }).where('incident_id', 'in', staleIds),
      db.query.updateTable('incidents').set({ drift_hash: null }).where(stale),
      ...deleteWhere(db, olderThan(366)),
    ];
  });
}

const openOf = (db: Database, tenantId: string) =>
  db.query.selectFrom('incidents').where('tenant_id', '=', tenantId).where('ended_at', 'is', null);

const ROWS_AT_ONCE = 1000;

/** Yields to the event loop between batches, since in a mass outage every monitor has one. */
export async function selectOpenIncidents(
  db: Database,
  tenantId: string,
): Promise<Pick<IncidentRow, 'monitor_id' | 'kind' | 'code'>[]> {
  const select = openOf(db, tenantId)
    .select(['monitor_id', 'kind', 'code', 'started_at', 'id'])
    .orderBy('started_at')
    .orderBy('id')
    .limit(ROWS_AT_ONCE);
  const open = await db.all(select);
  for (let last = open[ROWS_AT_ONCE - 1]; last; ) {
    await sleep(0);
    const rows = await db.all(select.where(sql<boolean>`(started_at, id) > (${last.started_at}, ${last.id})`));
    open.push(...rows);
    last = rows[ROWS_AT_ONCE - 1];
  }
  return open;
}

export async function countOpenIncidents(db: Database, tenantId: string, code: IncidentRow['code']): Promise<number> {
  const select = openOf(db, tenantId).select(sql<number>`count(*)`.as('count')).where('code', '=', code);
  return (await db.first(select))?.count ?? 0;
}
