import { expect, test } from 'vitest';
import { createSite } from '../../src/hosts/site.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { tool } from '../support/mcp-server.ts';
import { startSite } from '../support/site.ts';

async function publish(options = {}) {
  const monitor = await startMonitor({ server: { tools: [tool('secret_tool')] }, input: { name: 'docs' }, ...options });
  await monitor.call('POST', '/v1/status-pages', { slug: 'main', title: 'Ours', monitors: [monitor.created.id] });
  const site = createSite(monitor.service, { rateLimit: 0 });
  const get = (path) => site.request(`/status/${path}`, {}, { peer: '203.0.113.7' });
  return { ...monitor, get, text: async (path) => (await get(path)).text() };
}

onEveryDatabase('a public status page', ({ open }) => {
  test('follows an outage and drift, and reveals nothing about the server', async () => {
    const { check, target, text, clock, created } = await publish({ db: await open() });
    async function expectPublic(...wanted) {
      const texts = await Promise.all(['main', 'main/feed.atom', 'main/docs.svg'].map(text));
      for (const [index, one] of texts.entries()) {
        expect(one).toMatch(wanted[index]);
        expect(one).not.toMatch(/secret|127\.0\.0\.1|Unavailable|HTTP 503/);
        expect(one).not.toContain(created.id);
      }
    }
    await expectPublic('Waiting for the first results', '</feed>', 'docs: pending');
    await check(2);
    await expectPublic(/1 server is up.*100% uptime.*None in the last 30 days/s, '</feed>', 'docs: up');

    target.settings.intercept = failing;
    await check(3);
    await expectPublic(/1 server is down.*Happening now/s, '<title>docs is down</title>', 'docs: down');
    target.settings.intercept = undefined;
    await check(2);
    await expectPublic(/1 server is up.*was down for/s, '<title>docs was down for', 'docs: up');
    expect(await text('main/docs.svg?show=uptime')).toMatch(/docs: \d\d?\.\d\d% uptime/);

    target.settings.tools = [tool('another_secret')];
    await check(3);
    await expectPublic('1 server is degraded', /docs is degraded.*docs was down/s, 'docs: degraded');

    clock.advance(31 * 86_400_000);
    expect((await text('main/feed.atom')).match(/<title>docs[^<]*/g)).toEqual(['<title>docs is degraded']);
  });
});

test('only what is on a page is public', async () => {
  const { call, get, created } = await publish();
  await call('POST', '/v1/monitors', { name: 'private', url: 'https://127.0.0.1/mcp' });
  for (const path of [
    'none',
    'none/feed.atom',
    'none/docs.svg',
    'main/private.svg',
    `main/${created.id}.svg`,
    'main/docs',
  ]) {
    expect((await get(path)).status, path).toBe(404);
  }
  const types = ['MAIN', 'main/feed.atom', 'main/docs.svg'].map(async (path) =>
    (await get(path)).headers.get('content-type'),
  );
  expect(await Promise.all(types)).toEqual(
    ['text/html', 'application/atom+xml', 'image/svg+xml'].map((type) => `${type}; charset=utf-8`),
  );
});

test('maintenance is not shown as up', async () => {
  const maintenance = [{ start: '2027-01-04T08:00:00Z', end: '2027-01-04T12:00:00Z' }];
  const { check, text } = await publish({ input: { name: 'docs', maintenance } });
  await check();
  expect(await text('main')).toContain('Maintenance is under way');
  expect(await text('main/docs.svg')).toContain('docs: maintenance');
});

test('a long page is shown a hundred at a time, under a verdict on all', async () => {
  const { signUp, visitor } = await startSite();
  const { call } = await signUp();
  const names = Array.from({ length: 101 }, (_, n) => `m-${n}`);
  for (const name of names)
    await call('POST', '/v1/monitors', { name, url: 'https://127.0.0.1/mcp', paused: name !== 'm-100' });
  await call('POST', '/v1/status-pages', { slug: 'all', monitors: names });
  const { get } = visitor();
  const [first, second] = [(await get('/status/all')).html, (await get('/status/all?cursor=100')).html];
  expect(first).toMatch(/Waiting for the first results.*href="\/status\/all\?cursor=100"/s);
  expect((first + second).match(/(?<=<strong>)m-\d+/g)).toEqual(names);
});
