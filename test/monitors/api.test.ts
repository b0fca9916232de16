import { describe, expect, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { parseRanges } from '../../src/net/address.ts';
import { monitorFacts } from '../../src/service/monitors/facts.ts';
import { updateMonitor } from '../../src/service/monitors/manage.ts';
import { monitorSchema } from '../../src/service/monitors/schemas.ts';
import { planMonitorSync } from '../../src/service/monitors/sync.ts';
import { monitorOverview } from '../../src/service/monitors/views.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { tool } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';
import { failing, startMonitor, startTarget } from './harness.ts';

// Nothing runs the checks of monitors with this URL.
const url = 'https://127.0.0.1/mcp';

onEveryDatabase('monitors', ({ open }) => {
  test("stop at the plan's limit, however many are made at once", async () => {
    const { signUp } = await startService({ db: await open() });
    const { call } = await signUp({ plan: 'free' });
    const replies = await Promise.all(Array.from({ length: 8 }, () => call('POST', '/v1/monitors', { url })));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 201, 201, 403, 403, 403, 403, 403]);
    expect(replies.find(({ status }) => status === 201).body.config.interval).toBe(300);
  });

  test('are listed by name or trouble first, searched, filtered and paged', async () => {
    const { service, call, tenant, check } = await startMonitor({
      db: await open(),
      input: { name: 'Zulu' },
      server: { intercept: failing },
    });
    await check(3);
    for (const name of ['beta', 'Älpha 100%', 'beta', 'alpha'])
      await call('POST', '/v1/monitors', { url, name, paused: true });
    async function names(query) {
      const found = [];
      for (let cursor = ''; cursor !== null; ) {
        const { body } = await call('GET', `/v1/monitors?limit=2&${query}&cursor=${cursor}`);
        found.push(...body.items.map(({ name }) => name));
        cursor = body.nextCursor;
      }
      return found;
    }
    expect(await names('q=a+')).toHaveLength(4);
    expect((await names('order=trouble'))[0]).toBe('Zulu');
    expect((await names('order=trouble')).sort()).toEqual((await names('')).sort());
    expect(await names('state=down')).toEqual(['Zulu']);
    expect((await names('q=BET')).sort()).toEqual(['beta', 'beta (2)']);
    expect(await names('q=100+lpha')).toEqual(['Älpha 100%']);
    expect(await names('q=%25')).toEqual(['Älpha 100%']);
    expect((await call('GET', '/v1/monitors?cursor=nonsense')).status).toBe(400);

    const overview = await monitorOverview(service, tenant, { order: 'trouble', limit: 1 });
    expect(overview.counts).toEqual({ down: 1, degraded: 0, pending: 0, up: 0, paused: 4 });
    expect(overview.items[0].days.slice(-2)).toMatchObject([{ uptimePercent: null }, { uptimePercent: 0 }]);
    expect(await monitorFacts(service, tenant)).toContainEqual(
      expect.objectContaining({
        name: 'Zulu',
        openIncidents: ['outage'],
        lastCheck: expect.objectContaining({ status: 'down' }),
      }),
    );
  });

  test('from the config file are matched by name, and a bad file changes nothing', async () => {
    const { service, signUp } = await startService({ db: await open() });
    const { tenant, call } = await signUp();
    const sync = async (inputs) => (await planMonitorSync(service, tenant, inputs, new Set())).apply();
    const list = async () => (await call('GET', '/v1/monitors')).body.items;
    await call('POST', '/v1/monitors', { url, name: 'own' });
    await sync([
      { url, name: 'a' },
      { url, name: 'b' },
    ]);
    const [a] = await list();
    await expect(
      sync([
        { url, name: 'c' },
        { url, name: 'c' },
      ]),
    ).rejects.toMatchObject({ index: 1 });
    await expect(sync([{ url, name: 'c', channels: ['none'] }])).rejects.toThrow('channels');
    expect(await list()).toHaveLength(3);
    await sync([{ url, name: 'a', interval: '5m' }]);
    expect(await list()).toMatchObject([{ id: a.id, managed: true, config: { interval: 300 } }, { name: 'own' }]);
    expect((await call('DELETE', `/v1/monitors/${a.id}`)).status).toBe(409);
  });
});

