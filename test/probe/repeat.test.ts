import { expect, onTestFinished, test, vi } from 'vitest';
import { createChecker } from '../../src/hosts/node/library.ts';
import { isStateless, SAMPLE_TOOLS, startMcpServer, tool } from '../support/mcp-server.ts';
import { oldSse } from '../support/wild/framing.ts';
import { is } from '../support/wild/kit.ts';
import { probeServer } from './support.ts';

const STATELESS = ['tools/list', 'server/discover'];
const SESSION = ['initialize', 'notifications/initialized', 'tools/list', 'DELETE'];

/** Checks a server as a monitor does, handing each check the memory of the last as stored JSON. */
async function watch(start, settings = {}) {
  const server = await start;
  onTestFinished(server.close);
  let memory = null;
  const again = async (more = {}, tools = {}) => {
    server.requests.length = 0;
    const observation = await probeServer(server, { memory, ...settings, ...more }, tools);
    memory = JSON.parse(JSON.stringify(observation.memory));
    return { ...observation, ...observation.result, calls: server.calls() };
  };
  return { server, again };
}

test('starts with what worked, on one new connection, and negotiates afresh after a failure and daily', async () => {
  const { server, again } = await watch(startMcpServer({ era: 'handshake', framing: 'sse' }));
  expect((await again()).calls).toEqual(['tools/list', ...SESSION]);
  expect((await again()).calls).toEqual(SESSION);
  expect(server.connections()).toBe(2);

  server.settings.intercept = (call) => is(call, 'tools/list') && call.send(500);
  expect((await again()).status).toBe('degraded');
  server.settings.intercept = undefined;
  expect((await again()).calls).toEqual(['tools/list', ...SESSION]);
  expect((await again({}, { now: () => Date.now() + 86_400_001 })).calls).toEqual(['tools/list', ...SESSION]);
});

test.each([
  ['handshake', 502, false],
  ['handshake', 502, true],
  ['handshake', 500, true],
  ['stateless', 502, false],
  ['stateless', 502, true],
  ['stateless', 500, true],
])('a %s opening that gets one HTTP %i fails the check (capabilities offered: %s)', async (era, status, offer) => {
  const { server, again } = await watch(startMcpServer({ era }), { offerCapabilities: offer });
  await again();
  let failures = 1;
  server.settings.intercept = (call) => failures-- > 0 && call.send(status);
  expect((await again()).error?.code).toBe('http_server_error');
  expect((await again()).status).toBe('up');
});

test('so does one 502 for the stream of the old transport', async () => {
  const { memory } = await (await watch(oldSse()())).again();
  const { again } = await watch(
    startMcpServer({ era: 'handshake', intercept: (call) => call.method === 'GET' && call.send(502) }),
  );
  expect(await again({ memory })).toMatchObject({ error: { code: 'http_server_error' }, calls: ['GET'] });
});

test('remembers the old transport', async () => {
  const { again } = await watch(oldSse()());
  await again();
  expect((await again()).calls).toEqual(['GET', ...SESSION.slice(0, 3)]);
});

test.each([
  ['handshake', 'stateless'],
  ['stateless', 'handshake'],
])('a server that moves from %s to %s never fails a check', async (era, next) => {
  const { server, again } = await watch(startMcpServer({ era }));
  const before = await again();
  server.settings.era = next;
  expect(await again()).toMatchObject({ status: 'up', toolsHash: before.toolsHash });
  expect((await again()).calls).toEqual(next === 'handshake' ? SESSION : STATELESS);
});

test('a finding from negotiation stays while negotiation is skipped', async () => {
  const { again } = await watch(
    startMcpServer({ era: 'handshake', intercept: (call) => isStateless(call) && call.send(500) }),
  );
  const first = await again();
  expect(first.findings).toHaveLength(1);
  expect(await again()).toMatchObject({ findings: first.findings, calls: SESSION });
});

test.each(['stateless', 'handshake'])('an unchanged %s list is not parsed again, and a changed one is', async (era) => {
  const tools = [tool('first_marker'), tool('odd name')];
  const { server, again } = await watch(startMcpServer({ era, tools, pageSize: 1, framing: 'sse' }), {
    expectedTools: ['odd name'],
  });
  const first = await again();
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const second = await again();
  expect(parse.mock.calls.filter(([text]) => text.includes('first_marker'))).toEqual([]);
  expect(second).toMatchObject({
    status: 'up',
    toolsHash: first.toolsHash,
    findings: first.findings,
    server: first.server,
  });
  expect(second.list.read()).toEqual(tools);

  expect((await again({ expectedTools: ['other'] })).error.code).toBe('mcp_missing_tools');
  await again();
  server.settings.tools = [tools[0], tool('new')];
  expect(await again()).toMatchObject({ status: 'degraded', error: { code: 'mcp_missing_tools' }, toolCount: 2 });
});

test('two eras alternate; a broken one is checked again, and a retired one is forgotten', async () => {
  const { server, again } = await watch(startMcpServer({ era: 'both' }), { alternateEras: true });
  const turns = async (count) => {
    const seen = [];
    for (let turn = 0; turn < count; turn++) {
      const { status, olderEra } = await again();
      seen.push(`${status} ${olderEra ? 'older' : 'newer'}`);
    }
    return seen;
  };
  expect((await again({ thorough: true })).evidence.eras).toEqual({ stateless: 'works', handshake: 'works' });
  expect(await turns(4)).toEqual(['up older', 'up newer', 'up older', 'up newer']);

  server.settings.intercept = (call) => is(call, 'initialize') && call.send(500);
  expect(await turns(3)).toEqual(['down older', 'down older', 'down older']);
  expect((await again({ thorough: true })).findings.map(({ id }) => id)).toEqual(['handshake-fails']);
  server.settings.intercept = undefined;
  expect(await turns(2)).toEqual(['up older', 'up newer']);

  server.settings.intercept = (call) => isStateless(call) && call.send(500);
  expect(await turns(3)).toEqual(['up older', 'degraded older', 'degraded older']);
  server.settings.intercept = undefined;
  expect(await turns(1)).toEqual(['up newer']);

  server.settings.intercept = (call) => is(call, 'initialize') && call.send(429);
  expect((await again({ thorough: true })).status).toBe('up');
  server.settings.intercept = undefined;
  expect(await turns(2)).toEqual(['up older', 'up newer']);

  server.settings.era = 'stateless';
  expect(await turns(3)).toEqual(['up newer', 'up newer', 'up newer']);
  expect((await again()).calls).toEqual(STATELESS);
  expect(server.sessions.size).toBe(0);
});

test('a checker reports drift from its last whole list, and an emptied list is no removal', async () => {
  const server = await startMcpServer();
  onTestFinished(server.close);
  const checker = createChecker(server.url);
  expect(await checker.check()).toMatchObject({ firstSeen: true, drift: null });
  server.settings.tools = SAMPLE_TOOLS.toReversed();
  expect(await checker.check()).toMatchObject({ firstSeen: false, drift: { changed: false } });
  server.settings.tools = [];
  expect(await checker.check()).toMatchObject({ status: 'degraded', drift: null });
  server.settings.tools = [SAMPLE_TOOLS[0]];
  expect((await checker.check()).drift).toMatchObject({ severity: 'breaking', removed: ['fetch'] });
});
