import type { SelectQueryBuilder } from 'kysely';
import type { Database, Statement } from './database.ts';
import { prepared } from './queries.ts';
import type { Tables } from './tables.ts';

export type OptoutRow = Tables['optouts'];

export function optedOutHosts(db: Database): SelectQueryBuilder<Tables, 'optouts', { host: string }> {
  return db.query.selectFrom('optouts').select('host');
}

export const selectOptedOutHosts = prepared((db, _: object) => optedOutHosts(db));

export function findOptout(db: Database, host: string): Promise<OptoutRow | undefined> {
  return db.first(db.query.selectFrom('optouts').selectAll().where('host', '=', host));
}

export function selectOptouts(db: Database, after: string, limit: number): Promise<OptoutRow[]> {
  return db.all(db.query.selectFrom('optouts').selectAll().where('host', '>', after).orderBy('host').limit(limit));
}

/** Returns the stored row: the existing one if the host had already opted out. */
export function insertOptout(db: Database, row: OptoutRow): Statement<OptoutRow> {
  return db.query
    .insertInto('optouts')
    .values(row)
    .onConflict((conflict) => conflict.column('host').doUpdateSet({ host: row.host }))
    .returningAll();
}

export function deleteOptout(db: Database, host: string): Statement {
  return db.query.deleteFrom('optouts').where('host', '=', host);
}
