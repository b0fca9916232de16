import { expect, test } from 'vitest';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { HostLeases, LEASE_MS } from '../../src/service/directory/host-leases.ts';
import { addOptout, removeOptout } from '../../src/service/directory/optouts.ts';
import { sweep } from '../../src/service/directory/sweep.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { tool } from '../support/mcp-server.ts';
import { DAY, flightCounter, HOUR, mock, requireOAuth, startCrawl } from './harness.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const redirectTo = (url) => (call) => call.send(307, '', { location: url });
const listMany = (registry, { origin, port }, count) => {
  for (const index of range(count)) registry.publish(`com.example/${port}-${index}`, `${origin}/${index}`);
};

onEveryDatabase('politeness', ({ open }) => {
  test('three nodes keep two requests in flight to a host, however they reach it, and visit each URL once', async () => {
    const { service, registry, sync, visit, listed } = await startCrawl({ db: await open() });
    const flights = flightCounter();
    const authorize = requireOAuth();
    const hub = await mock({
      host: '127.0.0.2',
      intercept: async (call) =>
        (await flights.intercept()) ?? (call.path.startsWith('/.well-known') && authorize(call)),
    });
    listMany(registry, hub, 12);
    for (const index of range(6)) {
      await listed(`com.example/moved-${index}`, {
        host: `127.0.1.${index + 1}`,
        intercept: redirectTo(`${hub.origin}/moved`),
      });
      await listed(`com.example/oauth-${index}`, {
        host: `127.0.2.${index + 1}`,
        intercept: requireOAuth({ issuer: hub.origin }),
      });
    }
    await sync();

    const outcomes = await Promise.all(range(3).map(() => visit({}, { ...service, semaphore: new HostSemaphore(6) })));
    expect(outcomes.flat().sort()).toEqual([...Array(6).fill('auth_required'), ...Array(18).fill('up')]);
    expect(hub.requests).toHaveLength(24);
    expect(flights.peak).toBe(2);
    expect(await visit()).toEqual([]);
  });

  test("a dead node's hosts are left alone until its lease ends, and what it then stores is refused", async () => {
    const { service, settings, clock, sync, listed, directory } = await startCrawl({ db: await open() });
    let reach = null;
    const reached = new Promise((resolve) => {
      reach = resolve;
    });
    const server = await listed('com.example/a', {
      intercept(call) {
        if (server.requests.length > 1) return false;
        reach(call);
        return true;
      },
    });
    await sync();
    const sweepOnce = () => sweep(service, settings, ['127.0.0.1'], { hostsAtOnce: 1 });
    const frozen = sweepOnce();
    const call = await reached;

    await sweepOnce();
    expect(server.requests).toHaveLength(1);
    clock.advance(LEASE_MS);
    await sweepOnce();
    expect(server.requests).toHaveLength(2);
    call.send(429);
    await frozen;
    expect(await directory()).toMatchObject([{ status: 'up' }]);
  });

  test('a renewed lease outlasts its first term, and a released one is free at once', async () => {
    const { service, clock } = await startCrawl({ db: await open() });
    const [one, other] = [new HostLeases(service), new HostLeases(service)];
    const hold = await one.take('a.test');
    clock.advance(LEASE_MS - 1);
    expect(one.isSafe(hold)).toBe(false);
    await one.renew();
    clock.advance(1000);
    expect([one.isSafe(hold), await other.take('a.test')]).toEqual([true, null]);
    await one.release(hold);
    expect(await other.take('a.test')).not.toBeNull();
    clock.advance(-DAY);
    expect(await one.take('a.test'), 'after the clock was set back').not.toBeNull();
  });

  test('an opt-out stops a sweep that is under way, and holds when the host is listed anew', async () => {
    const { service, registry, crawl, directory } = await startCrawl({ db: await open() });
    const server = await mock({
      host: '127.0.0.2',
      intercept: async () => void (await addOptout(service, '127.0.0.2')),
    });
    listMany(registry, server, 10);
    await crawl();
    const requests = server.requests.length;
    expect(requests).toBeLessThanOrEqual(2);

    registry.publish('com.example/anew', server.url);
    expect(await crawl(10 * DAY)).toEqual([]);
    expect(server.requests).toHaveLength(requests);
    expect(await directory()).toEqual([]);

    server.settings.intercept = undefined;
    await removeOptout(service, '127.0.0.2');
    expect(await crawl(HOUR)).toHaveLength(11);
  });
});

