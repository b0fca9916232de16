import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { NO_DNS, startRegistry } from '../support/registry.ts';
import { createInstallation } from '../support/serve.ts';
import { flightCounter, mock, requireOAuth } from './harness.ts';

async function setUp() {
  const registry = await startRegistry();
  onTestFinished(() => registry.close());
  const install = createInstallation({ ...NO_DNS, LOOKOUT_REGISTRY: registry.origin });
  const crawl = (...args) =>
    install.run(['crawl', '--contact', 'crawler@example.com', '--allow-private', '127.0.0.0/8', ...args]);
  return { ...install, registry, crawl };
}

test('crawl shows progress and a summary, visits nothing twice, and fills the directory that serve shows', async () => {
  const { registry, crawl, serve } = await setUp();
  const open = await mock();
  registry.publish('com.example/open', open.url);
  registry.publish('com.example/gated', (await mock({ intercept: requireOAuth() })).url);
  registry.publish('com.example/template', `${open.origin}/{tenant}`);

  const first = await crawl('--public-url', 'https://lookout.example.com');
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('Visiting 2 endpoints') });
  expect(first.stdout).toMatch(
    /3 endpoints added.*\nVisited 2 endpoints.*\n +1 +up\n +1 +need authorization\n.*1 with a placeholder/,
  );
  expect(open.requests[0].headers['user-agent']).toContain('+https://lookout.example.com/bot');
  expect(JSON.parse((await crawl('--json')).stdout)).toMatchObject({ visited: 0, directory: { endpoints: 3 } });
  expect(open.requests).toHaveLength(1);

  const { request } = await serve();
  expect((await request('GET', '/v1/directory?status=up')).body.items).toMatchObject([{ endpoint: open.url }]);
  expect((await request('GET', '/bot')).body).toContain('crawler@example.com');
});

test('two processes share the work and the limit', async () => {
  const { registry, crawl, run } = await setUp();
  const flights = flightCounter(30);
  const server = await mock(flights);
  for (let index = 0; index < 40; index++) registry.publish(`com.example/${index}`, `${server.origin}/${index}`);
  await run(['optout', 'add', 'unrelated.test']);
  const runs = await Promise.all([crawl(), crawl()]);
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect([server.requests.length, flights.peak]).toEqual([40, 2]);
});

test('a lasting failure at the registry gives status 3, what is known is still visited, and the next run goes on', async () => {
  const { registry, crawl } = await setUp();
  registry.settings.pageSize = 1;
  const server = await mock();
  for (const name of ['a', 'b']) registry.publish(`com.example/${name}`, `${server.origin}/${name}`);
  registry.settings.intercept = (call) => call.path.includes('cursor') && call.send(503, '', { 'retry-after': '3600' });
  expect(await crawl()).toMatchObject({ code: 3, stderr: expect.stringContaining('HTTP 503') });
  expect(server.requests).toHaveLength(1);

  registry.settings.intercept = undefined;
  expect((await crawl()).code).toBe(0);
  expect(server.requests).toHaveLength(2);
});

test('crawl waits out a transient failure of the registry, and counts what it read before it', async () => {
  const { registry, crawl } = await setUp();
  registry.settings.pageSize = 2;
  for (const name of ['a', 'b', 'c']) registry.publish(`com.example/${name}`, `https://{tenant}.${name}.test/mcp`);
  let requests = 0;
  registry.settings.intercept = (call) => ++requests === 2 && call.send(503);
  expect(JSON.parse((await crawl('--json')).stdout).sync).toMatchObject({ outcome: 'synced', entries: 3, added: 3 });
});

test('optout adds, lists and removes', async () => {
  const { registry, crawl, run } = await setUp();
  const server = await mock({ host: '127.0.0.2' });
  registry.publish('com.example/shy', server.url);
  expect((await run(['optout', 'list'])).stderr).toContain('There is no database');
  expect(await run(['optout', 'add', server.url, 'B.test'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('b.test will be left alone. No listed endpoint has this host name'),
  });
  expect((await run(['optout', 'list'])).stdout).toMatch(/^127\.0\.0\.2 .*\nb\.test .*\n$/);
  await crawl();
  expect(server.connections()).toBe(0);
  expect((await run(['optout', 'remove', 'c.test'])).code).toBe(2);
  await run(['optout', 'remove', '127.0.0.2']);
  await crawl();
  expect(server.connections()).toBe(1);
});

test.each([[['crawl']], [['crawl', '--contact', 'nobody']], [['serve', '--port', '0', '--crawl']]])(
  '%j is refused for want of a contact',
  async (args) => {
    const { run, registry } = await setUp();
    expect(await run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('--contact') });
    expect(registry.requests).toEqual([]);
  },
);

test("serve crawls only when asked, and its tenants' private ranges are not the crawler's", async () => {
  const { registry, serve } = await setUp();
  const server = await mock();
  registry.publish('com.example/private', server.url);
  const flags = ['--allow-private', '127.0.0.0/8', '--contact', 'crawler@example.com'];
  expect(await (await serve(flags, { LOOKOUT_CRAWL: 'false' })).stop()).toBe(0);
  expect(registry.requests).toEqual([]);

  const { request, stop } = await serve(flags, { LOOKOUT_CRAWL: '1' });
  const skipped = async () => (await request('GET', '/v1/directory?status=skipped')).body.items;
  await eventually(async () => expect(await skipped()).toHaveLength(1));
  expect([server.connections(), await stop()]).toEqual([0, 0]);
});
