import { expect, test, vi } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { pruneAsOf } from '../../src/service/housekeeping.ts';
import { countRows } from '../../src/store/queries.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';
import { publicNetwork, startTarget, tool } from './target.ts';

const listings = ({ requests }) => requests.filter(({ rpc }) => rpc.method === 'tools/list');

onEveryDatabase('on-demand checks', ({ open }) => {
  async function setUp() {
    const target = await startTarget();
    const lookout = await startService({ db: await open(), network: publicNetwork() });
    const check = (body = {}, options = {}) =>
      lookout.request('POST', '/v1/check', { body: { url: target.publicUrl, ...body }, ...options });
    const read = (what, options = {}, url = target.publicUrl) =>
      lookout.request('GET', `/v1/${what}?url=${encodeURIComponent(url)}`, options);
    return { ...lookout, target, check, read };
  }

  test("a key's reads draw on its own monitor of the URL, and nobody else's do", async () => {
    const { target, check, read, clock, signUp, service } = await setUp();
    const [owner, outsider] = [await signUp(), await signUp()];
    const { url } = target;
    const statusFor = async (key, of = url) => (await read('status', { key }, of)).body;
    await owner.call('POST', '/v1/monitors', { url });
    await runDue(service);
    expect(await statusFor(owner.key)).toMatchObject({ checks: 1, uptimePercent: 100, lastCheck: { status: 'up' } });
    for (const [key, of] of [
      [outsider.key, url],
      [undefined, url],
      [owner.key, `${url}?other`],
    ]) {
      expect(await statusFor(key, of)).toMatchObject({ checks: 0, lastCheck: null });
      expect((await read('tools', { key }, of)).status).toBe(404);
    }

    const { toolsHash: since } = (await read('tools', { key: owner.key }, url)).body;
    clock.advance(HOUR_MS);
    await runDue(service);
    target.tools = [tool('other')];
    expect((await check({ url, since }, { key: outsider.key })).status).toBe(400);
    expect((await check({ url, since }, { key: owner.key })).body.drift.added).toEqual(['other']);
    expect((await statusFor(owner.key)).checks).toBe(3);
  });

  test('a second check reports what changed, and the reads need no probe', async () => {
    const { target, check, read, clock, signUp } = await setUp();
    expect((await read('tools')).status).toBe(404);
    expect((await read('status')).body).toMatchObject({
      uptimePercent: null,
      checks: 0,
      incidents: [],
      lastCheck: null,
    });
    const first = (await check()).body;
    expect(first).toMatchObject({ status: 'up', firstSeen: true, drift: null, toolCount: 1 });
    expect(first).not.toHaveProperty('tools');
    expect((await check()).body).toMatchObject({ firstSeen: false, drift: { changed: false, severity: null } });

    clock.advance(HOUR_MS);
    target.tools = [tool('find')];
    const changed = (await check({ include_tools: true })).body;
    expect(changed).toMatchObject({
      tools: target.tools,
      drift: { severity: 'breaking', added: ['find'], removed: ['search'] },
    });

    const requests = target.requests.length;
    const { checkedAt, toolsHash, snapshotHash } = changed;
    expect((await read('tools')).body).toEqual({
      endpoint: target.publicUrl,
      tools: target.tools,
      toolCount: 1,
      toolsHash,
      snapshotHash,
      instructions: null,
      prompts: [],
      resources: [],
      resourceTemplates: [],
      capabilities: { tools: {} },
      observedAt: checkedAt,
      lastChangedAt: checkedAt,
    });
    expect((await read('drift')).status).toBe(401);
    expect((await read('drift', await signUp({ plan: 'free' }))).body).toEqual({
      items: [{ observedAt: checkedAt, toolsHash, snapshotHash, previousHash: first.toolsHash, drift: changed.drift }],
      nextCursor: null,
    });
    expect(target.requests).toHaveLength(requests);
  });

  test("with `since`, one caller's check does not hide a change from another caller", async () => {
    const { target, check, clock } = await setUp();
    const { toolsHash, checkedAt } = (await check()).body;
    // Long enough for the first snapshot to expire while its list is still the latest.
    for (let step = 0; step < 2; step++) {
      clock.advance(20 * DAY_MS);
      await check();
    }
    target.tools = [];
    expect((await check()).body).toMatchObject({ status: 'degraded', drift: null });
    target.tools = [tool('find')];
    await check();
    expect((await check()).body.drift.changed).toBe(false);
    for (const since of [toolsHash, checkedAt, '2020-01-01'])
      expect((await check({ since })).body.drift.removed).toEqual(['search']);
    expect((await check({ since: new Date(clock.now() + 1000).toISOString() })).body.drift.changed).toBe(false);
  });

  test('uptime is weighted by time, and an outage is one incident', async () => {
    const { target, check, read, clock } = await setUp();
    await check();
    clock.advance(1.5 * HOUR_MS);
    target.status = 503;
    const failed = await check();
    expect(failed).toMatchObject({ status: 200, body: { status: 'down', drift: null } });
    for (let step = 0; step < 5; step++) {
      clock.advance(0.1 * HOUR_MS);
      await check();
    }
    expect((await read('status')).body).toMatchObject({
      days: 30,
      uptimePercent: 75,
      checks: 7,
      incidents: [{ startedAt: failed.body.checkedAt, endedAt: null, status: 'down', code: 'http_server_error' }],
      lastCheck: { status: 'down' },
    });
    expect((await read('tools')).body.toolCount).toBe(1);
  });

  test('40 simultaneous checks on a quota of 20 admit exactly 20', async () => {
    const { target, check, read, clock } = await setUp();
    const replies = await Promise.all(Array.from({ length: 40 }, () => check()));
    const refused = replies.filter(({ status }) => status !== 200);
    expect(refused.map(({ status, body }) => `${status} ${body.error.code}`)).toEqual(
      Array(20).fill('429 quota_exceeded'),
    );
    expect(refused[0].headers.get('retry-after')).toBe(String(15 * 3600));
    expect(listings(target)).toHaveLength(20);
    expect((await read('status')).body.checks).toBe(20);

    expect((await check({}, { peer: '203.0.113.8' })).status).toBe(200);
    clock.advance(15 * HOUR_MS);
    expect((await check()).status).toBe(200);
  });

  test('a broken counter store gives 503, and nothing is probed', async () => {
    const { target, check, db } = await setUp();
    await db.write(db.query.schema.dropTable('usage'));
    expect(await check()).toMatchObject({ status: 503, body: { error: { code: 'unavailable' } } });
    expect(target.requests).toEqual([]);
  });

  test('what credentials or a private address showed belongs to that tenant alone', async () => {
    const { target, check, read, signUp } = await setUp();
    const [owner, other] = [await signUp(), await signUp()];
    expect((await check({ headers: { authorization: 'Bearer t' } })).status).toBe(401);

    for (const body of [{ url: target.publicUrl, headers: { authorization: 'Bearer t' } }, { url: target.url }]) {
      const { toolsHash } = (await check(body, owner)).body;
      expect((await read('tools', owner, body.url)).body.toolsHash).toBe(toolsHash);
      for (const outsider of [{}, other]) {
        expect((await read('tools', outsider, body.url)).status).toBe(404);
        expect((await read('status', outsider, body.url)).body).toMatchObject({ checks: 0, lastCheck: null });
        expect((await check({ url: body.url, since: toolsHash }, outsider)).body.error.message).toMatch(/^since: /);
      }
    }
  });

  test('an endpoint is found only by its exact URL', async () => {
    const { target, check, read } = await setUp();
    expect((await check({ url: `${target.publicUrl}?token=a` })).body.endpoint).toBe(target.publicUrl);
    const statuses = ['?token=a', '?token=b', ''].map(
      async (query) => (await read('tools', {}, target.publicUrl + query)).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 404, 404]);
  });

  test('Retry-After is honoured', async () => {
    const { target, check, clock } = await setUp();
    Object.assign(target, { status: 429, headers: { 'retry-after': '120' } });
    await check();
    target.status = 200;
    clock.advance(119_000);
    expect((await check()).body).toMatchObject({ status: 'inconclusive', error: { code: 'rate_limited' } });
    expect(target.requests).toHaveLength(1);
    clock.advance(1_000);
    expect((await check()).body.status).toBe('up');
  });

  test('after 30 idle days nothing of an endpoint is left', async () => {
    const { target, check, read, clock, service, db, logs } = await setUp();
    await check();
    target.tools = [tool('find')];
    await check();
    clock.advance(29 * DAY_MS);
    await pruneAsOf(service, clock.now());
    expect((await read('tools')).status).toBe(200);
    clock.advance(3 * DAY_MS);
    await pruneAsOf(service, clock.now());
    for (const table of ['endpoints', 'spans', 'snapshots', 'pins', 'documents', 'usage'])
      expect([table, await countRows(db, table)]).toEqual([table, 0]);
    expect(logs.filter(({ level }) => level === 'error')).toEqual([]);
  });
});

