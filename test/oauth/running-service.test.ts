import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { expectSound, openBrowser } from '../support/browser.ts';
import { tool } from '../support/mcp-server.ts';
import { createInstallation } from '../support/serve.ts';
import { authorize, MACHINE, postsTo, refreshesOf, SCOPE, startGuardedServer, startProvider } from './provider.ts';

const PATIENT = { timeout: 50_000, interval: 100 };

async function setUp() {
  const provider = await startProvider();
  return { provider, server: await startGuardedServer(provider, 'v1-stateless'), installation: createInstallation() };
}

async function authorizedMonitor({ call }, url) {
  const path = `/v1/monitors/${(await call('POST', '/v1/monitors', { url, interval: 5, confirm_for: 2 })).id}`;
  const { authorizationUrl } = await call('POST', `${path}/sign-in`, {});
  await call('POST', `${path}/sign-in/finish`, { callback_url: (await authorize(authorizationUrl)).href });
  await vi.waitUntil(async () => (await call('GET', path)).state === 'up', PATIENT);
  return path;
}

test('Chromium authorizes a monitor, after seeing the issuer and scopes', async (context) => {
  const { page, errors } = await openBrowser(context);
  const { provider, server, installation } = await setUp();
  const service = await installation.serveForOperator();
  const { id } = await service.call('POST', '/v1/monitors', { url: server.url, name: 'guarded' });
  await page.goto(`${service.url}/monitors/${id}`);
  await page.getByLabel('Key').fill(await installation.createKey());
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.locator('#oauth').getByRole('link', { name: 'Authorize' }).click();

  const onward = page.getByRole('button', { name: /^Continue to/ });
  await onward.waitFor();
  for (const fact of [provider.issuer, SCOPE]) expect(await page.locator('main').innerText()).toContain(fact);
  await expectSound(page);
  expect(postsTo(provider)).toEqual([]);
  await onward.click();
  await page.getByLabel('User').fill('owner');
  await page.getByRole('button', { name: 'Allow' }).click();

  await page.getByText('Authorized by a person').waitFor();
  await page.getByText('Does search.').first().waitFor({ state: 'attached' });
  for (const secret of provider.secrets()) expect(await page.content()).not.toContain(secret);
  expect(errors.filter((error) => !error.includes('status of 404'))).toEqual([]);
});

test('the config file gives a monitor client credentials', async () => {
  const { provider, server, installation } = await setUp();
  const monitors = [
    { name: 'docs', url: server.url, oauth: { ...MACHINE, issuer: provider.issuer, client_secret: '${SECRET}' } },
  ];
  writeFileSync(join(installation.dir, 'mcp-lookout.yaml'), JSON.stringify({ monitors }));
  const { call, output } = await installation.serveForOperator({ SECRET: MACHINE.client_secret });
  await vi.waitUntil(async () => (await call('GET', '/v1/monitors')).items[0]?.lastCheck?.toolCount === 2, PATIENT);
  expect(output()).not.toContain(MACHINE.client_secret);
});

test('two processes that are stopped and killed take a monitor through 100 expiries, and then report drift', async () => {
  const { provider, server, installation } = await setUp();
  const nodes = [await installation.serveForOperator(), await installation.serveForOperator()];
  const path = await authorizedMonitor(nodes[0], server.url);
  const authorizedAt = Date.now();
  for (let expiry = 1; expiry <= 100; expiry++) {
    provider.expireAccessTokens();
    const results = await Promise.all(nodes.map(({ call }) => call('POST', `${path}/check`)));
    expect(results.map(({ status }) => status)).toEqual(['up', 'up']);
    if (expiry % 20 !== 10) continue;
    const turn = Math.floor(expiry / 20);
    await nodes[turn % 2].stop(turn < 2 ? 'SIGTERM' : 'SIGKILL');
    nodes[turn % 2] = await installation.serveForOperator();
  }
  expect(refreshesOf(provider).map(({ status }) => status)).toEqual(Array(100).fill(200));
  const { items } = await nodes[0].call('GET', `${path}/incidents`);
  expect(items.filter(({ startedAt }) => Date.parse(startedAt) > authorizedAt)).toEqual([]);

  server.settings.tools = [tool('search')];
  await vi.waitUntil(async () => (await nodes[1].call('GET', path)).openIncidents.length > 0, PATIENT);
  expect(await nodes[1].call('GET', path)).toMatchObject({
    drift: { removed: ['fetch'] },
    openIncidents: [{ kind: 'drift' }],
  });
});

test('a service that is told to stop waits for a slow refresh, and keeps its token', async () => {
  const { provider, server, installation } = await setUp();
  const first = await installation.serveForOperator();
  const path = await authorizedMonitor(first, server.url);
  let stopped = null;
  provider.settings.intercept = async (request) => {
    if (request.url !== '/token' || stopped) return;
    stopped = first.stop();
    // Longer than the scheduler waits for a check.
    await sleep(4500);
  };
  provider.expireAccessTokens();
  await vi.waitUntil(() => stopped !== null, PATIENT);
  expect(await stopped).toBe(0);
  const second = await installation.serveForOperator();
  expect((await second.call('POST', `${path}/check`)).status).toBe('up');
  expect(refreshesOf(provider)).toMatchObject([{ status: 200 }]);
});
