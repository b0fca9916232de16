import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { required } from '../../src/store/database.ts';
import { StoreError } from '../../src/store/driver.ts';
import { d1MigrationFiles, MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { prepared, skipLocked, textList } from '../../src/store/queries.ts';
import { onEveryDatabase } from '../support/databases.ts';

const put = (db, name, value = 'v') => db.query.insertInto('settings').values({ name, value });
const change = (db, name, value) => db.query.updateTable('settings').set({ value }).where('name', '=', name);
const raw = (text) => ({ sql: text, parameters: [] });

async function settings(db) {
  const rows = await db.all(db.query.selectFrom('settings').selectAll());
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

onEveryDatabase('the database', ({ engine, open, empty }) => {
  test('a batch gives the rows and the count of changes of each statement', async () => {
    const db = await open();
    const outcomes = await db.batch([
      put(db, 'a'),
      change(db, 'absent', 'x'),
      required(change(db, 'a', 'w').returning('value')),
      put(db, 'b'),
    ]);
    expect(outcomes).toEqual([
      { rows: [], changes: 1 },
      { rows: [], changes: 0 },
      { rows: [{ value: 'w' }], changes: 1 },
      { rows: [], changes: 1 },
    ]);
  });

  test('a failed batch leaves nothing, and affects no batch that was sent with it', async () => {
    const db = await open();
    const results = await Promise.allSettled([
      db.write(put(db, 'before')),
      db.batch([put(db, 'half'), put(db, 'half')]),
      db.write(put(db, 'null', null)),
      db.write(put(db, 'after'), { routine: true }),
    ]);
    expect(results.map((result) => result.reason?.constructor)).toEqual([undefined, StoreError, StoreError, undefined]);
    expect(await settings(db)).toEqual({ before: 'v', after: 'v' });
  });

  test('a required statement that changes no row undoes its batch', async () => {
    const db = await open();
    expect(await db.attempt([put(db, 'a'), required(change(db, 'absent', 'x')), put(db, 'b')])).toBeNull();
    expect(await db.attempt([required(change(db, 'absent', 'x'))])).toBeNull();
    expect(await settings(db)).toEqual({});
  });

  test('of many writers that race for one fence, one wins', async () => {
    const db = await open();
    await db.write(put(db, 'lease', 'free'));
    const results = await Promise.all(
      Array.from({ length: 12 }, (_, index) =>
        db.attempt([required(change(db, 'lease', 'held').where('value', '=', 'free')), put(db, `winner ${index}`)]),
      ),
    );
    expect(results.filter(Boolean)).toHaveLength(1);
    expect(Object.keys(await settings(db))).toHaveLength(2);
  });

  test('claims made at once take different rows', async () => {
    const db = await open();
    await db.batch(Array.from({ length: 20 }, (_, index) => put(db, `job ${index}`, 'due')));
    const claim = db.query
      .with(
        (cte) => cte('due').materialized(),
        (query) => skipLocked(db, query.selectFrom('settings').select('name').where('value', '=', 'due').limit(5)),
      )
      .updateTable('settings')
      .set({ value: 'taken' })
      .where('name', 'in', sql`(select name from due)`)
      .returning('name');
    const claims = await Promise.all([1, 2, 3, 4].map(() => db.write(claim)));
    expect(new Set(claims.flatMap(({ rows }) => rows.map((row) => row.name))).size).toBe(20);
  });

  test('values come back as they went in', async () => {
    const db = await open();
    const insert = prepared((db, { id, at }) =>
      db.query.insertInto('tenants').values({ id, name: id, plan: 'free', private_network: 0, created_at: at }),
    );
    await db.batch([insert(db, { id: "é😀'; --", at: 2 ** 50 }), insert(db, { id: 'a\0b', at: 1 })]);
    const names = ["é😀'; --", 'a\0b', 'lone \ud800', ...Array.from({ length: 500 }, String)];
    const select = db.query.selectFrom('tenants').where('name', 'in', textList(db, names));
    expect(
      await db.first(select.select(({ fn }) => [fn.sum('created_at').as('sum'), fn.countAll().as('count')])),
    ).toEqual({
      sum: 2 ** 50 + 1,
      count: 2,
    });
    await expect(db.write(insert(db, { id: 'x', at: true }))).rejects.toThrow('must be text, a finite number or null');
  });

  const next = { name: 'notes', schemas: [({ serialKey }) => [`create table notes (id ${serialKey}, body text)`]] };

  test('nodes that start together migrate once, and a later migration keeps the data', async () => {
    const connect = await empty();
    const [db, ...others] = [connect(), connect(), connect()];
    await Promise.all([db, ...others].map((node) => migrate(node)));
    await db.write(put(db, 'kept'));
    await Promise.all([db, ...others].map((node) => migrate(node, [...MIGRATIONS, next])));
    expect((await db.write(raw("insert into notes (body) values ('x') returning id"))).rows).toEqual([{ id: 1 }]);
    expect(await settings(db)).toEqual({ kept: 'v' });
    await expect(migrate(db)).rejects.toThrow('written by a newer mcp-lookout');
  });

  test('a migration that fails halfway leaves no trace', async () => {
    const db = await open();
    const broken = { name: 'broken', schemas: [...next.schemas, () => ['create nonsense']] };
    await expect(migrate(db, [...MIGRATIONS, broken])).rejects.toThrow(StoreError);
    await migrate(db, [...MIGRATIONS, next]);
    expect(await db.all(raw('select * from notes'))).toEqual([]);
  });

  if (engine === 'd1') {
    test('the generated files make a database that is up to date', async () => {
      const db = (await empty())();
      for (const text of Object.values(d1MigrationFiles())) await db.batch(text.trim().split(';\n\n').map(raw));
      await migrate(db);
      expect(await settings(db)).toEqual({});
    });
  }
});