test('no redirect or OAuth document leads the crawler to an opted-out host, and the endpoint is not blamed', async () => {
  const { service, crawl, listed, request } = await startCrawl();
  const shy = await mock({ host: '127.0.0.2' });
  await addOptout(service, shy.url);
  await listed('com.example/moved', { intercept: redirectTo(shy.url) });
  const gated = await listed('com.example/oauth', { intercept: requireOAuth({ issuer: shy.origin }) });
  expect((await crawl()).sort()).toEqual(['auth_required', 'inconclusive']);
  expect(shy.connections()).toBe(0);
  expect((await request('GET', `/v1/status?url=${gated.url}`)).body.lastCheck.findings).toEqual([]);
});

test('a host that throttles visit after visit is left alone for as long as it asks', async () => {
  const { registry, crawl } = await startCrawl();
  const server = await mock({ intercept: (call) => call.send(429, '', { 'retry-after': '7200' }) });
  listMany(registry, server, 30);
  const first = await crawl();
  expect(first.length).toBeLessThanOrEqual(6);
  server.settings.intercept = undefined;
  expect(await crawl(2 * HOUR - 1)).toEqual([]);
  expect(await crawl(1)).toEqual(Array(30 - first.length).fill('up'));
});

test('without opened ranges a private URL gets no connection, and a crawler with them then visits it at once', async () => {
  const { sync, visit, listed, directory, clock } = await startCrawl();
  const server = await listed('com.example/private');
  await sync();
  expect(await visit({ opened: [] })).toEqual(['skipped']);
  expect([server.connections(), await directory()]).toEqual([0, []]);
  expect(await visit()).toEqual(['up']);
  clock.advance(DAY);
  expect(await visit({ opened: [] })).toEqual(['skipped']);
  expect(await directory()).toMatchObject([{ status: 'up' }]);
});

test('listing an endpoint again causes no extra visit', async () => {
  const { registry, crawl, listed } = await startCrawl();
  const server = await listed('com.example/a');
  await crawl();
  registry.setStatus('com.example/a', 'deleted');
  await crawl(HOUR);
  registry.publish('com.example/b', server.url);
  expect(await crawl(HOUR)).toEqual([]);
  expect(await crawl(DAY)).toEqual(['up']);
});

test("while the canary fails, nobody's endpoint is called down", async () => {
  const { registry, crawl, directory } = await startCrawl({ canary: async () => false });
  registry.publish('com.example/a', 'https://unreachable.test/mcp');
  expect(await crawl()).toEqual(['postponed']);
  expect(await directory()).toMatchObject([{ status: 'pending' }]);
});

test('a request that is dropped keeps its slot until the server has seen it go', async () => {
  const { registry, crawl } = await startCrawl();
  let inFlight = 0;
  let peak = 0;
  const server = await mock({
    intercept(call) {
      peak = Math.max(peak, ++inFlight);
      call.response.once('close', () => inFlight--);
      // Answers, and leaves the stream open.
      const result = {
        resultType: 'complete',
        ttlMs: 0,
        cacheScope: 'public',
        tools: [],
        ...(!call.rpc.params.cursor && { nextCursor: 'more' }),
      };
      call.stream().write(`data: ${JSON.stringify({ jsonrpc: '2.0', id: call.rpc.id, result })}\n\n`);
      return true;
    },
  });
  listMany(registry, server, 12);
  expect(await crawl()).toEqual(Array(12).fill('up'));
  expect(peak).toBe(2);
});

test('an endpoint whose visit cannot be stored is put off, and holds up no other', async () => {
  const { db, listed, crawl, logs } = await startCrawl();
  await listed('com.example/a', { tools: [tool('unstorable')] });
  await listed('com.example/b');
  const sql =
    "create trigger refuse before insert on documents when new.body like '%unstorable%' begin select raise(abort, 'no'); end";
  await db.write({ sql, parameters: [] });
  expect((await crawl()).sort()).toEqual(['postponed', 'up']);
  expect(await crawl(6 * HOUR)).toEqual([]);
  expect(logs.filter(({ level }) => level === 'error')).toHaveLength(1);
});
