import { describe, expect, test } from 'vitest';
import { checkMonitorNow } from '../../src/service/monitors/check-now.ts';
import { monitorFacts } from '../../src/service/monitors/facts.ts';
import { tryPatch } from '../../src/service/monitors/trial.ts';
import { startFrom } from '../locations/harness.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';
import { headlines, startMonitor } from './harness.ts';

const tools = [readOnlyTool('search'), tool('create_draft', { title: { type: 'string' } })];
const search = { tool: 'search', arguments: { query: 'argument-secret' } };
const draft = { tool: 'create_draft', allow_side_effects: true, every: '15m' };
const noDatabase = () => textResult('The database is down', { isError: true });

async function startCalling(calls, server = {}, input = {}) {
  const started = await startMonitor({ input: { calls, ...input }, server: { tools, ...server } });
  const made = (name) =>
    started.target.requests.filter(({ rpc }) => rpc?.method === 'tools/call' && rpc.params.name === name);
  return { ...started, made, owner: { tenant: started.tenant, address: '203.0.113.7' } };
}

test('a monitor without calls never makes one', async () => {
  const { check, target } = await startCalling(undefined, { era: 'both', prompts: [{ name: 'p' }] });
  await check(4);
  expect(target.calls().filter((method) => /call|get$|read/.test(method))).toEqual([]);
});

test('a failing call is an outage, and its outcome reaches the alert, the incident and the metrics', async () => {
  const { check, read, target, events, service, tenant } = await startCalling([search]);
  await check();
  target.settings.onCall = noDatabase;
  await check(3);
  const { state, openIncidents } = await read();
  expect({ state, openIncidents }).toMatchObject({
    state: 'down',
    openIncidents: [{ kind: 'outage', code: 'mcp_call_failed' }],
  });
  const calls = [{ name: 'search', ok: false, message: expect.stringContaining('The database is down') }];
  expect((await events())[0].data.calls).toMatchObject(calls);
  expect((await read(`/incidents/${openIncidents[0].id}`)).attempts[0].calls).toMatchObject(calls);
  expect((await monitorFacts(service, tenant))[0].lastCheck.calls).toEqual([
    { name: 'search', ok: false, latencyMs: expect.any(Number) },
  ]);
  expect((await read('/failures')).items).toHaveLength(3);
  target.settings.onCall = null;
  await check(4);
  expect((await read()).state).toBe('up');
});

test('a tool that was called before is not called once it stops being read-only', async () => {
  const { check, made, read, target } = await startCalling([search]);
  await check(3);
  target.settings.tools = [tool('search'), tools[1]];
  await check();
  expect(made('search')).toHaveLength(3);
  expect((await read()).lastCheck.calls[0].message).toContain('does not declare readOnlyHint');
});

test('a monitor that expects a challenge is not up while that keeps its calls from being made', async () => {
  const { check, read } = await startCalling([search], { token: 't' }, { expect_auth: true });
  await check(3);
  expect(await read()).toMatchObject({
    state: 'degraded',
    openIncidents: [{ kind: 'blind', message: expect.stringContaining('the calls cannot be made') }],
  });
});

test('arguments are stored like secrets, even if the server repeats them, and results are not stored', async () => {
  const { check, read, db, call, path, made, target } = await startCalling([search], {
    onCall: () => textResult('result-secret'),
  });
  await check();
  await call('PATCH', path, (await read()).config);
  target.settings.onCall = ({ arguments: { query } }) => textResult(`Cannot find ${query}`, { isError: true });
  await check(3);
  expect(made('search').at(-1).rpc.params.arguments).toEqual(search.arguments);
  const tables = await db.all({ sql: "select name from sqlite_master where type = 'table'", parameters: [] });
  const rows = await Promise.all(tables.map(({ name }) => db.all(db.query.selectFrom(name).selectAll())));
  expect(JSON.stringify([rows, await read(), await read('/failures')])).not.toMatch(/(argument|result)-secret/);
});

test('no call is made twice in a check that looks at both eras', async () => {
  const { check, target, made, read } = await startCalling([search], { era: 'both' });
  await check(3);
  target.settings.tools = [...tools, tool('more')];
  await check(4);
  expect(made('search')).toHaveLength(7);
  expect((await read()).openIncidents).toMatchObject([{ kind: 'drift' }]);
});

describe('a call with every', () => {
  test('is made that often, and its outcome stands meanwhile', async () => {
    const { check, made, read } = await startCalling([search, draft]);
    await check(35);
    expect([made('search').length, made('create_draft').length]).toEqual([35, 3]);
    expect((await read()).lastCheck.calls).toMatchObject([{ name: 'search' }, { name: 'create_draft', ok: true }]);
  });

  test('that fails is confirmed at once, is retried sooner, and keeps its outage open until it passes', async () => {
    const { check, made, read, target, events } = await startCalling([draft], { onCall: noDatabase });
    await check(3);
    expect([(await read()).state, made('create_draft').length]).toEqual(['down', 3]);
    await check(60);
    expect(made('create_draft').length).toBeGreaterThan(15);
    expect(made('create_draft').length).toBeLessThan(30);
    expect(headlines(await events())).toEqual(['incident.opened outage']);
    target.settings.onCall = null;
    await check(7);
    expect((await read()).state).toBe('up');
  });

  test('is made at once after it was edited', async () => {
    const { check, made, call, path } = await startCalling([draft]);
    await check(2);
    await call('PATCH', path, { calls: [{ ...draft, arguments: { title: 'b' } }] });
    await check();
    expect(made('create_draft')).toHaveLength(2);
  });
});

