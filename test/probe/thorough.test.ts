import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { isStateless, startMcpServer, tool } from '../support/mcp-server.ts';
import { probeServer } from './support.ts';

async function look(settings, target = {}) {
  const server = await startMcpServer({ era: 'both', ...settings });
  onTestFinished(() => server.close());
  return probeServer(server, { thorough: true, timeoutMs: 30_000, ...target });
}

const inHandshake = (change) => (result, call) => (result.tools && !isStateless(call) ? change(result) : result);

test('a slow server whose handshake outlasts the check is not broken', async () => {
  const intercept = (call) => (call.method === 'POST' ? sleep(900) : false);
  const { result, evidence } = await look({ intercept }, { timeoutMs: 4000 });
  expect(result).toMatchObject({ status: 'up', toolCount: 2 });
  expect(evidence.eras).toEqual({ stateless: 'works', handshake: null });
});

test('a list that fits the limits once but not twice is up', async () => {
  const tools = Array.from({ length: 30 }, (_, n) => tool(`t${n}`, {}, { description: 'x'.repeat(300_000) }));
  const { result, evidence } = await look({ tools });
  expect(result).toMatchObject({ status: 'up', toolCount: 30, findings: [] });
  expect(evidence.eras.handshake).toBe(null);
});

test('a throttle ends the extra tests of a thorough check', async () => {
  const asked = [];
  const intercept = (call) => call.method === 'POST' && asked.push(call.rpc.method) > 1 && call.send(429);
  expect((await look({ intercept })).result).toMatchObject({ status: 'up', findings: [{ id: 'list-unreadable' }] });
  expect(asked).toEqual(['tools/list', 'server/discover']);
});

test("each era's list has the hash of its own tools", async () => {
  const hashes = async (edit) => look({ edit }).then(({ list, olderList }) => list.hash === olderList.hash);
  expect(await hashes()).toBe(true);
  expect(await hashes(inHandshake(({ tools }) => ({ tools: tools.toReversed() })))).toBe(true);
  expect(await hashes(inHandshake(({ tools }) => ({ tools: [tools[0], { ...tools[1], title: 'a' }] })))).toBe(false);
});

test('an initialize result that strict clients refuse is a finding', async () => {
  const edit = (result) => (result.serverInfo ? { ...result, instructions: null } : result);
  expect((await look({ edit })).result).toMatchObject({
    status: 'up',
    findings: [{ id: 'initialize-result-invalid', message: expect.stringContaining('Look at instructions.') }],
  });
});
