import { expect, test } from 'vitest';
import { HOUR_MS } from '../../src/base/time.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';

const needsToken = (call) =>
  call.headers.authorization === 'Bearer monitor-secret'
    ? undefined
    : call.send(401, '', { 'www-authenticate': 'Bearer realm="x"' });

async function setUp(options) {
  const monitor = await startMonitor(options);
  const url = `${monitor.target.origin}/path-secret/mcp?token=query-secret`;
  async function ask(name, input = {}, key = monitor.key) {
    const { body } = await monitor.request('POST', '/mcp', {
      key,
      headers: { accept: 'application/json, text/event-stream' },
      body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } },
    });
    const { result } = body.result ? body : JSON.parse(/^data: (.*)$/m.exec(body)[1]);
    return result.structuredContent ?? { failure: result.content[0].text };
  }
  return { ...monitor, url, ask };
}

onEveryDatabase('a monitored URL', ({ open }) => {
  test("an agent gets the monitor's drift and list during a breaking incident", async () => {
    const { target, check, clock, url, ask, call, created } = await setUp({
      db: await open(),
      server: { tools: [tool('search'), tool('fetch')] },
    });
    await check();
    const before = new Date(clock.now() + 1).toISOString();
    const first = await ask('get_known_tools', { url });
    clock.advance(HOUR_MS);
    target.settings.tools = [tool('search')];
    await check(4);

    const monitor = { id: created.id, state: 'degraded', openIncidents: [{ kind: 'drift' }] };
    const drifted = { drift: { changed: true, severity: 'breaking', removed: ['fetch'] }, monitor };
    for (const since of [before, first.toolsHash, first.snapshotHash, undefined, undefined]) {
      expect(await ask('check_schema_drift', { url, since })).toMatchObject(drifted);
    }
    expect(await ask('check_mcp_endpoint', { url, include_tools: true })).toMatchObject({
      ...drifted,
      tools: [tool('search')],
    });

    target.settings.tools = [tool('search'), tool('newer')];
    await check();
    expect(await ask('get_known_tools', { url })).toMatchObject({ toolCount: 2, monitor });
    expect(await ask('get_uptime', { url })).toMatchObject({
      successPercent: 100,
      incidents: [{ kind: 'drift' }],
      monitor,
    });
    const changes = (await call('GET', `/v1/drift?url=${encodeURIComponent(url)}`)).body.items;
    expect(changes.map(({ drift }) => [drift.added, drift.removed])).toEqual([
      [['newer'], []],
      [[], ['fetch']],
    ]);
  });

  test('is found among many on its host, also when an earlier version stored it', async () => {
    const { target, check, call, url, ask, db, created } = await setUp({ db: await open(), input: { name: 'z-last' } });
    await check();
    for (let index = 0; index < 110; index++)
      await call('POST', '/v1/monitors', { url: `${target.origin}/${index}`, paused: true });
    await db.write(db.query.updateTable('monitors').set({ url_hash: null }));
    for (let round = 0; round < 2; round++) expect((await ask('get_uptime', { url })).monitor.id).toBe(created.id);
    expect(await ask('get_uptime', { url: `${url}2` })).not.toHaveProperty('monitor');
  });
});

test("a probing tool uses the monitor's credentials, for its owner alone", async () => {
  const input = { headers: { Authorization: 'Bearer monitor-secret' } };
  const { url, ask, signUp, call } = await setUp({ server: { intercept: needsToken }, input });
  expect(await ask('check_mcp_endpoint', { url })).toMatchObject({
    status: 'up',
    toolCount: 2,
    monitor: { state: 'up' },
  });
  const connected = await ask('connect_check', { url });
  expect(connected).toMatchObject({ status: 'up', toolCount: 2 });
  expect(JSON.stringify(connected)).not.toContain('monitor-secret');

  const { key } = await signUp();
  for (const name of ['check_mcp_endpoint', 'connect_check'])
    expect((await ask(name, { url }, key)).status).toBe('auth_required');
  const own = await call('POST', '/v1/check', { url, headers: { Authorization: 'Bearer another' } });
  expect([own.body.status, own.body.monitor]).toEqual(['auth_required', undefined]);
  expect((await ask('get_uptime', { url })).lastCheck.status).toBe('up');
});

test("no route or tool makes the monitor's calls, or ends their outage", async () => {
  let calls = 0;
  function onCall() {
    calls++;
    return { ...textResult('The database is down'), isError: true };
  }
  const server = { tools: [readOnlyTool('search')], onCall };
  const { check, url, ask, call, clock } = await setUp({ server, input: { calls: [{ tool: 'search' }] } });
  await check(4);
  const before = calls;
  expect(before).toBeGreaterThan(0);
  for (const name of ['check_mcp_endpoint', 'check_schema_drift', 'connect_check', 'check_mcp_endpoint']) {
    clock.advance(20_000);
    expect(await ask(name, { url })).not.toHaveProperty('failure');
  }
  expect((await call('POST', '/v1/check', { url })).body.monitor).toMatchObject({
    state: 'down',
    openIncidents: [{ code: 'mcp_call_failed' }],
  });
  expect((await call('POST', '/v1/check', { url, calls: [{ tool: 'search' }] })).status).toBe(400);
  expect((await ask('check_mcp_endpoint', { url, calls: [{ tool: 'search' }] })).failure).toContain('calls');
  expect(calls).toBe(before);
});

test('list_monitors and get_incidents answer for the key alone', async () => {
  const { target, check, url, ask, call, created, signUp } = await setUp({
    input: { name: 'docs', labels: { team: 'payments' } },
  });
  const names = async (input, key) => (await ask('list_monitors', input, key)).items.map(({ name }) => name);
  target.settings.intercept = failing;
  await check(4);
  await call('POST', '/v1/monitors', { name: 'another', url: `${target.origin}/other`, paused: true });

  expect(await names({})).toEqual(['docs', 'another']);
  expect([await names({ q: 'anoth' }), await names({ label: 'team:payments' })]).toEqual([['another'], ['docs']]);
  const listed = await ask('list_monitors', { state: 'down' });
  expect(listed.items).toMatchObject([
    { id: created.id, lastCheck: { status: 'down' }, openIncidents: [{ kind: 'outage' }] },
  ]);
  expect(JSON.stringify(listed)).not.toContain('query-secret');

  for (const monitor of [undefined, created.id, 'docs', url]) {
    expect((await ask('get_incidents', { monitor, open: true })).items).toMatchObject([
      { kind: 'outage', monitorName: 'docs' },
    ]);
  }
  for (const input of [{ open: false }, { monitor: 'another' }])
    expect((await ask('get_incidents', input)).items).toEqual([]);

  const { key } = await signUp();
  expect(await names({}, key)).toEqual([]);
  expect((await ask('get_incidents', { monitor: created.id }, key)).failure).toContain('not_found');
  for (const name of ['list_monitors', 'get_incidents'])
    expect((await ask(name, {}, null)).failure).toContain('unauthorized');
});

test("an agent's checks of a paused monitor's server alert nobody", async () => {
  const { target, check, url, ask, call, path, clock, events } = await setUp();
  await check();
  await call('PATCH', path, { paused: true });
  target.settings.intercept = failing;
  for (let round = 0; round < 4; round++) {
    clock.advance(60_000);
    expect(await ask('check_mcp_endpoint', { url })).toMatchObject({ status: 'down', monitor: { state: 'paused' } });
  }
  expect(await events()).toEqual([]);
});
