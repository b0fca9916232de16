import { type RawBuilder, sql } from 'kysely';
import { DAY_MS } from '../base/time.ts';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import { sweepTable } from './retention.ts';
import type { Tables } from './tables.ts';

export type IncidentRow = Tables['incidents'];

/** A null `drift_hash` keeps the stored one. */
export function saveIncident(db: Database, row: IncidentRow): Statement {
  const { status, code, message, ended_at, resolution } = row;
  const drift_hash = sql<string>`coalesce(excluded.drift_hash, incidents.drift_hash)`;
  return db.query
    .insertInto('incidents')
    .values(row)
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet({ status, code, message, ended_at, resolution, drift_hash }),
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
    return [
      db.query.deleteFrom('pins').where('subject', 'in', db.query.selectFrom('incidents').select('id').where(stale)),
      db.query.updateTable('incidents').set({ drift_hash: null }).where(stale),
      ...deleteWhere(db, olderThan(366)),
    ];
  });
}

export function selectOpenIncidents(
  db: Database,
  tenantId: string,
): Promise<Pick<IncidentRow, 'monitor_id' | 'kind'>[]> {
  const own = db.query.selectFrom('monitors').select('id').where('tenant_id', '=', tenantId);
  return db.all(
    db.query
      .selectFrom('incidents')
      .select(['monitor_id', 'kind'])
      .where('ended_at', 'is', null)
      .where('monitor_id', 'in', own),
  );
}
