import { expect, test, vi } from 'vitest';
import { runYielding } from '../../src/base/steps.ts';
import { diffSnapshotsSteps } from '../../src/drift/diff.ts';
import { BytePool } from '../../src/net/byte-pool.ts';
import { withBytePool } from '../../src/service/context.ts';
import { probeLocally } from '../../src/service/locations/probe-locally.ts';
import { diffToolsSteps } from '../drift/diff.ts';
import { startMonitor } from '../monitors/harness.ts';
import { mcpServer } from '../support/cli.ts';
import { isStateless, SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';
import { startService } from '../support/service.ts';

vi.mock('../../src/drift/diff.ts', { spy: true });

/** About a megabyte. */
const LARGE = Array.from({ length: 100 }, (_, n) => tool(`t${n}`, {}, { description: 'x'.repeat(10_000) }));

test('other work goes on during a long comparison', async () => {
  const listOf = (type) => Array.from({ length: 5000 }, (_, n) => tool(`t${n}`, { query: { type } }));
  let turns = 0;
  const timer = setInterval(() => turns++);
  const drift = await runYielding(diffToolsSteps(listOf('string'), listOf('number')));
  clearInterval(timer);
  expect(drift.modified).toHaveLength(5000);
  expect(turns).toBeGreaterThan(1);
});

test('one change is compared once, for the baseline, the history and a caller who asks later', async () => {
  const { target, check, call, read } = await startMonitor();
  await check();
  const { toolsHash: since } = (await call('POST', '/v1/check', { url: target.url })).body;
  target.settings.tools = SAMPLE_TOOLS.slice(1);
  vi.mocked(diffSnapshotsSteps).mockClear();
  await check(3);
  expect((await read()).drift.removed).toEqual(['search']);
  for (let i = 0; i < 2; i++)
    expect((await call('POST', '/v1/check', { url: target.url, since })).body.drift.removed).toEqual(['search']);
  expect(diffSnapshotsSteps).toHaveBeenCalledTimes(1);
});

test("an on-demand check reads no drift from the handshake's list of a stateless server", async () => {
  const { signUp } = await startService();
  const { call } = await signUp();
  const { url, settings } = await mcpServer({
    era: 'both',
    edit: (result, rpc) => (result.tools && !isStateless(rpc) ? { tools: SAMPLE_TOOLS.slice(1) } : result),
  });
  const check = async () => (await call('POST', '/v1/check', { url })).body;
  await check();
  settings.intercept = (rpc) => isStateless(rpc) && rpc.send(500);
  expect(await check()).toMatchObject({ toolCount: 1, drift: null });
  settings.intercept = null;
  expect(await check()).toMatchObject({ toolCount: 2, drift: { changed: false } });
});

/** A pool that one job has overdrawn, and keeps so until `release` is called. */
async function startFullPool(maxWaitMs = undefined) {
  const { service, signUp } = await startService({ pool: new BytePool(1000, maxWaitMs) });
  const large = await mcpServer({ tools: LARGE });
  const probe = (url, timeoutMs) => withBytePool(service, (metered) => probeLocally(metered, { url, timeoutMs }, true));
  const release = await new Promise((resolve) => {
    withBytePool(service, async (metered) => {
      await probeLocally(metered, { url: large.url }, true);
      await new Promise(resolve);
    });
  });
  return { signUp, large, probe, release };
}

test('a large reply waits for the pool, which costs its server no time, and a small one does not wait', async () => {
  const { large, probe, release } = await startFullPool();
  const done = vi.fn();
  const waiting = probe(large.url, 3000).finally(done);
  expect((await probe((await mcpServer()).url)).observation.result.status).toBe('up');
  await new Promise((resolve) => setTimeout(resolve, 3500));
  expect(done).not.toHaveBeenCalled();
  release();
  expect((await waiting).observation.result).toMatchObject({ status: 'up', toolCount: 100 });
});

test('a wait for the pool that times out is our failure, and is not recorded', async () => {
  const { signUp, large, release } = await startFullPool(50);
  const { call } = await signUp();
  expect((await call('POST', '/v1/check', { url: large.url })).status).toBe(503);
  expect((await call('GET', `/probe?target=${large.url}`)).status).toBe(503);
  expect((await call('GET', `/v1/status?url=${large.url}`)).body.checks).toBe(0);
  release();
});

test('more large checks than their host has slots for all end, page after page', async () => {
  const { signUp } = await startService({ pool: new BytePool(1000) });
  const { call } = await signUp();
  const { url, sessions } = await mcpServer({ era: 'handshake', tools: LARGE, pageSize: 40 });
  const replies = await Promise.all(Array.from({ length: 14 }, (_, n) => call('POST', '/v1/check', { url: url + n })));
  expect(replies.map(({ body }) => body.toolCount)).toEqual(Array(14).fill(100));
  expect(sessions.size).toBe(0);
});