describe('creating a monitor', () => {
  const resolve = async (name) => [name === 'inside.example.com' ? '127.0.0.9' : '127.1.0.9'];

  test.each([
    [{ url: 'not a url' }, 400, 'invalid_request', 'url'],
    [{ url: 'https://10.0.0.1/mcp' }, 400, 'blocked_target', 'allow-private'],
    [{ url: 'http://outside.example.com/mcp' }, 400, 'invalid_request', 'https'],
    [{ url, interval: 4 }, 403, 'plan_limit', 'interval'],
    [{ url, interval: 10, timeout: 8000 }, 400, 'invalid_request', 'timeout'],
    [{ url, channels: ['ops'] }, 400, 'invalid_request', 'channels'],
    [{ url, locations: ['mars'] }, 400, 'invalid_request', 'locations'],
    [{ url, webhook_url: 'https://10.0.0.1/' }, 400, 'blocked_target', 'allow-private'],
    [{ url, drift_scope: 'some' }, 400, 'invalid_request', 'drift_scope'],
    [{ url: 'http://inside.example.com/mcp' }, 201],
    [{ url: 'http://container:3000/mcp' }, 201],
  ])('with %j gives %i', async (body, status, code, words) => {
    const { signUp } = await startService({
      network: createNodeNetwork({ resolve }),
      privateRanges: parseRanges('127.0.0.0/16'),
    });
    const reply = await (await signUp()).call('POST', '/v1/monitors', body);
    expect(reply.status).toBe(status);
    if (code) expect(reply.body.error).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test('of a private address needs a tenant that may reach it', async () => {
    const { call } = await (await startService()).signUp({ plan: 'pro', privateNetwork: false });
    expect((await call('POST', '/v1/monitors', { url })).body.error.code).toBe('blocked_target');
  });
});

test("another tenant's monitor is not found on any route", async () => {
  const { signUp, path, check, read } = await startMonitor({ server: { intercept: failing } });
  await check(3);
  const { call } = await signUp();
  const incident = (await read()).openIncidents[0].id;
  const reads = [
    '',
    '/incidents',
    `/incidents/${incident}`,
    '/drift',
    '/status',
    '/latency',
    '/tools',
    '/failures',
  ].map((below) => ['GET', below]);
  for (const [method, below] of [
    ...reads,
    ['PATCH', ''],
    ['DELETE', ''],
    ['POST', '/check'],
    ['POST', '/accept'],
    ['DELETE', '/silence'],
  ]) {
    expect([below, (await call(method, path + below)).status]).toEqual([below, 404]);
  }
  expect((await call('POST', `${path}/silence`, { for: '1m' })).status).toBe(404);
  for (const list of ['/v1/monitors', '/v1/incidents', `/v1/incidents?monitor=${path.split('/').at(-1)}`]) {
    expect((await call('GET', list)).body.items).toEqual([]);
  }
});

test('secrets are neither stored in the clear nor shown again', async () => {
  const input = { headers: { 'X-Key': 'header-secret' } };
  const { db, check, read, target, created, logs } = await startMonitor({ input });
  await check();
  target.settings.intercept = (call) => call.send(308, '', { location: '/path-secret/mcp/?token=query-secret' });
  await check(3);
  const monitor = monitorSchema.parse(await read());
  expect(monitor.lastCheck.error.message).toContain('/path-secret/mcp/');
  expect(created.webhookSecret).toMatch(/^whsec_/);
  expect(JSON.stringify([await read(), await read('/incidents')])).not.toMatch(/(query|header|hook)-secret|whsec_/);
  const tables = await db.all({ sql: "select name from sqlite_master where type = 'table'", parameters: [] });
  const rows = await Promise.all(tables.map(({ name }) => db.all(db.query.selectFrom(name).selectAll())));
  expect(JSON.stringify([rows, logs])).not.toMatch(/-secret|whsec_/);
});

describe('changing a monitor', () => {
  test('by name keeps its history, and by sending back its config changes nothing', async () => {
    const { call, path, check, read, target } = await startMonitor({ input: { headers: { 'X-Key': 'k' } } });
    await check(2);
    const before = await read();
    expect((await call('PATCH', path, { ...before.config, name: 'new' })).body).toEqual({
      ...before,
      name: 'new',
      config: { ...before.config, name: 'new' },
    });
    await check();
    expect(target.requests.at(-1)).toMatchObject({
      path: '/path-secret/mcp?token=query-secret',
      headers: { 'x-key': 'k' },
    });
    expect((await read('/status')).checks).toBe(3);
  });

  test('to another origin is refused until its credential is removed, and then starts a new baseline', async () => {
    const { call, path, check, read } = await startMonitor({ input: { headers: { 'X-Key': 'k' } } });
    await check();
    const other = await startTarget({ tools: [tool('other')] });
    expect((await call('PATCH', path, { url: other.url })).body.error.fields).toHaveProperty('headers');
    expect((await call('PATCH', path, { url: other.url, headers: null })).body).toMatchObject({
      state: 'pending',
      lastCheck: null,
    });
    await check(4);
    expect(other.requests.filter(({ headers }) => headers['x-key'])).toEqual([]);
    expect(await read()).toMatchObject({ state: 'up', drift: null });
  });

  test('to paused stops its checks and its downtime', async () => {
    const { call, path, check, read, service, clock, target, events } = await startMonitor({
      server: { intercept: failing },
    });
    await check(3);
    expect((await call('PATCH', path, { paused: true })).body).toMatchObject({ state: 'paused', openIncidents: [] });
    expect((await events()).at(-1).data.incident.resolution).toBe('paused');
    expect((await call('POST', `${path}/check`)).body).toMatchObject({ status: 'down', monitor: { state: 'paused' } });
    clock.advance(3_600_000);
    expect(await runDue(service)).toEqual([]);
    target.settings.intercept = null;
    await call('PATCH', path, { paused: false });
    await check();
    clock.advance(30_000);
    expect(await read()).toMatchObject({ state: 'up', uptimePercent: expect.closeTo(50, 1) });
  });
});

test('checks that are asked for count against the day, and scheduled ones do not', async () => {
  const { call, path, check } = await startMonitor({ plan: 'free' });
  await check(3);
  for (let i = 0; i < 20; i++) {
    expect((await call('POST', `${path}/check`)).body).toMatchObject({ status: 'up', drift: { changed: false } });
  }
  expect((await call('POST', `${path}/check`)).body.error.code).toBe('quota_exceeded');
});

test('a mistyped finding id is refused, but a monitor that was stored with one goes on', async () => {
  const { call, path, service, tenant, created, check } = await startMonitor();
  const typo = { ignore_findings: ['cursor-null', 'cursor-nul'] };
  expect((await call('PATCH', path, typo)).body.error.message).toMatch(
    /^ignore_findings\.1: must be the id of a finding/,
  );
  await updateMonitor(service, tenant, created.id, typo);
  await check();
  expect((await call('PATCH', path, { name: 'renamed' })).body).toMatchObject({ state: 'up', config: typo });
});
