import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';

/** Aggregates two columns into the text of a JSON object. A driver takes much longer to hand over the rows. */
export function jsonObjectOf(db: Database, key: string, value: string): RawBuilder<string> {
  const pair = sql.join([sql.ref(key), sql.ref(value)]);
  return db.dialect === 'postgres'
    ? sql`coalesce(json_object_agg(${pair})::text, '{}')`
    : sql`json_group_object(${pair})`;
}
