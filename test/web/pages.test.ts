import { expect, test } from 'vitest';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { PAGE_ROUTES } from '../../src/web/pages.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';
import { startSite } from '../support/site.ts';
import { failing, fieldsOf, runChecks, startMonitored, startReceiver, startTarget, textOf } from './harness.ts';

test('the front page check is guarded, and shares the quota of the API', async () => {
  const plans = { ...DEFAULT_PLANS, free: { ...DEFAULT_PLANS.free, checksPerDay: 2 } };
  const { visitor, signIn } = await startSite({ plans });
  const target = await startTarget();
  expect((await visitor().post('/check', { url: target.url })).status).toBe(400);
  expect(target.requests).toEqual([]);

  const owner = await signIn({ plan: 'free' });
  expect(textOf(await owner.post('/check', { url: target.url }))).toMatch(/sample Up .* Does search\. .* Cursor/);
  await owner.call('POST', '/v1/check', { url: target.url });
  const refused = await owner.post('/check', { url: target.url });
  expect([refused.status, fieldsOf(refused).url]).toEqual([429, [target.url]]);
});

test('a browser gets errors as pages, and a program as JSON', async () => {
  const browser = (await startSite({ app: { rateLimit: 4 } })).visitor();
  expect(textOf(await browser.get('/nowhere'))).toMatch(/Error 404 .* No such page/);
  expect(JSON.parse((await browser.get('/v1/nowhere')).html).error.code).toBe('not_found');
  expect(JSON.parse((await browser.get('/nowhere', { accept: '*/*' })).html).error.code).toBe('not_found');
  expect(textOf(await browser.post('/check', { url: 'a'.repeat(2 ** 20) }))).toContain('Error 413');
  const limited = await browser.get('/');
  expect([limited.status, limited.headers.get('retry-after')]).toEqual([429, '60']);
  expect(limited.headers.get('content-security-policy')).toMatch(/^default-src 'none'; (?!.*unsafe)/);
});

test("another tenant's monitors and channels are on no page", async () => {
  const { site, owner, target, path, read } = await startMonitored({});
  const { body: channel } = await owner.call('POST', '/v1/channels', {
    type: 'slack',
    url: (await startReceiver()).url,
  });
  target.settings.intercept = failing;
  await runChecks(site, 3);
  const before = await read();
  const otherTenant = await site.signIn();
  const pages = PAGE_ROUTES.filter((page) => /^\/(monitors|channels)\/:id/.test(page.path));
  expect(pages.length).toBeGreaterThan(15);
  for (const { method = 'get', path: pattern } of pages) {
    const url = pattern
      .replace('/monitors/:id', path)
      .replace(':id', channel.id)
      .replace(':incident', before.openIncidents[0].id);
    expect([url, (await otherTenant[method](url)).status]).toEqual([url, 404]);
  }
  expect(textOf(await otherTenant.get('/monitors'))).toContain('Add your first monitor');
  expect(await read()).toEqual(before);
});

test('the overview puts unhealthy monitors first, and searches, filters and pages', async () => {
  const { site, owner } = await startMonitored({});
  const broken = await startTarget({ intercept: failing });
  await owner.call('POST', '/v1/monitors', { url: broken.url, name: 'zebra' });
  await owner.call('POST', '/v1/monitors', { url: broken.url, name: 'archive', paused: true });
  await runChecks(site, 1);
  expect(textOf(await owner.get('/monitors'))).toContain('Not yet confirmed');
  await runChecks(site, 2);
  const names = async (path) =>
    [...(await owner.get(path)).html.matchAll(/"\/monitors\/mon_\w+">(\w+)/g)].map(([, name]) => name);
  expect(await names('/monitors')).toEqual(['zebra', 'docs', 'archive']);
  expect(await names('/monitors?q=DOC&state=')).toEqual(['docs']);
  expect(await names('/monitors?state=paused')).toEqual(['archive']);
  const [, next] = /rel="next" href="([^"]+)"/.exec((await owner.get('/monitors?limit=2')).html);
  expect(await names(next.replaceAll('&amp;', '&'))).toEqual(['archive']);
  expect((await owner.get('/monitors?cursor=x')).status).toBe(400);
});

test('nobody accepts a change that they have not seen', async () => {
  const { site, owner, target, path, read } = await startMonitored({});
  target.settings.tools = [SAMPLE_TOOLS[0]];
  await runChecks(site, 3);
  const seen = fieldsOf(await owner.get(`${path}/accept`));
  expect(textOf(await owner.post(`${path}/accept`, { ...seen, tools: [] }))).toContain('Tick at least one');

  target.settings.tools = [tool('newcomer')];
  await runChecks(site, 3);
  const again = await owner.post(`${path}/accept`, seen);
  expect(textOf(again)).toMatch(/changed again .* newcomer/);
  expect((await read()).state).toBe('degraded');
  await owner.post(`${path}/accept`, fieldsOf(again));
  expect(await read()).toMatchObject({ state: 'up', drift: null });
});

