import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, onTestFinished } from 'vitest';
import { PostgresDriver } from '../../src/hosts/node/storage/postgres.ts';
import { SqliteDriver } from '../../src/hosts/node/storage/sqlite.ts';
import { D1Driver } from '../../src/hosts/worker/d1.ts';
import { Database } from '../../src/store/database.ts';
import { migrate } from '../../src/store/migrations.ts';
import { need } from './needs.ts';
import { initdb, startPostgres } from './postgres.ts';

async function startSqlite() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-sqlite-'));
  let files = 0;
  return {
    async create() {
      const path = join(dir, `${++files}.db`);
      return () => new SqliteDriver(path);
    },
    close: () => rmSync(dir, { recursive: true, force: true }),
  };
}

async function startCluster() {
  const cluster = await startPostgres();
  return {
    async create() {
      const url = await cluster.createDatabase();
      return () => new PostgresDriver(url);
    },
    close: cluster.close,
  };
}

// Miniflare's own proxy blocks on a round trip for every `prepare` and `bind`, so whole calls are relayed instead.
const D1_RELAY = `export default {
  async fetch(request, env) {
    const { name, statements, batch } = await request.json();
    try {
      const bound = statements.map(({ sql, values }) => env[name].prepare(sql).bind(...values));
      return Response.json(await (batch ? env[name].batch(bound) : bound[0].all()));
    } catch (error) {
      return new Response(error.message, { status: 500 });
    }
  },
};`;

async function startD1() {
  const { Miniflare } = await import('miniflare');
  const names = Array.from({ length: 100 }, (_, index) => `DB${index}`);
  const miniflare = new Miniflare({ modules: true, script: D1_RELAY, cf: false, d1Databases: [...names] });
  const url = await miniflare.ready;
  return {
    async create() {
      const name = names.pop();
      async function relay(statements, batch) {
        const response = await fetch(url, { method: 'POST', body: JSON.stringify({ name, statements, batch }) });
        if (!response.ok) throw new Error(await response.text());
        return response.json();
      }
      const statement = (sql, values = []) => ({
        sql,
        values,
        bind: (...bound) => statement(sql, bound),
        all: () => relay([{ sql, values }], false),
      });
      return () => new D1Driver({ prepare: (sql) => statement(sql), batch: (statements) => relay(statements, true) });
    },
    close: () => miniflare.dispose(),
  };
}

const ENGINES = { sqlite: startSqlite, postgres: startCluster, d1: startD1 };

/**
 * Runs a suite once on each of SQLite, PostgreSQL and D1. Inside a test, `open()` gives a new, migrated database, and
 * `empty()` a function that opens connections to a new one without tables. `LOOKOUT_TEST_DB=sqlite` narrows the run.
 */
export function onEveryDatabase(title, suite) {
  const engines = process.env.LOOKOUT_TEST_DB?.split(',') ?? Object.keys(ENGINES);
  describe.each(engines)(`${title} on %s`, (engine) => {
    let running = null;
    beforeEach(async (context) => {
      if (engine === 'postgres') need(context, initdb, 'PostgreSQL');
      running ??= await ENGINES[engine]();
    });
    afterAll(() => running?.close());

    async function empty() {
      const connect = await running.create();
      return () => {
        const db = new Database(connect());
        onTestFinished(() => db.close());
        return db;
      };
    }

    async function open() {
      const db = (await empty())();
      await migrate(db);
      return db;
    }

    suite({ engine, open, empty });
  });
}
