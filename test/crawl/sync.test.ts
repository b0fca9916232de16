import { expect, test } from 'vitest';
import { isSyncDue } from '../../src/service/directory/registry-sync.ts';
import { pruneAsOf } from '../../src/service/housekeeping.ts';
import { countRows } from '../../src/store/queries.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startRegistry } from '../support/registry.ts';
import { DAY, HOUR, startCrawl } from './harness.ts';

const urlOf = (name) => `https://${name}.test/mcp`;
const queries = (registry) =>
  registry.requests.splice(0).map(({ path }) => Object.fromEntries(new URL(path, registry.origin).searchParams));

async function startWith(names, options) {
  const crawl = await startCrawl(options);
  crawl.registry.settings.pageSize = 2;
  for (const name of names) {
    crawl.registry.publish(`com.example/${name}`, urlOf(name));
    crawl.clock.advance(1000);
  }
  crawl.clock.advance(HOUR);
  const hosts = async () => (await crawl.directory()).map(({ host }) => host.replace('.test', '')).sort();
  return { ...crawl, hosts };
}

const failAfter =
  (pages, status = 500) =>
  (call) =>
    pages-- <= 0 && call.send(status);

onEveryDatabase('sync', ({ open }) => {
  test('reads every page, an empty last one too, and then only what changed', async () => {
    const { registry, sync, hosts, clock } = await startWith(['a', 'b', 'c', 'd'], { db: await open() });
    expect(await sync()).toEqual({ outcome: 'synced', entries: 4, added: 4, delisted: 0 });
    expect(queries(registry).map(({ version, cursor }) => [version, cursor])).toEqual([
      ['latest', undefined],
      ['latest', 'com.example/b:1.0.0'],
      ['latest', 'com.example/d:1.0.0'],
    ]);
    expect(await sync()).toMatchObject({ entries: 0 });

    registry.publish('com.example/a', urlOf('moved'));
    registry.setStatus('com.example/b', 'deleted');
    registry.setStatus('com.example/c', 'deprecated');
    clock.advance(HOUR);
    expect(await sync()).toEqual({ outcome: 'synced', entries: 3, added: 1, delisted: 2 });
    expect(await hosts()).toEqual(['c', 'd', 'moved']);
  });

  test('a sync that fails halfway delists nothing, and the next goes on from there', async () => {
    const { registry, sync, hosts, clock } = await startWith(['a', 'b', 'c', 'd', 'e'], { db: await open() });
    await sync();
    registry.publish('com.example/a', urlOf('moved'));
    registry.forget('com.example/e');
    clock.advance(DAY);
    registry.settings.intercept = failAfter(1);
    await expect(sync()).rejects.toThrow('HTTP 500');
    expect(await hosts()).toEqual(['a', 'b', 'c', 'd', 'e', 'moved']);

    registry.settings.intercept = undefined;
    queries(registry);
    expect(await sync()).toMatchObject({ outcome: 'synced', delisted: 2 });
    expect(queries(registry)[0].cursor).toBe('com.example/b:1.0.0');
    expect(await hosts()).toEqual(['b', 'c', 'd', 'moved']);
  });

  test('a URL stays while any entry lists it, and is found by the words of each', async () => {
    const { registry, sync, directory, clock } = await startWith([], { db: await open() });
    registry.publish('com.example/first', 'https://Shared.test:443/mcp#top', { description: 'Weather' });
    registry.publish('com.example/second', [urlOf('shared'), urlOf('shared')], { description: 'Tides\u0000 \ud800' });
    await sync();
    expect(await directory('q=weather+tides')).toMatchObject([{ name: 'com.example/first' }]);
    clock.advance(HOUR);
    registry.setStatus('com.example/first', 'deleted');
    await sync();
    expect(await directory('q=weather')).toEqual([]);
    expect(await directory()).toMatchObject([{ name: 'com.example/second', description: 'Tides' }]);
  });

  test('of two nodes that sync at once, one does it', async () => {
    const { sync, hosts } = await startWith(['a', 'b', 'c', 'd', 'e'], { db: await open() });
    const reports = await Promise.all([sync(), sync()]);
    expect(reports.map(({ outcome }) => outcome)).toContain('synced');
    expect(reports[0].added + reports[1].added).toBe(5);
    expect(await hosts()).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  test('a delisted endpoint is forgotten after 90 days, unless it is watched', async () => {
    const { registry, sync, clock, service, db, signUp } = await startWith(['a', 'b'], { db: await open() });
    await sync();
    const { call } = await signUp();
    await call('POST', '/v1/watches', { url: urlOf('a') });
    for (const name of ['a', 'b']) registry.forget(`com.example/${name}`);
    await sync({ full: true });
    clock.advance(91 * DAY);
    await pruneAsOf(service, clock.now());
    expect(await countRows(db, 'directory')).toBe(1);
    expect((await call('GET', '/v1/watches')).body.items).toMatchObject([{ endpoint: urlOf('a'), listed: false }]);
  });
});

test('an update behind the cursor is not lost to a later one ahead of it', async () => {
  const { registry, sync, hosts, clock } = await startWith(['a', 'b', 'c']);
  await sync({
    onPage({ entries }) {
      if (entries !== 2) return;
      registry.publish('com.example/a', urlOf('early'));
      clock.advance(HOUR);
      registry.publish('com.example/c', urlOf('late'));
    },
  });
  await sync();
  expect(await hosts()).toEqual(['b', 'early', 'late']);
});

test('when the latest version is deleted, the one that takes its place is listed', async () => {
  const { registry, sync, hosts, clock } = await startWith(['a', 'b']);
  registry.publish('com.example/a', urlOf('second'));
  clock.advance(HOUR);
  await sync();
  for (const name of ['com.example/a', 'com.example/b']) {
    registry.setStatus(name, 'deleted');
    registry.meta(registry.versions.get(name).at(-1)).isLatest = false;
  }
  registry.meta(registry.versions.get('com.example/a')[0]).isLatest = true;
  await sync();
  expect(await hosts()).toEqual(['a']);
});

test.each([
  ['a web page', (call) => call.send(200, '<html>'), 'not JSON'],
  ['another API', (call) => call.send(200, { items: [] }), 'not a list of servers'],
  ['rows of another shape', (call) => call.send(200, { servers: [{ id: 1 }] }), 'not a list of servers'],
  ['a cursor that repeats', (call) => call.send(200, { servers: [], metadata: { nextCursor: 'x' } }), 'never end'],
  ['a refused cursor', failAfter(1, 400), 'HTTP 400'],
])('%s delists nothing, and does not stop the next sync', async (_, intercept, message) => {
  const { registry, sync, hosts } = await startWith(['a', 'b', 'c']);
  await sync();
  registry.settings.intercept = intercept;
  await expect(sync({ full: true })).rejects.toThrow(message);
  expect(await hosts()).toEqual(['a', 'b', 'c']);
  registry.settings.intercept = undefined;
  queries(registry);
  expect(await sync()).toMatchObject({ outcome: 'synced', delisted: 0 });
  expect(queries(registry)[0].cursor).toBeUndefined();
});

test("another registry's entries replace the first one's", async () => {
  const { sync, hosts, settings, clock } = await startWith(['a', 'b']);
  await sync();
  const other = await startRegistry(clock);
  other.publish('com.example/other', urlOf('b'));
  settings.registry = new URL(`${other.origin}/v0.1/servers/`);
  await sync().finally(() => other.close());
  expect(await hosts()).toEqual(['b']);
});

test('a sync is due hourly', async () => {
  const { sync, service, clock } = await startWith(['a']);
  expect(await isSyncDue(service)).toBe(true);
  await sync();
  expect(await isSyncDue(service)).toBe(false);
  clock.advance(HOUR);
  expect(await isSyncDue(service)).toBe(true);
});