test('a monitor is checked, paused, resumed and deleted', async () => {
  const { owner, target, path, read } = await startMonitored({});
  target.settings.intercept = failing;
  await owner.post(`${path}/check`);
  expect(textOf(await owner.get(path))).toMatch(/Checked in .*: down\. .* The last check failed/);
  expect(textOf(await owner.get(path))).not.toContain('Checked in');
  await owner.post(`${path}/pause`);
  expect((await read()).state).toBe('paused');
  await owner.post(`${path}/resume`);
  expect((await read()).config.paused).toBe(false);
  await owner.post(`${path}/delete`);
  expect((await owner.get(path)).status).toBe(404);
});

test('an incident counts the check that confirmed it, and no later one', async () => {
  const { site, owner, target, path, read } = await startMonitored({});
  // As on a real clock, a probe starts a moment after its check does.
  site.service.now = () => {
    site.clock.advance(1);
    return site.clock.now();
  };
  target.settings.intercept = failing;
  await runChecks(site, 5);
  const [{ id }] = (await read()).openIncidents;
  expect(textOf(await owner.get(`${path}/incidents/${id}`))).toContain('It opened after 3 checks');
  expect(textOf(await owner.get(path))).toContain('under 1% covered');
});

test('the server card keeps what failed checks do not learn', async () => {
  const { site, owner, target, path } = await startMonitored({ capabilities: { tools: {}, prompts: {} } });
  await runChecks(site, 1);
  target.settings.intercept = failing;
  await runChecks(site, 1);
  expect(textOf(await owner.get(path))).toMatch(/As last seen Name sample .* Capabilities tools, prompts Tools 2/);
});

test('references cannot expand a small list into a huge page', async () => {
  const references = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`p${i}`, { $ref: '#/$defs/big' }]));
  const inputSchema = { type: 'object', properties: references, $defs: { big: { default: Array(2000).fill('text') } } };
  const { owner, path } = await startMonitored({
    tools: Array.from({ length: 40 }, (_, i) => ({ name: `t${i}`, inputSchema })),
  });
  const { html } = await owner.get(path);
  expect(html.split('<code>p').length - 1).toBe(3000);
  expect(html).toContain('has reached its limit on parameters');
});

test('a long list of tools is paged, and malformed tools break no page', async () => {
  const odd = {
    name: 'odd',
    description: { isEscaped: true },
    inputSchema: { properties: { a: null, b: { type: {} } } },
  };
  const tools = [odd, ...Array.from({ length: 150 }, (_, i) => tool(`t${1000 + i}`))];
  const { owner, target, path } = await startMonitored({ tools });
  expect(textOf(await owner.get(path))).toContain('Browse all 151');
  const pages = [await owner.get(`${path}/tools`), await owner.get(`${path}/tools?cursor=100`)];
  expect(pages.map(({ html }) => html.split('<details').length - 1)).toEqual([100, 51]);
  expect(textOf(await owner.post('/check', { url: target.url }))).toMatch(/51 more, by name .* t1149/);
});

test('a channel is added, tested, edited without its address, and deleted', async () => {
  const owner = await (await startSite()).signIn();
  let status = 500;
  const receiver = await startReceiver((call) => call.send(status));
  const blank = fieldsOf(await owner.get('/channels/new/webhook'));
  expect((await owner.post('/channels/new/webhook', { ...blank, url: 'nonsense' })).html).toContain('aria-invalid');
  const made = await owner.post('/channels/new/webhook', { ...blank, url: `${receiver.origin}/hook-secret` });
  expect(made.html).toContain('whsec_');
  const [path] = /\/channels\/chn_\w+/.exec(made.html);

  await owner.post(`${path}/test`);
  expect(textOf(await owner.get(path))).toMatch(/Failing .* The last attempt failed: .*500/);
  const form = await owner.get(`${path}/edit`);
  expect(form.html).not.toMatch(/hook-secret|whsec_\w/);
  await owner.post(`${path}/edit`, { ...fieldsOf(form), name: 'ops', kinds: 'drift' });
  status = 204;
  await owner.post(`${path}/test`);
  expect(receiver.requests.at(-1).path).toBe('/hook-secret');
  expect(textOf(await owner.get(path))).toMatch(/ops Working .* alerts for drift .* Delivered .* Failed/);
  await owner.post(`${path}/delete`);
  expect(textOf(await owner.get('/channels'))).toContain('Nobody is being notified');
});

test('the API reference has every operation of the OpenAPI document', async () => {
  const browser = (await startSite()).visitor();
  const { paths } = JSON.parse((await browser.get('/openapi.json')).html);
  const text = textOf(await browser.get('/api'));
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId }] of Object.entries(methods)) {
      expect(text).toContain(`${method.toUpperCase()} ${path} `);
      expect(textOf(await browser.get(`/api/${operationId}`))).toContain(`${method.toUpperCase()} ${path} `);
    }
  }
  expect(textOf(await browser.get('/api/createMonitor'))).toMatch(
    /needs a key.*Body.*confirm_for.*Reply.*openIncidents/,
  );
  expect((await browser.get('/api/nothing')).status).toBe(404);
});
