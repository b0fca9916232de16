import { expect, test } from 'vitest';
import { publishContact } from '../../src/service/directory/crawler-identity.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { tool } from '../support/mcp-server.ts';
import { DAY, requireOAuth, startCrawl } from './harness.ts';

const namesOf = (items) => items.map(({ name }) => name.split('/')[1]);

onEveryDatabase('the directory', ({ open }) => {
  test('is searched, filtered, paged and counted', async () => {
    const { registry, listed, crawl, directory, request } = await startCrawl({ db: await open() });
    await listed('io.github.ann/forecast', { tools: [tool('Get_Tide')] });
    await listed('io.github.bob/github', { host: '127.0.0.2', intercept: requireOAuth() });
    registry.publish('io.github.cy/gone', 'https://gone.test/mcp?key=secret', { description: 'ÉTÉ, 100% of it' });
    registry.publish('io.github.di/tenants', 'https://{tenant}.test/mcp');
    await crawl();

    const found = async (query) => namesOf(await directory(query));
    expect(await found('q=&status=')).toEqual(['forecast', 'github', 'gone', 'tenants']);
    expect(await found('q=GitHub')).toEqual(['github']);
    expect(await found('q=io.github.ann/forecast')).toEqual(['forecast']);
    const finding = [
      '"100% of it"',
      '“of it” gone',
      "'gone'",
      'HTTPS://Gone.test:443/mcp/?key=other',
      'gone test mcp https io.github.cy 100% of it été cy /',
    ];
    for (const q of finding) expect(await found(`q=${encodeURIComponent(q)}`), q).toEqual(['gone']);
    const manyWords = Array.from({ length: 200 }, (_, index) => `w${index}`).join(' ');
    expect(await found('q=tide+ann')).toEqual(['forecast']);
    for (const q of ['été', '%', 'gone.test']) expect(await found(`q=${encodeURIComponent(q)}`), q).toEqual(['gone']);
    for (const q of ['secret', '"it of"', manyWords, "' or 1=1 --", 'x'.repeat(300), '\0'])
      expect(await found(`q=${encodeURIComponent(q)}`)).toEqual([]);
    expect(await directory('status=down')).toMatchObject([{ endpoint: 'https://gone.test/mcp' }]);
    expect(await directory('auth=oauth')).toMatchObject([{ status: 'auth_required', toolCount: null }]);
    expect(await directory('transport=streamable-http&auth=none')).toMatchObject([{ status: 'up', toolCount: 1 }]);

    const [gone] = await directory('status=down');
    expect((await request('GET', `/v1/directory/${gone.id}`)).body.lastCheck).toMatchObject({
      findings: [{ id: 'dns-failure' }],
    });

    const paged = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await request('GET', `/v1/directory?q=mcp&limit=1&cursor=${encodeURIComponent(cursor)}`);
      paged.push(...namesOf(body.items));
      cursor = body.nextCursor;
    }
    expect(paged).toEqual(['forecast', 'github', 'gone', 'tenants']);
    expect((await request('GET', '/v1/directory/totals?q=.test')).body).toMatchObject({
      endpoints: 2,
      hosts: 2,
      tools: 0,
      byStatus: { up: 0, down: 1, template: 1 },
    });
    expect((await request('GET', '/v1/directory/totals')).body).toMatchObject({
      endpoints: 4,
      hosts: 4,
      tools: 1,
      byStatus: { up: 1, auth_required: 1, down: 1, template: 1, pending: 0 },
      byAuthMethod: { none: 1, oauth: 1, token: 0 },
    });
  });

  test('shows every entry that lists a URL, and a later one never takes the place of the first', async () => {
    const { registry, listed, crawl, directory, request, visitor, clock } = await startCrawl({ db: await open() });
    const tools = Array.from({ length: 90 }, (_, index) => tool(`a_tool_with_a_long_name_${index}`));
    const { url } = await listed('org.zoo/shop', { tools });
    registry.publish('org.zoo/shop', url, { title: 'The shop' });
    await crawl();
    clock.advance(DAY);
    registry.publish('ai.aaa/copy', url, { title: 'A copy' });
    clock.advance(DAY);
    registry.publish('org.zoo/shop', url, { title: 'The new shop' });
    await crawl(DAY);

    const found = await directory('q=long_name_89');
    expect(found).toMatchObject([{ name: 'org.zoo/shop', title: 'The new shop', listingCount: 2 }]);
    const { listings } = (await request('GET', `/v1/directory/${found[0].id}`)).body;
    expect(listings.map(({ title }) => title)).toEqual(['The new shop', 'A copy']);
    expect((await visitor().get(`/directory/${found[0].id}`)).html).toMatch(/In the registry.*The new shop.*A copy/s);
  });
});

