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
