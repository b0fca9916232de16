import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { REQUESTS_PER_HOST } from '../../src/service/context.ts';
import { startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { errorsOf, monitorsOf, withPostgres } from './harness.ts';

const MONITORS = 2000;
const INTERVAL_MS = 20_000;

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
  const survivors = await startNodes(2);
  const victim = await startNode(file);

  const storedChecks = () =>
    sql(`select name, brief, (select sum(checks)::int from spans where subject = id) as checks from monitors`);
  // A check that ran twice is stored once, and would leave its monitor's two counts apart for good.
  const unproven = new Set(monitors.map(({ name }) => name));
  await eventually(async () => {
    await sleep(1000);
    for (const { name, checks } of await storedChecks()) {
      if (checks >= 2 && checks === probes.get(name)) unproven.delete(name);
    }
    expect(unproven.size).toBe(0);
  }, 180_000);

  // The target stalls until it has more requests than two nodes may send, so that the third dies with checks in hand.
  stalled = [];
  await eventually(() => expect(stalled.length).toBeGreaterThan(2 * REQUESTS_PER_HOST));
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
  const orphans = (await storedChecks()).filter(({ name, checks }) => probes.get(name) > checks);
  expect(orphans.length).toBeGreaterThan(0);
  expect([await sql('select id from incidents'), errorsOf(...survivors)]).toEqual([[], []]);
}, 400_000);