test('a slow check does not put its older list over a newer one', async () => {
  const target = await startTarget();
  const { signUp, clock } = await startService();
  const { call } = await signUp();
  const check = () => call('POST', '/v1/check', { url: target.url });
  await check();

  let release = null;
  target.hold = new Promise((resolve) => {
    release = resolve;
  });
  const slow = check();
  await vi.waitUntil(() => listings(target).length === 2, 30_000);
  clock.advance(1_000);
  Object.assign(target, { hold: null, tools: [tool('find')] });
  await check();
  release();
  expect((await slow).body.drift.changed).toBe(false);
  expect((await call('GET', `/v1/tools?url=${target.url}`)).body.tools).toEqual([tool('find')]);
});

test("six of a tenant's checks are in flight to a host, and the rest wait", async () => {
  const target = await startTarget();
  const { signUp, service } = await startService();
  const { call } = await signUp({ plan: 'pro' });
  const asked = vi.spyOn(service.admission, 'acquire');
  target.hold = vi.waitUntil(() => target.peakInFlight >= 6 && asked.mock.calls.length >= 10, 30_000);
  const replies = await Promise.all(Array.from({ length: 10 }, () => call('POST', '/v1/check', { url: target.url })));
  expect(replies.map(({ body }) => body.status)).toEqual(Array(10).fill('up'));
  expect(target.peakInFlight).toBe(6);
});

test("the server's own words go to a trusted caller, and into no shared history", async () => {
  const target = await startTarget();
  target.intercept = (call) =>
    call.send(200, { jsonrpc: '2.0', id: call.rpc.id, error: { code: -32603, message: 'pool exhausted' } });
  const { signUp, request } = await startService({ network: publicNetwork() });
  const [operator, untrusted] = [await signUp(), await signUp({ plan: 'free', privateNetwork: false })];
  const body = { url: target.publicUrl };
  for (const path of ['/v1/check', '/v1/connect']) {
    for (const key of [undefined, untrusted.key]) {
      const reply = await request('POST', path, { key, body });
      expect([reply.status, JSON.stringify(reply.body).includes('pool exhausted')]).toEqual([200, false]);
    }
    expect((await operator.call('POST', path, body)).body.error.detail).toContain('pool exhausted');
  }
  const { lastCheck } = (await request('GET', `/v1/status?url=${target.publicUrl}`)).body;
  expect(Object.keys(lastCheck.error)).toEqual(['code', 'message']);
});
