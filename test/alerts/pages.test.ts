import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { expect, onTestFinished, test } from 'vitest';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { expectSound, openBrowser } from '../support/browser.ts';
import { startReceiver, TOKEN } from '../support/receivers.ts';
import { runDue } from '../support/run-due.ts';
import { startSite } from '../support/site.ts';
import { failing, fieldsOf, startTarget, textOf } from '../web/harness.ts';

async function start(context) {
  const { page, errors } = await openBrowser(context);
  const site = await startSite({ mailer: createMailer() });
  const fetch = (request) => site.site.fetch(request, { peer: '127.0.0.1' });
  const server = serve({ fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  const owner = await site.signIn();
  await page.context().addCookies([...owner.cookies].map(([name, value]) => ({ name, value, url: base })));
  const press = (name, tab = page) =>
    Promise.all([tab.waitForEvent('load'), tab.getByRole('button', { name, exact: true }).click()]);
  const text = (tab = page) => tab.locator('main').innerText();
  return { site, base, owner, page, errors, press, text };
}

test('a channel form keeps secrets through mistakes, reloads and a second tab', async (context) => {
  const { base, owner, page, press, text } = await start(context);
  const [ntfy, moved] = [await startReceiver('ntfy'), await startReceiver('ntfy')];
  const channels = async () => (await owner.call('GET', '/v1/channels')).body.items;
  await page.goto(`${base}/channels/new/ntfy`);
  await page.getByLabel('Topic').fill('ops');
  await page.getByLabel('Access token').fill(TOKEN);
  await page.getByLabel('Server (optional)').fill(ntfy.address.url);
  await page.getByLabel('Monitors with these labels').fill('team');
  await press('Add channel');
  expect(await text()).toContain('such as team:payments');
  expect(await page.content()).not.toContain(TOKEN);
  await expectSound(page);
  await page.getByLabel('Monitors with these labels').fill('team:payments');
  await press('Add channel');
  await press('Send a test');
  await page.reload();
  expect([ntfy.messages.length, (await channels()).length]).toEqual([1, 1]);
  expect(await text()).toMatch(/Working.*labelled team:payments/s);

  const edit = `${page.url()}/edit`;
  const second = await page.context().newPage();
  await Promise.all([page.goto(edit), second.goto(edit)]);
  await second.getByLabel('Drift').uncheck();
  await press('Save changes', second);
  await page.getByLabel('Name').fill('phones');
  await page.getByLabel('Server (optional)').fill(moved.address.url);
  await press('Save changes');
  expect(await text()).toMatch(/Access token.*is not sent to another server/s);
  await expectSound(page);
  await page.getByLabel('Access token (optional)').fill(TOKEN);
  await press('Save changes');
  expect(await text()).toMatch(/phones\s+Untested/);
  await press('Send a test');
  expect(moved.messages).toHaveLength(1);
  expect((await channels())[0].kinds).not.toContain('drift');
});

test('the log says why an alert failed, resends it, and shows how late it arrived', async (context) => {
  const { site, base, owner, page, errors, press, text } = await start(context);
  const slack = await startReceiver('slack');
  slack.reply = () => ({ status: 403, body: 'action_prohibited' });
  const { id } = (await owner.call('POST', '/v1/channels', { type: 'slack', ...slack.address })).body;
  await owner.call('POST', '/v1/monitors', { name: 'docs', url: (await startTarget({ intercept: failing })).url });
  for (let step = 0; step < 6; step++) {
    await runDue(site.service);
    await deliverDue(site.service);
    site.clock.advance(30_000);
  }
  await page.goto(`${base}/channels/${id}`);
  expect(await text()).toMatch(/Outage opened\s+docs\s+Failed.*"action_prohibited"\. Trying again now/s);
  await expectSound(page);

  await page.getByRole('link', { name: 'docs' }).click();
  await page.waitForURL(/incidents/);
  slack.reply = () => {};
  await press('Resend');
  expect([page.url(), await text()]).toEqual([
    expect.stringContaining('/incidents/'),
    expect.stringContaining('queued again'),
  ]);
  await deliverDue(site.service);
  await page.goto(`${base}/channels/${id}`);
  expect(await text()).toMatch(/Delivered.*\d min late/s);
  expect([slack.messages.length, errors]).toEqual([1, []]);
});

test('an e-mail channel shows its recipient, and can drop its own relay', async () => {
  const [own, operators] = [await startReceiver('email'), await startReceiver('email')];
  const mailer = createMailer({ relay: { url: new URL(operators.address.url), from: 'operator@example.com' } });
  const owner = await (await startSite({ mailer })).signIn();
  const path = `/channels/${(await owner.call('POST', '/v1/channels', { type: 'email', ...own.address })).body.id}`;
  expect(textOf(await owner.get(path))).toContain('ops@example.com through 127.0.0.1');
  const form = fieldsOf(await owner.get(`${path}/edit`));
  expect(form).toMatchObject({ to: ['ops@example.com'], url: [''] });
  expect((await owner.post(`${path}/edit`, { ...form, remove_url: 'on' })).status).toBe(303);
  await owner.post(`${path}/test`);
  expect([own.messages.length, operators.messages.length]).toEqual([0, 1]);
  expect(textOf(await owner.get('/channels/new/email'))).toContain('Mail relay (optional)');
});

test('without a relay of the operator, the form does not call one optional', async () => {
  const owner = await (await startSite({ mailer: createMailer() })).signIn();
  expect(textOf(await owner.get('/channels/new/email'))).toMatch(/Mail relay +This service has no relay/);
});

test('the API reference gives a command, a reply and a table for each type of channel', async (context) => {
  const { base, page, text } = await start(context);
  await page.goto(`${base}/api/createChannel`);
  expect(await text()).toMatch(/curl -X POST "http:\/\/localhost\/v1\/channels".*Bearer \$LOOKOUT_KEY.*"addressKeys"/s);
  expect(await text()).toMatch(/With type telegram.*chat_id.*With type ntfy/is);
  await expectSound(page);
});

test('whoever gets the e-mail confirms their address without logging in', async (context) => {
  const { site, base, page, errors, press, text } = await start(context);
  const inbox = await startReceiver('email');
  await (await site.signUp({ plan: 'free' })).call('POST', '/v1/channels', { type: 'email', ...inbox.address });
  await page.context().clearCookies();
  await page.goto(base + /\/v1\/channels\/\S+/.exec(inbox.messages[0].text)[0]);
  await expectSound(page);
  await press('Send alerts to my address');
  await page.reload();
  expect([await text(), errors]).toEqual([expect.stringContaining('Your address is confirmed'), []]);
});
