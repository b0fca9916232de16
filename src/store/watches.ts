import { sql } from 'kysely';
import { type Database, required, type Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

export type WatchRow = Tables['watches'];

export const selectWatchesOf = prepared((db, { endpointId }: Placeholders<{ endpointId: string }>) =>
  db.query.selectFrom('watches').selectAll().where('endpoint_id', '=', endpointId),
);

function owned(db: Database, tenantId: string) {
  return db.query.selectFrom('watches').selectAll().where('tenant_id', '=', tenantId);
}

export function findWatch(
  db: Database,
  tenantId: string,
  by: 'id' | 'endpoint_id',
  value: string,
): Promise<WatchRow | undefined> {
  return db.first(owned(db, tenantId).where(by, '=', value));
}

export function selectAllWatches(db: Database, tenantId: string): Promise<WatchRow[]> {
  return db.all(owned(db, tenantId));
}

export function selectWatches(db: Database, tenantId: string, afterId: string, limit: number): Promise<WatchRow[]> {
  return db.all(owned(db, tenantId).where('id', '>', afterId).orderBy('id').limit(limit));
}

/** Undoes its batch if the tenant watches this endpoint already. */
export function insertWatch(db: Database, row: WatchRow): Statement {
  return required(
    db.query
      .insertInto('watches')
      .values(row)
      .onConflict((conflict) => conflict.doNothing()),
  );
}

/** Undoes its batch if the watch has changed since it was read. */
export function updateWatch(db: Database, row: WatchRow, settings: string): Statement {
  return required(
    db.query
      .updateTable('watches')
      .set({ settings })
      .where('tenant_id', '=', row.tenant_id)
      .where('id', '=', row.id)
      .where('settings', '=', row.settings),
  );
}

export function deleteWatch(db: Database, { tenant_id, id }: WatchRow): Statement {
  return db.query.deleteFrom('watches').where('tenant_id', '=', tenant_id).where('id', '=', id);
}

const IS_VISITED = sql<boolean>`(delisted_at is null and directory.host not in (select host from optouts))`;

type StoppedWatch = WatchRow & { host: string; delisted_at: number | null };

/** Watches of endpoints that are no longer visited, whose owners have not been told. */
export function selectNewlyStopped(db: Database, limit: number): Promise<StoppedWatch[]> {
  return db.all(
    db.query
      .selectFrom('watches')
      .innerJoin('directory', 'directory.id', 'endpoint_id')
      .selectAll('watches')
      .select(['host', 'delisted_at'])
      .where('stopped_at', 'is', null)
      .where(sql<boolean>`not ${IS_VISITED}`)
      .limit(limit),
  );
}

/** Undoes its batch if another node has marked it. */
export function markStopped(db: Database, id: string, now: number): Statement {
  return required(
    db.query.updateTable('watches').set({ stopped_at: now }).where('id', '=', id).where('stopped_at', 'is', null),
  );
}

/** For the watches whose endpoints are visited again. */
export function unmarkResumed(db: Database): Statement {
  return db.query
    .updateTable('watches')
    .set({ stopped_at: null })
    .where('stopped_at', 'is not', null)
    .where(sql<boolean>`exists (select 1 from directory where directory.id = endpoint_id and ${IS_VISITED})`);
}
