import { expect, test } from 'vitest';
import { DAY, requireOAuth, startCrawl } from '../crawl/harness.ts';
import { tool } from '../support/mcp-server.ts';
import { start } from './browser-harness.ts';
import { failing, runChecks, startReceiver, startTarget } from './harness.ts';

const MARKUP = '"><img src=x onerror="window.ran=1"><script>window.ran=1</script>';
const HOSTILE = tool(
  MARKUP,
  { [MARKUP]: { description: MARKUP } },
  { description: `${MARKUP}\u202e${'w'.repeat(300)}` },
);
const search = (modes, description) => tool('search', { mode: { enum: modes } }, { description });

test('log in, create a monitor, see it go down, read why, see drift and accept it', async (context) => {
  const { page, site, owner, follow, sees, audit, logIn, triggerRefresh } = await start(context);
  const target = await startTarget({ tools: [search(['fast', 'deep'], 'Finds ten pages.'), tool('fetch')] });
  await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'ops', url: (await startReceiver()).url });
  await logIn();
  await audit();

  await follow('link', 'Add your first monitor');
  await page.getByLabel('Server URL').fill(target.url);
  await page.getByLabel('Name', { exact: true }).fill('Docs');
  await follow('button', 'Test');
  await page.getByLabel('search', { exact: true }).check();
  await audit();
  await follow('button', 'Create monitor');
  await sees('The first check is on its way');
  await runChecks(site, 1);
  await triggerRefresh();
  await page.getByRole('heading', { name: 'Docs Up' }).waitFor();

  await follow('link', 'mcp-lookout');
  target.settings.intercept = failing;
  await runChecks(site, 3);
  await triggerRefresh();
  await sees('1 down, of 1 monitor');
  await audit();
  await follow('link', 'Docs');
  await follow('link', 'Why this alert');
  expect(await page.getByRole('row', { name: /local.*Down.*503/ }).count()).toBe(3);
  expect(await page.getByRole('row', { name: /Outage opened.*ops.*Delivered/ }).count()).toBe(1);
  await sees('18:04:00');
  await audit();

  Object.assign(target.settings, { intercept: null, tools: [search(['fast'], 'Finds five pages.'), HOSTILE] });
  await runChecks(site, 3);
  await follow('link', 'Docs');
  await sees('{"mode":"deep"}');
  await sees(MARKUP);
  const words = page.locator('.word-diff').first().locator('del, ins');
  expect(await words.allTextContents()).toEqual(['ten', 'five']);
  await audit();
  await sees('<U+202E>');

  await follow('link', 'Review and accept');
  await audit();
  await page.getByLabel('search', { exact: true }).uncheck();
  await follow('button', 'Accept');
  await sees('Accepted 2 changes');
  await follow('link', 'Review and accept');
  expect(await page.getByRole('checkbox').count()).toBe(1);
  await follow('button', 'Accept');
  await page.getByRole('heading', { name: 'Docs Up' }).waitFor();
  const [monitor] = (await owner.call('GET', '/v1/monitors')).body.items;
  expect(monitor).toMatchObject({ drift: null, openIncidents: [], config: { expected_tools: ['search'] } });
});

test('the other pages pass axe, and a hostile server stays text', async (context) => {
  const { page, base, follow, sees, audit, logIn } = await start(context);
  const target = await startTarget({ tools: [HOSTILE] });
  for (const path of ['/', '/sign-in']) await page.goto(base + path).then(audit);
  await logIn();
  for (const path of ['/keys', '/channels', '/channels/new/slack']) await page.goto(base + path).then(audit);
  await page.getByLabel('Webhook URL').fill((await startReceiver()).url);
  await page.getByLabel('Name').fill(MARKUP);
  await follow('button', 'Add channel');
  await follow('button', 'Send a test');
  await sees('The message was delivered');
  await audit();

  await follow('link', 'Check');
  await page.getByLabel('Server URL').fill(target.url);
  await follow('button', 'Check');
  await sees(MARKUP);
  await audit();
  await follow('button', 'Monitor this server');
  expect(await page.getByLabel('Server URL').inputValue()).toBe(target.url);
  await page.goto(`${base}/api`).then(audit);
});

test('the directory, watches and OAuth consent pass axe, and a hostile listing stays text', async (context) => {
  const { page, site, base, owner, follow, sees, audit, logIn } = await start(context, startCrawl);
  await logIn();
  for (const path of ['/directory', '/watches', '/status-pages']) await page.goto(base + path).then(audit);

  const open = await startTarget({ tools: [search(['fast', 'deep'], 'Finds ten pages.')] });
  site.registry.publish('com.example/docs', open.url, { title: 'Docs', description: MARKUP });
  const guarded = await site.listed('com.example/billing', { intercept: requireOAuth() });
  await site.crawl();
  open.settings.tools = [search(['fast'], 'Finds five pages.'), HOSTILE];
  for (let day = 0; day < 2; day++) await site.crawl(2 * DAY);

  await follow('link', 'Directory');
  await sees(MARKUP);
  await audit();
  await follow('link', 'Docs');
  await follow('button', 'Watch');
  await audit();
  await sees('{"mode":"deep"}');
  for (const path of ['/watches', '/bot', '/directory?q=nothing']) await page.goto(base + path).then(audit);

  const { id } = (await owner.call('POST', '/v1/monitors', { url: guarded.url })).body;
  await page.goto(`${base}/monitors/${id}/sign-in`);
  await sees('A new one, registered when you continue');
  await audit();
});

test('a page that updates itself keeps the focus and open sections, and says when it cannot', async (context) => {
  const { page, site, base, owner, follow, sees, logIn, triggerRefresh } = await start(context);
  const { url } = await startTarget({ tools: ['a', 'b', 'c', 'd'].map((name) => tool(name)) });
  for (const name of ['Billing', 'Docs']) await owner.call('POST', '/v1/monitors', { url, name });
  await runChecks(site, 1);
  await logIn();
  await page.getByLabel('Search monitors').pressSequentially('doc');
  await sees('1 monitor found');
  expect(page.url()).toBe(`${base}/monitors?q=doc`);

  await follow('link', 'Docs');
  await page.locator('summary', { hasText: 'Does b.' }).press('Enter');
  await runChecks(site, 1);
  await triggerRefresh();
  await sees('2 checks');
  expect(await page.locator('details[open] > summary:focus code').allTextContents()).toEqual(['b']);

  await page.context().setOffline(true);
  await triggerRefresh();
  await sees('The service is not answering');
  await page.context().setOffline(false);
  await page.context().clearCookies();
  await triggerRefresh();
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
});
