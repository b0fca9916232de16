import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { PostgresDriver } from '../../src/hosts/node/storage/postgres.ts';
import { failing, startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { monitorsOf, startHook, withPostgres } from './harness.ts';

const setUp = withPostgres();

test('a node that wakes from a freeze past its leases writes neither its old results nor its config file', async () => {
  const { startNode, config, sql } = await setUp();
  const stalled = [];
  const target = await startTarget({ intercept: (call) => stalled.push(call) });
  const declared = { defaults: { interval: 8, confirm_for: 0 }, monitors: monitorsOf(target, 4) };
  const frozen = await startNode(config('frozen.yaml', declared));
  await eventually(() => expect(new Set(stalled.map(({ path }) => path)).size).toBe(4));
  frozen.child.kill('SIGSTOP');

  // When it wakes, it finds that its checks have failed and that its file has lost the monitors.
  target.settings.intercept = null;
  for (const call of stalled) failing(call);
  config('frozen.yaml', { monitors: [] });
  const heir = await startNode(config('heir.yaml', declared));
  await eventually(() => expect(heir.output()).toContain('the config file was applied'));
  const statuses = async () => (await sql('select status from spans')).map(({ status }) => status);
  await eventually(async () =>
    expect(await sql("select distinct subject from spans where status = 'up'")).toHaveLength(4),
  );

  const asked = target.requests.length;
  frozen.child.kill('SIGCONT');
  await eventually(() => expect(frozen.output()).toContain("another node's config file is in force"));
  await eventually(() => expect(target.requests.length).toBeGreaterThan(asked));
  await sleep(1500);
  expect(await frozen.stop()).toBe(0);
  expect(new Set(await statuses())).toEqual(new Set(['up']));
  const rows = await sql('select brief from monitors');
  expect(rows.map(({ brief }) => JSON.parse(brief).status)).toEqual(['up', 'up', 'up', 'up']);
});

test('a node that freezes inside a transaction keeps no lock', async () => {
  const { startNode, config, sql, url } = await setUp();
  const target = await startTarget();
  const node = await startNode(config('lookout.yaml', {}));
  // Holding a table that a first check writes stops its batch halfway, with the monitor's row locked.
  const blocker = new pg.Client(url);
  await blocker.connect();
  onTestFinished(() => blocker.end());
  await blocker.query('begin; lock table snapshots in exclusive mode');
  config('lookout.yaml', { monitors: monitorsOf(target, 1) });
  const waiting =
    "select 1 from pg_stat_activity where wait_event_type = 'Lock' and query like 'insert into \"snapshots\"%'";
  await eventually(async () => expect(await sql(waiting)).toHaveLength(1));
  node.child.kill('SIGSTOP');
  await blocker.query('commit');

  // Waits for the lock. A batch that had needed its node to go on would have been undone by a timeout.
  const [{ brief }] = await sql('select brief from monitors for update');
  expect(JSON.parse(brief)).toMatchObject({ status: 'up' });
});

test('a crash and a restart of PostgreSQL lose no event, and the nodes go on by themselves', async () => {
  const { startNodes, config, sql, postgres } = await setUp();
  const [target, hook] = [await startTarget({ intercept: failing }), await startHook()];
  hook.refusing = true;
  const monitors = monitorsOf(target, 20);
  const declared = { defaults: { interval: 6, confirm_for: 0 }, monitors, channels: [hook.channel] };
  const nodes = await startNodes(2, config('lookout.yaml', declared));
  const health = () => Promise.all(nodes.map(async (node) => (await node.request('GET', '/health')).status));
  async function interrupt(signal) {
    await postgres.stop(signal);
    expect(await health()).toEqual([503, 503]);
    await sleep(1500);
    await postgres.start();
  }

  // Some incidents are open and undelivered by now, and the rest are being confirmed.
  await eventually(async () => expect(await sql('select seq from deliveries')).not.toEqual([]));
  await interrupt('SIGQUIT');
  hook.refusing = false;
  await eventually(async () => expect(await sql('select id from incidents')).toHaveLength(20));
  target.settings.intercept = null;
  await eventually(async () => expect(await sql('select id from incidents where ended_at > 0')).not.toEqual([]));
  await interrupt('SIGINT');

  await eventually(() => {
    for (const { name } of monitors) expect(hook.typesFor(name)).toEqual(['incident.opened', 'incident.resolved']);
  }, 90_000);
  expect(await health()).toEqual([200, 200]);
});

test('a node that stops reading in the middle of a large reply loses its locks', async () => {
  const { sql, url } = await setUp();
  await sql('create table rows as select generate_series(1, 64) as id');
  const driver = new PostgresDriver(url);
  onTestFinished(() => driver.close());
  const connected = once(driver.pool, 'connect');
  await driver.read({ sql: 'select 1', parameters: [] });
  const { stream } = (await connected)[0].connection;
  stream.pause();
  const claim = { sql: "update rows set id = 0 returning repeat('x', 1000000)", parameters: [] };
  const outcome = driver.batch([claim]).catch(() => 'failed');
  await eventually(async () =>
    expect(await sql("select 1 from pg_stat_activity where wait_event = 'ClientWrite'")).toHaveLength(1),
  );
  expect(await sql('select id from rows where id > 0 for update')).toHaveLength(64);
  stream.destroy();
  expect(await outcome).toBe('failed');
});
