import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { getOrCreate } from '../../src/base/memo.ts';
import { startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { errorsOf, monitorsOf, withPostgres } from './harness.ts';

const MONITORS = 2000;
const INTERVAL_MS = 20_000;
const HOST_CONCURRENCY = 32;
const LIMIT = ['--host-concurrency', String(HOST_CONCURRENCY)];

const setUp = withPostgres();

test('three nodes check 2,000 monitors once each turn, and two carry on for a killed one', async () => {
  const { startNode, startNodes, config, sql } = await setUp();
  const probes = new Map();
  let stalled = null;
  const target = await startTarget({
    async intercept({ rpc, path }) {
      if (rpc?.method === 'tools/list') probes.set(path.slice(1), (probes.get(path.slice(1)) ?? 0) + 1);
      if (stalled) await new Promise((resume) => stalled.push(resume));
    },
  });
  const monitors = monitorsOf(target, MONITORS);
  const file = config('lookout.yaml', { defaults: { interval: INTERVAL_MS / 1000 }, monitors });
  const survivors = await startNodes(2, LIMIT);
  const victim = await startNode([...file, ...LIMIT]);

  const storedChecks = () =>
    sql(`select name, brief, (select sum(checks)::int from spans where subject = id) as checks from monitors`);
  // A check that ran twice is stored once, so the probes would gain on the stored checks. A busy machine may cost a
  // monitor a check now and then, so each needs only two turns in a row in which they do not.
  const surplus = new Map();
  const firstSeenAt = new Map();
  await eventually(async () => {
    await sleep(1000);
    for (const { name, checks } of await storedChecks()) {
      if (!checks || surplus.has(name)) continue;
      const extra = probes.get(name) - checks;
      if (checks >= getOrCreate(firstSeenAt, `${name} ${extra}`, () => checks) + 2) surplus.set(name, extra);
    }
    expect(surplus.size).toBe(MONITORS);
  }, 180_000);

  // The target stalls until it has more requests than two nodes may send, so that the third dies with checks in hand.
  stalled = [];
  await eventually(() => expect(stalled.length).toBeGreaterThan(2 * HOST_CONCURRENCY));
  victim.child.kill('SIGKILL');
  const killedAt = Date.now();
  for (const resume of stalled) resume();
  stalled = null;
  const resumedAfter = new Map();
  await eventually(async () => {
    await sleep(1000);
    for (const { name, brief } of await storedChecks()) {
      const wait = Date.parse(JSON.parse(brief).checkedAt) - killedAt;
      if (wait > 0 && !resumedAfter.has(name)) resumedAfter.set(name, wait);
    }
    expect(resumedAfter.size).toBe(MONITORS);
  }, 120_000);
  expect(Math.max(...resumedAfter.values())).toBeLessThan(2 * INTERVAL_MS);

  await Promise.all(survivors.map((node) => node.stop()));
  const orphans = (await storedChecks()).filter(({ name, checks }) => probes.get(name) - checks > surplus.get(name));
  expect(orphans.length).toBeGreaterThan(0);
  expect([await sql('select id from incidents'), errorsOf(...survivors)]).toEqual([[], []]);
}, 400_000);
