import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { createMonitor } from '../../src/service/monitors/manage.ts';
import { forgetRemovedMonitors } from '../../src/service/monitors/removed.ts';
import { planMonitorSync } from '../../src/service/monitors/sync.ts';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { startOAuthMonitor } from '../oauth/harness.ts';
import { readOnlyTool } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { headlines, startMonitor, startTarget } from './harness.ts';

const WAITING = { state: 'pending', awaitingAuthorization: true, openIncidents: [] };

test('the time that an authorization takes is no downtime, at first or after the tokens are forgotten', async () => {
  const { call, path, check, authorizeMonitor, events } = await startOAuthMonitor();
  await call('POST', `${path}/sign-in`, {});
  expect(await check(4)).toMatchObject({ ...WAITING, uptimePercent: null });
  await authorizeMonitor();
  expect(await check()).toMatchObject({ state: 'up', awaitingAuthorization: false });
  await call('DELETE', `${path}/sign-in`);
  expect(await check(4)).toMatchObject({ ...WAITING, uptimePercent: 100, successPercent: 100 });
  expect(await events()).toEqual([]);
});

test('a monitor that nobody authorizes says so after an hour', async () => {
  const { check, clock, events } = await startOAuthMonitor({ input: { oauth: { client_id: 'ours' } } });
  expect(await check(4)).toMatchObject(WAITING);
  clock.advance(HOUR_MS);
  expect(await check(3)).toMatchObject({ state: 'degraded', uptimePercent: null });
  expect(await events()).toMatchObject([
    { data: { incident: { kind: 'blind' }, signInUrl: expect.stringContaining('/sign-in') } },
  ]);
});

test('a monitor that was not told to wait, or whose server wants a plain token, is down', async () => {
  const oauth = await startOAuthMonitor();
  await oauth.check(3);
  // Beginning to authorize it does not make it recover.
  await oauth.call('POST', `${oauth.path}/sign-in`, {});
  await oauth.check(3);
  expect(headlines(await oauth.events())).toEqual(['incident.opened outage']);

  const { service, tenant, target, clock, call } = await startMonitor({
    server: { token: 't' },
    input: { paused: true },
  });
  const { id } = await createMonitor(service, tenant, { url: target.url }, { awaitAuthorization: true });
  for (let i = 0; i < 3; i++) {
    await runDue(service);
    clock.advance(60_000);
  }
  expect((await call('GET', `/v1/monitors/${id}`)).body).toMatchObject({ state: 'down', awaitingAuthorization: false });
});

test.each([
  ['deleted', 'DELETE', undefined],
  ['moved to another origin', 'PATCH', { url: 'https://127.0.0.2/mcp' }],
])('a monitor that is %s has its tokens revoked', async (_, method, body) => {
  const { call, path, authorizeMonitor, provider } = await startOAuthMonitor();
  await authorizeMonitor();
  const revocations = () => provider.requests.filter((request) => request.includes('revocation'));
  expect(revocations()).toHaveLength(0);
  expect((await call(method, path, body)).status).toBeLessThan(300);
  expect(revocations()).toHaveLength(1);
});

test.each([
  ['moves a monitor', ['moved'], 1],
  ['brings a removed monitor back', ['removed', 'same'], 0],
  ['brings one back at another origin', ['removed', 'moved'], 1],
  ['removes one for good', ['removed', 'week'], 1],
])('only dropped tokens are revoked when the config file %s', async (_, steps, revoked) => {
  const { service, db, clock, owner, read, authorizeMonitor, provider } = await startOAuthMonitor();
  await authorizeMonitor();
  await db.write(db.query.updateTable('monitors').set({ managed: 1 }));
  const { name, url } = (await read()).config;
  const files = { same: [{ name, url }], moved: [{ name, url: (await startTarget()).url, paused: true }], removed: [] };
  for (const step of steps) {
    if (step === 'week') clock.advance(8 * DAY_MS);
    else await (await planMonitorSync(service, owner.tenant, files[step], new Set())).apply();
    await forgetRemovedMonitors(service);
  }
  expect(provider.requests.filter((request) => request.includes('revocation'))).toHaveLength(revoked);
});

test("a monitor can be authorized when the day's checks are used up", async () => {
  const plans = { ...DEFAULT_PLANS, unlimited: { ...DEFAULT_PLANS.unlimited, checksPerDay: 1 } };
  const { call, path, authorizeMonitor, check } = await startOAuthMonitor({ plans });
  await call('POST', `${path}/check`);
  expect((await call('POST', `${path}/check`)).body.error.code).toBe('quota_exceeded');
  await authorizeMonitor();
  expect((await check()).state).toBe('up');
});

test('calls carry the token, and none is made without one', async () => {
  const calls = [{ tool: 'search', allow_side_effects: true }];
  const { authorizeMonitor, check } = await startOAuthMonitor({ input: { calls } });
  expect((await check()).lastCheck.calls).toBeUndefined();
  await authorizeMonitor();
  expect((await check()).lastCheck.calls).toMatchObject([{ name: 'search', latencyMs: expect.any(Number) }]);
});

test('a server that also serves strangers gets no call while the grant has no token', async () => {
  const provider = await startTarget({ intercept: (call) => call.send(503) });
  const { check, target, read } = await startMonitor({
    server: { tools: [readOnlyTool('search')] },
    input: { calls: [{ tool: 'search' }], oauth: { client_id: 'ours', client_secret: 's', issuer: provider.origin } },
  });
  await check(3);
  expect(target.calls()).toContain('tools/list');
  expect(target.calls()).not.toContain('tools/call');
  expect((await read()).state).not.toBe('up');
});
