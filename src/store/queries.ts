import { type RawBuilder, sql } from 'kysely';
import { compile, type Database, type Sql, type Statement } from './database.ts';
import type { Dialect } from './driver.ts';
import type { Tables } from './tables.ts';

class Placeholder {
  constructor(readonly name: string) {}
}

/** Stand-ins for the values that a prepared statement is given later. */
export type Placeholders<Values> = { [Name in keyof Values]-?: RawBuilder<Values[Name]> };

const placeholders = new Proxy({}, { get: (_, name: string) => sql.val(new Placeholder(name)) });

/**
 * For hot paths: building a query costs more than SQLite takes to run it, so this builds it once.
 *
 *     const rename = prepared((db, { id, name }: Placeholders<{ id: string; name: string }>) =>
 *       db.query.updateTable('tenants').set({ name }).where('id', '=', id));
 *     await db.write(rename(db, { id, name }));
 */
export function prepared<Values, Row>(
  build: (db: Database, values: Placeholders<Values>) => Statement<Row>,
): (db: Database, values: Values) => Sql<Row> {
  const templates: Partial<Record<Dialect, Sql<Row>>> = {};
  return (db, values) => {
    templates[db.dialect] ??= compile(build(db, placeholders as Placeholders<Values>));
    const template = templates[db.dialect] as Sql<Row>;
    return {
      sql: template.sql,
      parameters: template.parameters.map((value) =>
        value instanceof Placeholder ? values[value.name as keyof Values] : value,
      ),
      required: template.required,
    };
  };
}

/** Lets nodes claim different rows at once. SQLite has one writer at a time and needs nothing. */
export function skipLocked<Select extends { forUpdate(): { skipLocked(): unknown } }>(
  db: Database,
  select: Select,
): Select {
  return db.dialect === 'postgres' ? (select.forUpdate().skipLocked() as Select) : select;
}

/** NUL and lone surrogates. Stored text has neither, and PostgreSQL refuses JSON that has one as an escape. */
const UNSTORABLE = /[\0\p{Cs}]/gu;

/** The right side of `in`, as one parameter however long the list: D1 takes only 100 parameters a statement. */
export function textList(db: Database, values: readonly string[]): RawBuilder<string> {
  const json = JSON.stringify(values.map((value) => value.replace(UNSTORABLE, '\ufffd')));
  return db.dialect === 'postgres'
    ? sql`(select json_array_elements_text(${json}::json))`
    : sql`(select value from json_each(${json}))`;
}

/** Not LIKE: D1 takes only short patterns, and `%` in a search would need escaping. */
export function contains(db: Database, text: RawBuilder<unknown>, term: string): RawBuilder<boolean> {
  return sql`${sql.raw(db.dialect === 'postgres' ? 'strpos' : 'instr')}(${text}, ${term}) > 0`;
}

export async function countRows(db: Database, table: keyof Tables): Promise<number> {
  const row = await db.first(db.query.selectFrom(table).select(({ fn }) => fn.countAll<number>().as('count')));
  return row?.count ?? 0;
}
