import { getRequestListener } from '@hono/node-server';
import { expect, onTestFinished, test } from 'vitest';
import { listenOnLoopback } from '../../src/hosts/node/demo/sample-server.ts';
import { createSite } from '../../src/hosts/site.ts';
import { createKey } from '../../src/service/accounts.ts';
import { startSession } from '../../src/service/sessions.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { expectSound, openBrowser } from '../support/browser.ts';
import { startSite } from '../support/site.ts';

const HOSTILE = `<img src=x onerror=alert(1)> a/b?c#d%e&"'(f).svg`;

test('a page is published, read, changed and deleted in Chromium', async (context) => {
  const { page, errors } = await openBrowser(context);
  const { service, tenant, target, check, call } = await startMonitor({ input: { name: HOSTILE } });
  for (const intercept of [failing, undefined, failing]) {
    target.settings.intercept = intercept;
    await check(4);
  }
  await call('POST', '/v1/monitors', { name: 'not XML \uffff', url: 'https://127.0.0.1/mcp', paused: true });
  const site = createSite(service, { rateLimit: 0 });
  const { origin, stop } = await listenOnLoopback(
    getRequestListener((request) => site.fetch(request, { peer: '127.0.0.1' }), { overrideGlobalObjects: false }),
  );
  onTestFinished(stop);
  const value = await startSession(service, (await createKey(service, tenant)).key);
  await page.context().addCookies([{ name: 'lookout_session', value, url: origin }]);

  await page.goto(`${origin}/status-pages`);
  await page.getByRole('link', { name: 'New status page' }).click();
  await page.getByLabel('Title').fill('<b>Ours</b> & yours');
  await page.getByLabel('Slug').fill('main');
  for (const name of [HOSTILE, 'not XML']) await page.getByLabel(name).check();
  await page.getByRole('button', { name: 'Publish' }).click();
  await page.getByText('The status page is public now.').waitFor();
  await page.waitForLoadState();
  const badgeWidths = await page.locator('main img').evaluateAll((images) => images.map((image) => image.naturalWidth));
  expect(badgeWidths.map(Boolean)).toEqual([true, true, true, true]);
  await expectSound(page);

  await page.getByRole('link', { name: 'View the page' }).click();
  await page.getByRole('heading', { name: '1 server is down' }).waitFor();
  await page.waitForLoadState();
  expect(await page.locator('h1').textContent()).toBe('<b>Ours</b> & yours');
  expect(await page.getByText(HOSTILE, { exact: true }).count()).toBe(3);
  await expectSound(page);
  const titles = await page.evaluate(`(async () => {
    const text = await (await fetch(document.querySelector('link[rel=alternate]').href)).text();
    const feed = new DOMParser().parseFromString(text, 'application/xml');
    return [...feed.querySelectorAll('parsererror, title')].map((element) => element.textContent);
  })()`);
  expect(titles).toEqual(['<b>Ours</b> & yours', `${HOSTILE} is down`, expect.stringContaining(`${HOSTILE} was down`)]);

  await page.goto(`${origin}/status-pages`);
  await expectSound(page);
  await page.getByRole('link', { name: 'Ours' }).click();
  await page.getByRole('checkbox', { name: 'not XML' }).uncheck();
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Saved.').waitFor();
  expect((await call('GET', '/v1/status-pages')).body.items).toMatchObject([{ monitors: [HOSTILE] }]);
  await page.getByRole('link', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete status page' }).click();
  await page.getByText('No status pages yet').waitFor();
  expect(errors).toEqual([]);
});

test('saving the form changes only what was edited in it', async () => {
  const { call, get, post } = await (await startSite()).signIn();
  const { id } = (await call('POST', '/v1/status-pages', { slug: 'main', title: 'Ours', monitors: [] })).body;
  const original = /name="original" value="([^"]*)"/.exec((await get(`/status-pages/${id}`)).html)[1];
  await call('POST', '/v1/monitors', { name: 'docs', url: 'https://127.0.0.1/mcp' });
  await call('PATCH', `/v1/status-pages/${id}`, { description: 'From another tab', monitors: ['docs'] });
  const form = { original: original.replaceAll('&quot;', '"'), slug: 'main', title: 'Renamed', description: '' };
  expect((await post(`/status-pages/${id}`, form)).status).toBe(303);
  expect((await call('GET', `/v1/status-pages/${id}`)).body).toMatchObject({
    title: 'Renamed',
    description: 'From another tab',
    monitors: ['docs'],
  });
});

test('with many monitors the form takes names, and a refusal keeps what was typed', async () => {
  const { call, get, post } = await (await startSite()).signIn();
  for (let n = 0; n <= 200; n++) await call('POST', '/v1/monitors', { name: `m-${n}`, url: 'https://127.0.0.1/mcp' });
  const refused = await post('/status-pages/new', { slug: 'main', monitors: 'm-7\r\nm-x' });
  expect(refused.status).toBe(400);
  expect(refused.html).toMatch(/>m-7\r\nm-x<\/textarea>.*Entry 2: no monitor is named m-x/s);
  const { location } = await post('/status-pages/new', { slug: 'main', monitors: 'm-7\r\n\r\n m-3 \r\n' });
  expect((await get(location)).html).toContain('>m-7\nm-3</textarea>');
});