describe('an outage of calls', () => {
  test('is not closed or put off by checks without them, which still see drift', async () => {
    const { check, made, read, service, owner, created, target, clock } = await startCalling([search], {
      onCall: noDatabase,
    });
    await check(3);
    const dueAt = () => service.db.first(service.db.query.selectFrom('monitors').select('due_at'));
    const before = await dueAt();
    target.settings.tools = [tools[0]];
    for (let i = 0; i < 3; i++) {
      clock.advance(5000);
      const result = await checkMonitorNow(service, owner, created.id, { withoutCalls: true });
      expect(result).toMatchObject({ drift: { removed: ['create_draft'] }, monitor: { state: 'down' } });
    }
    expect([made('search').length, await dueAt()]).toEqual([3, before]);
    expect((await read()).lastCheck.error.code).toBe('mcp_call_failed');
  });

  test('is not closed by a check whose credential is refused', async () => {
    const input = { headers: { Authorization: 'Bearer a' } };
    const { check, read, target } = await startCalling([search], { onCall: noDatabase, token: 'a' }, input);
    await check(3);
    target.settings.token = 'b';
    await check(4);
    expect((await read()).openIncidents.map(({ kind }) => kind)).toEqual(['outage', 'blind']);
  });

  test('does not count as recovered when the calls are removed', async () => {
    const { check, call, path, events } = await startCalling([search], { onCall: noDatabase });
    await check(3);
    await call('PATCH', path, { calls: null });
    expect((await events()).at(-1).data.incident.resolution).toBe('reconfigured');
  });
});

test.each([
  ['an argument of another type', readOnlyTool('search', { query: { type: 'number' } }), 'query must be a number'],
  ['a lost hint', tool('search'), 'no longer declared read-only'],
  ['a removed tool', tool('other', {}), null],
])('drift names the call that it breaks by %s', async (_, changed, reason) => {
  const { check, read, target } = await startCalling([{ ...search, name: 'find reports' }]);
  await check();
  target.settings.tools = [changed, tools[1]];
  await check(3);
  const { drift, openIncidents } = await read();
  expect(openIncidents.find(({ kind }) => kind === 'drift').message).toContain(
    "This breaks the monitor's call find reports.",
  );
  if (reason)
    expect(drift.modified[0].changes[0]).toMatchObject({
      rule: 'monitor-call-broken',
      message: expect.stringContaining(reason),
    });
  expect(JSON.stringify(drift)).not.toContain('argument-secret');
});

test('drift that a call survives does not name it', async () => {
  const { check, read, target } = await startCalling([search]);
  await check();
  target.settings.tools = [readOnlyTool('search', { query: { type: 'string', maxLength: 50 } }), tools[1]];
  await check(3);
  expect(JSON.stringify(await read())).not.toMatch(/monitor's call/);
});

test('a trial makes the calls with their stored arguments, and shows what came back', async () => {
  const { service, owner, created, made } = await startCalling([search], { onCall: () => textResult('{"total":1}') });
  const trial = await tryPatch(service, owner, created.id, created.config);
  expect(trial).toMatchObject({ calls: [{ ok: true }], callOutputs: [{ json: { total: 1 } }] });
  expect(made('search')[0].rpc.params.arguments).toEqual(search.arguments);
});

test('the time that calls take counts toward slow_after', async () => {
  const onCall = () => new Promise((resolve) => setTimeout(resolve, 60, textResult('ok')));
  const { check, read, call, path, events } = await startCalling([search], { onCall }, { slow_after: '50ms' });
  await check(3);
  expect(await read()).toMatchObject({ state: 'degraded', uptimePercent: 100, openIncidents: [{ kind: 'slow' }] });
  expect((await call('PATCH', path, { slow_after: null })).body.state).toBe('up');
  expect((await events()).map(({ data }) => data.incident.resolution)).toEqual([null, 'reconfigured']);
});

describe('from several locations', () => {
  const sent = (target, name) => target.requests.filter(({ rpc }) => rpc?.params?.name === name).length;
  const start = (server) =>
    startFrom(['a', 'b', 'c'], {
      input: { calls: [search, { ...draft, every: undefined }] },
      server: { tools, ...server },
    });

  test('a call with side effects is made once, and its failure counts for all', async () => {
    const { check, target, read } = await start({
      onCall: ({ name }) => (name === 'create_draft' ? noDatabase() : undefined),
    });
    await check(3);
    expect([sent(target, 'search'), sent(target, 'create_draft'), (await read()).state]).toEqual([9, 3, 'down']);
  });

  test('the monitor is not up while the location that makes that call is out', async () => {
    const { check, locations, read } = await start();
    await check();
    locations[0].intercept = (call) => call.send(503);
    await check(3);
    expect((await read()).openIncidents).toMatchObject([{ kind: 'blind' }]);
  });
});