test.each(['status=fine', 'cursor=nonsense'])('%s is refused by name', async (query) => {
  const { request } = await startCrawl();
  const { status, body } = await request('GET', `/v1/directory?${query}`);
  expect([status, Object.keys(body.error.fields)]).toEqual([400, [query.split('=')[0]]]);
});

test("what is checked on demand stays out of the directory, while the crawler's history answers for a listed URL", async () => {
  const { listed, crawl, directory, request, signUp } = await startCrawl();
  const server = await listed('com.example/shop');
  const { call } = await signUp();
  await call('POST', '/v1/check', { url: `${server.url}/unlisted` });
  await crawl();
  server.settings.tools = [tool('other')];
  await crawl(DAY);
  expect(await directory()).toHaveLength(1);
  expect((await request('GET', `/v1/tools?url=${server.url}`)).body).toMatchObject({ tools: [{ name: 'other' }] });
  expect((await request('GET', `/v1/status?url=${server.url}`)).body).toMatchObject({
    checks: 2,
    lastCheck: { status: 'up' },
  });
  expect((await call('GET', `/v1/drift?url=${server.url}`)).body.items).toMatchObject([
    { drift: { added: ['other'] } },
  ]);
});

test("an endpoint's page shows its history and tools as text, and lets a tenant watch it", async () => {
  const { registry, listed, crawl, directory, visitor, signIn } = await startCrawl();
  const markup = '<script>alert(1)</script>';
  const server = await listed('com.example/shop');
  registry.publish('com.example/shop', server.url, {
    title: markup,
    description: markup,
    websiteUrl: 'javascript:alert(1)',
  });
  await crawl();
  server.settings.tools = [tool(markup)];
  await crawl(DAY);
  const path = `/directory/${(await directory())[0].id}`;

  const list = await visitor().get('/directory');
  const { html } = await visitor().get(path);
  expect(list.html).toContain(`href="${path}"`);
  expect(list.html + html).not.toMatch(/<script>alert|javascript:/);
  for (const text of [
    '100%',
    '2 tools removed, 1 added',
    '&lt;script&gt;',
    'Claude Code',
    'Findings',
    '2026-07-28',
    'Log in to watch',
  ])
    expect(html).toContain(text);

  const user = await signIn();
  for (const notice of ['Add a channel', 'You watch this server already.']) {
    expect((await user.post(`${path}/watch`)).location).toBe(path);
    expect((await user.get(path)).html).toContain(notice);
  }
  expect((await user.get(path)).html).toContain('Stop watching');
  expect((await user.get('/watches')).html).toContain(`href="${path}"`);
  const [{ id }] = (await user.call('GET', '/v1/watches')).body.items;
  expect((await user.get(`/watches/${id}`)).location).toBe(path);
  expect((await (await signIn()).post(`/watches/${id}/delete`)).status).toBe(404);
  await user.post(`/watches/${id}/delete`);
  expect((await user.call('GET', '/v1/watches')).body.items).toEqual([]);

  registry.setStatus('com.example/shop', 'deleted');
  await crawl(DAY);
  expect((await visitor().get(path)).status).toBe(404);
});

test('/bot says what the crawler sends and where to opt out', async () => {
  const { service, settings, visitor, listed, crawl } = await startCrawl();
  expect((await visitor().get('/directory')).html).toContain('serve --crawl');
  expect((await visitor().get('/bot')).html).toContain('The crawler is off');
  const server = await listed('com.example/shop');
  await publishContact(service, settings);
  await crawl();
  const { html } = await visitor().get('/bot');
  expect(html).toContain('mailto:crawler@example.com');
  expect(html).toContain(server.requests[0].headers['user-agent']);
});
