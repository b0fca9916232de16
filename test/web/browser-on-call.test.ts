import { expect, test } from 'vitest';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';
import { start } from './browser-harness.ts';
import { failing, runChecks, startReceiver, startTarget } from './harness.ts';

const PHONE = { width: 375, height: 667 };

async function expectInView(locator) {
  const { y, height } = await locator.first().boundingBox();
  expect([y >= 0, y + height <= PHONE.height], `${locator} is at ${y}`).toEqual([true, true]);
}

test("an alert's link opens the incident on a phone, with its cause, evidence and Silence in view", async (context) => {
  const { page, site, base, owner, follow, sees, audit } = await start(context);
  const [target, receiver] = [await startTarget({ intercept: failing }), await startReceiver()];
  await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'ops', url: receiver.url });
  await owner.call('POST', '/v1/monitors', { url: target.url, name: 'Docs', labels: { team: 'platform' } });
  await runChecks(site, 3);
  await page.setViewportSize(PHONE);
  await page.goto(base + new URL(JSON.parse(receiver.requests[0].body).data.incidentLink).pathname);
  await page.getByLabel('Key').fill(owner.key);
  await follow('button', 'Log in');
  await expectInView(page.locator('.lead', { hasText: '503' }));
  await expectInView(page.getByRole('button', { name: 'Silence' }));
  await expectInView(page.locator('.attempts tbody tr'));

  await page.getByLabel('For how long').selectOption('1 h');
  await follow('button', 'Silence');
  await sees('Silenced until 4 Jan 2027, 19:06');
  await audit();
  await follow('link', 'Incidents');
  await sees('Docs: Outage');
  await audit();
});

test('the state updates under selected text, and a reload makes no second key', async (context) => {
  const { page, site, base, owner, follow, logIn, triggerRefresh } = await start(context);
  const target = await startTarget();
  const { id } = (await owner.call('POST', '/v1/monitors', { url: target.url, name: 'Docs' })).body;
  await logIn();
  await page.goto(`${base}/monitors/${id}`);
  await follow('button', 'Check now');
  await page.getByLabel('For how long').selectOption('4 h');
  await page.locator('.lead').selectText();
  target.settings.intercept = failing;
  await runChecks(site, 3);
  await triggerRefresh();
  await page.getByRole('heading', { name: 'Docs Down' }).waitFor();
  expect(await page.evaluate('getSelection().toString()')).toContain('every 1 min');
  expect(await page.getByLabel('For how long').inputValue()).toBe('4 h');
  expect(await page.locator('main').textContent()).not.toContain('Checked in');

  await follow('link', 'Keys');
  await follow('button', 'Create key');
  const key = await page.locator('.notice pre').textContent();
  await page.reload();
  expect(await page.locator('.notice pre').textContent()).toBe(key);
  await follow('link', 'Keys');
  expect(await page.getByRole('link', { name: /Revoke/ }).count()).toBe(2);
});

test('pick a read-only tool, run it, and expect what came back', async (context) => {
  const { page, errors, base, owner, follow, sees, audit, logIn } = await start(context);
  const inputSchema = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
  const calls = [];
  const target = await startTarget({
    tools: [{ ...readOnlyTool('search'), inputSchema }, tool('refund')],
    onCall: (params) => calls.push(params.arguments) && textResult('{"total":1}'),
  });
  await logIn();
  await page.setViewportSize(PHONE);
  await page.goto(`${base}/monitors/new`);
  const zones = await page.getByLabel('Time zone').evaluateAll((selects) => selects.map(({ value }) => value));
  expect(zones).toEqual(['Asia/Tokyo', 'Asia/Tokyo']);
  await page.getByLabel('Server URL').fill('not a url');
  await follow('button', 'Test');
  await expectInView(page.locator('.notes .error'));
  expect(errors.splice(0)).toEqual([expect.stringContaining('400')]);

  await page.getByLabel('Server URL').fill(target.url);
  await page.locator('summary', { hasText: 'Calls' }).click();
  await follow('button', 'List what can be called');
  expect(await page.getByLabel('What to call').locator('option').allTextContents()).toEqual([
    'Tool search',
    'Something else',
  ]);
  await follow('button', 'Add a call');
  expect(calls).toEqual([]);
  await follow('button', 'Run the calls');
  await sees('"total": 1');
  await audit();
  await follow('button', 'Expect this result');
  expect(calls).toEqual([{ query: 'test' }]);

  await page.getByLabel('Name', { exact: true }).press('Enter');
  await sees('The first check is on its way');
  const [{ config }] = (await owner.call('GET', '/v1/monitors')).body.items;
  expect(config).toMatchObject({
    maintenance: [],
    calls: [{ tool: 'search', arguments: { query: '***' }, expect: { json: { total: 1 } } }],
  });
});
