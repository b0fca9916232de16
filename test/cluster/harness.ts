import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeEach, onTestFinished } from 'vitest';
import { startServer } from '../support/mcp-server.ts';
import { need } from '../support/needs.ts';
import { initdb, startPostgres } from '../support/postgres.ts';
import { NO_DNS } from '../support/registry.ts';
import { createInstallation } from '../support/serve.ts';

/** Gives the tests of a file one PostgreSQL server, and `setUp()` for an empty database in it. */
export function withPostgres() {
  let postgres = null;
  beforeEach(async (context) => {
    need(context, initdb, 'PostgreSQL');
    postgres ??= await startPostgres();
  });
  afterAll(() => postgres?.close());

  return async function setUp() {
    const url = await postgres.createDatabase();
    const install = createInstallation({ ...NO_DNS, LOOKOUT_DB: url, LOOKOUT_SECRET: 'the secret of a test cluster' });

    async function sql(text) {
      const client = new pg.Client(url);
      await client.connect();
      return (await client.query(text).finally(() => client.end())).rows;
    }

    /** Saves a config file, and gives the flags that name it. JSON is YAML. */
    function config(name, content) {
      const path = join(install.dir, name);
      writeFileSync(`${path}~`, JSON.stringify(content));
      renameSync(`${path}~`, path);
      return ['--config', path];
    }

    const startNode = (args = []) => install.serve(['--allow-private', '127.0.0.0/8', '--rate-limit', '0', ...args]);
    /** All at the same moment. */
    const startNodes = (length, args) => Promise.all(Array.from({ length }, () => startNode(args)));
    return { ...install, postgres, url, sql, config, startNode, startNodes };
  };
}

/** A webhook channel for a config file. `heard` lists what it accepted, and it refuses all while `refusing`. */
export async function startHook() {
  const server = await startServer(({ headers, rpc, send }) => {
    if (!hook.refusing) hook.heard.push({ id: headers['webhook-id'], type: rpc.type, monitor: rpc.data.monitor.name });
    send(hook.refusing ? 500 : 204);
  });
  onTestFinished(() => server.close());
  const hook = {
    channel: {
      name: 'ops',
      type: 'webhook',
      url: server.url,
      secret: `whsec_${btoa('the secret of a test webhook....')}`,
    },
    refusing: false,
    heard: [],
    /** A repeat of an event, which has its id, counts once. */
    typesFor: (name) =>
      hook.heard
        .filter(({ monitor }) => monitor === name)
        .filter(({ id }, index, all) => id !== all[index - 1]?.id)
        .map(({ type }) => type),
  };
  return hook;
}

/** Monitors named 0, 1, …, each with its name as its path. */
export const monitorsOf = (target, length) =>
  Array.from({ length }, (_, index) => ({ name: String(index), url: `${target.origin}/${index}` }));

export const errorsOf = (...nodes) =>
  nodes.flatMap((node) => node.output().split('\n')).filter((line) => /"level":"error"|Warning/.test(line));
