import { expect, test } from 'vitest';
import { hashTools, pinSnapshot } from '../../src/service/history/snapshots.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';
import { headlines, startMonitor } from './harness.ts';

const [search, fetchTool] = SAMPLE_TOOLS;
const server = { instructions: 'Prices are in cents.', prompts: [{ name: 'triage' }] };

/** Rewrites a monitor's progress as version 0.1.0 stored it: snapshots of tools alone, and none of the newer keys. */
async function asReleased({ service, db, created, tenant }, baselineTools, latestTools, edit) {
  const { progress } = await db.first(db.query.selectFrom('monitors').select('progress'));
  const { health, lists, span, latency, thoroughAt, server } = JSON.parse(progress);
  const [baselineHash, hash] = await Promise.all(
    Object.entries({ baseline: baselineTools, latest: latestTools }).map(async ([role, tools]) => {
      const hash = await hashTools(service, { tools });
      await db.batch(await pinSnapshot(service, created.id, role, hash, { tools }, tenant.id));
      return hash;
    }),
  );
  const { outage, drift, blind } = health.tracks;
  const latest = { hash, count: latestTools.length, observedAt: service.now(), changedAt: null, wordingKeptAt: null };
  const released = {
    health: { ...health, tracks: { outage, drift, blind } },
    lists: { latest, baselineHash, harmlessHash: null, drifted: null, passedOver: [] },
    ...{ span, latency, thoroughAt, server, memory: {} },
  };
  edit?.(released, lists);
  await db.write(db.query.updateTable('monitors').set({ progress: JSON.stringify(released) }));
}

test('a released monitor adopts the other parts without drift, and then watches them', async () => {
  const tools = (offered) => (offered?.sampling ? [...SAMPLE_TOOLS, tool('sample')] : SAMPLE_TOOLS);
  const started = await startMonitor({ server: { ...server, tools } });
  const { check, read, events, target } = started;
  await asReleased(started, SAMPLE_TOOLS, SAMPLE_TOOLS);
  await check(4);
  expect(await read()).toMatchObject({
    state: 'up',
    drift: null,
    lastCheck: { toolCount: 2, drift: { changed: false } },
  });
  expect([await events(), (await read('/drift')).items]).toEqual([[], []]);
  target.settings.prompts = [];
  await check(3);
  expect((await read()).drift.prompts.removed).toEqual(['triage']);
});

test.each([
  ['its first check', null],
  ['an edit before its first check', { drift_tools: ['*'] }],
])('text that a released monitor let pass raises no drift at %s', async (_, patch) => {
  const reworded = [{ ...search, description: 'Looks for reports.' }, fetchTool];
  const started = await startMonitor({ server: { ...server, tools: reworded } });
  await asReleased(started, SAMPLE_TOOLS, reworded, ({ lists }) => {
    lists.harmlessHash = lists.latest.hash;
  });
  if (patch) await started.call('PATCH', started.path, patch);
  await started.check(4);
  expect(await started.read()).toMatchObject({ state: 'up', drift: null });
});

test('a tool that a released monitor let pass raises no drift, though a client refuses it', async () => {
  const tools = [...SAMPLE_TOOLS, tool('tag', { ids: { type: 'array' } })];
  const started = await startMonitor({ server: { ...server, tools }, input: { drift_scope: 'breaking' } });
  await asReleased(started, SAMPLE_TOOLS, tools, ({ lists }) => {
    lists.harmlessHash = lists.latest.hash;
  });
  await started.check(4);
  expect(await started.read()).toMatchObject({ state: 'up', drift: null });

  // The same change counts if that version had not seen it yet.
  await asReleased(started, SAMPLE_TOOLS, SAMPLE_TOOLS);
  await started.check(4);
  expect((await started.read()).openIncidents).toMatchObject([{ kind: 'drift' }]);
});

test("a released monitor's open drift is not announced again, and its old hash accepts it", async () => {
  const started = await startMonitor({ server });
  const { check, target, events, call, path } = started;
  await check();
  target.settings.tools = [search];
  await check(3);
  let toolsHash;
  await asReleased(started, SAMPLE_TOOLS, [search], ({ health, lists }, { drifted }) => {
    toolsHash = lists.latest.hash;
    const cause = { ...drifted.cause, key: 'a released key' };
    lists.drifted = { toolsHash, driftHash: drifted.driftHash, cause };
    Object.assign(health.tracks.drift.incident, { cause, told: [cause.key] });
  });
  await check(5);
  expect(headlines(await events())).toEqual(['incident.opened drift']);
  expect((await call('POST', `${path}/accept`, { tools_hash: toolsHash })).body.state).toBe('up');
});
