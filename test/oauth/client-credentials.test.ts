import { expect, test } from 'vitest';
import { tryMonitor, tryPatch } from '../../src/service/monitors/trial.ts';
import { SDK_KINDS } from '../support/sdk-servers.ts';
import { fieldsOf } from '../web/harness.ts';
import { startOAuthMonitor } from './harness.ts';
import { MACHINE, postsTo, SCOPE, sendJson, startGuardedServer, startProvider, TOKEN_MS } from './provider.ts';

const start = (options = {}) =>
  startOAuthMonitor({ input: ({ issuer }) => ({ oauth: { ...MACHINE, issuer } }), ...options });
const isToken = (request) => request.url === '/token';

test.each(SDK_KINDS)('a monitor reads the tools of a guarded %s server with one token', async (kind) => {
  const { check, provider, server } = await start({ kind });
  expect(await check(3)).toMatchObject({
    state: 'up',
    lastCheck: { status: 'up', toolCount: 2 },
    grant: { type: 'client_credentials', issuer: provider.issuer, problem: null },
  });
  expect(provider.exchanges).toMatchObject([{ grant_type: 'client_credentials', resource: server.url, scope: SCOPE }]);
});

test('a token is renewed before it expires, and no secret is shown, logged or stored in the clear', async () => {
  const { check, clock, provider, server, db, logs } = await start();
  await check();
  clock.advance(TOKEN_MS * 0.7);
  const monitor = await check();
  expect(provider.exchanges).toHaveLength(2);
  expect(server.turnedAway).toEqual([]);
  const everything = JSON.stringify([monitor, logs, await db.all(db.query.selectFrom('monitors').selectAll())]);
  for (const secret of [MACHINE.client_secret, ...provider.secrets()]) expect(everything).not.toContain(secret);
});

test('a token that the server drops early is replaced within the check', async () => {
  const { check, provider } = await start();
  for (let round = 0; round < 3; round++) {
    expect((await check()).lastCheck.status).toBe('up');
    provider.expireAccessTokens();
  }
});

test('a server that refuses every token blinds the monitor, and does not cost a token a check', async () => {
  const { check, provider, server } = await start();
  await check();
  server.gate.refuseAll = true;
  expect((await check(5)).openIncidents).toMatchObject([{ kind: 'blind', code: 'credential_expired' }]);
  expect(provider.exchanges).toHaveLength(3);
  server.gate.refuseAll = false;
  expect((await check(2)).state).toBe('up');
});

test('a secret that never worked is named as the cause, and one that stops working is no downtime', async () => {
  const { check, call, path, provider, clock } = await start({
    input: ({ issuer }) => ({ oauth: { ...MACHINE, issuer, client_secret: 'wrong' } }),
  });
  expect(await check()).toMatchObject({
    lastCheck: { error: { code: 'auth_required', message: expect.stringContaining('invalid_client') } },
  });
  await call('PATCH', path, { oauth: MACHINE });
  expect((await check(2)).state).toBe('up');

  provider.settings.intercept = (request, response) =>
    isToken(request) && sendJson(response, 401, { error: 'invalid_client' });
  clock.advance(TOKEN_MS);
  expect(await check(3)).toMatchObject({
    state: 'degraded',
    openIncidents: [{ kind: 'blind', code: 'credential_expired' }],
  });
  provider.settings.intercept = null;
  expect((await check(2)).state).toBe('up');
});

test('a secret goes in the body to a server that takes it only there, which is remembered', async () => {
  const { check, provider, clock } = await start();
  provider.settings.intercept = (request, response) => request.headers.authorization && response.writeHead(401).end();
  await check();
  clock.advance(TOKEN_MS);
  expect((await check()).lastCheck.status).toBe('up');
  expect(postsTo(provider)).toHaveLength(3);
});

test('a server that names another issuer gets no secret until the owner agrees', async () => {
  const { check, call, path, provider, server, clock, events } = await start();
  await check();
  const other = await startProvider({ now: clock.now });
  server.moveTo(other);
  expect(await check(3)).toMatchObject({ grant: { issuer: provider.issuer, problem: { kind: 'moved' } } });
  const [{ data }] = await events();
  expect(data.incident).toMatchObject({ kind: 'blind', message: expect.stringContaining(`to ${other.issuer}`) });

  await call('PATCH', path, { oauth: { client_id: 'another', client_secret: 'a new secret' } });
  expect((await check()).lastCheck.error.code).toBe('credential_expired');
  expect(postsTo(other)).toEqual([]);

  await call('PATCH', path, { oauth: { ...MACHINE, issuer: other.issuer } });
  expect(await check(2)).toMatchObject({ state: 'up', grant: { issuer: other.issuer } });
});

test('without an issuer the secret goes nowhere, and the monitor says which one to confirm', async () => {
  const { check, call, path, provider } = await start({ input: { oauth: MACHINE } });
  const message = `The server names the issuer ${provider.issuer} (the client secret was not sent to it). To agree, set oauth.issuer to it.`;
  expect(await check(3)).toMatchObject({ lastCheck: { error: { message } }, openIncidents: [{ kind: 'blind' }] });
  expect(postsTo(provider)).toEqual([]);
  await call('PATCH', path, { oauth: { ...MACHINE, issuer: provider.issuer } });
  expect((await check(2)).state).toBe('up');
});

test('an issuer that was pinned goes on without the setting', async () => {
  const { check, call, path, clock, provider } = await start();
  await check();
  await call('PATCH', path, { oauth: MACHINE });
  clock.advance(TOKEN_MS);
  expect(await check()).toMatchObject({ lastCheck: { status: 'up' }, grant: { issuer: provider.issuer } });
  expect(provider.exchanges).toHaveLength(2);
});

test('an issuer in the settings protects the first request too', async () => {
  const { check, provider } = await start({ input: { oauth: { ...MACHINE, issuer: 'https://auth.example.com' } } });
  expect((await check()).grant.problem.kind).toBe('moved');
  expect(postsTo(provider)).toEqual([]);
});

test('metadata that claims the pinned issuer from elsewhere gets no secret', async () => {
  const { check, provider, server, clock } = await start();
  await check();
  const impostor = await startProvider();
  const claim = { issuer: provider.issuer, token_endpoint: `${impostor.issuer}/token` };
  impostor.settings.intercept = (_, response) => sendJson(response, 200, claim);
  for (const issuers of [[impostor.issuer], [impostor.issuer, provider.issuer]]) {
    server.gate.issuers = issuers;
    clock.advance(TOKEN_MS);
    await check();
  }
  expect(impostor.requests).not.toEqual([]);
  expect(postsTo(impostor)).toEqual([]);
});

test('the pinned issuer stays in use while it is among those named, with or without a slash', async () => {
  const { check, provider, server, clock } = await start();
  await check();
  const other = await startProvider();
  server.gate.issuers = [other.issuer, `${provider.issuer}/`];
  clock.advance(TOKEN_MS);
  expect((await check()).lastCheck.status).toBe('up');
  expect(postsTo(other)).toEqual([]);
});

test('no token is fetched for a resource that is not the server', async () => {
  const { check, provider, server } = await start();
  for (const resource of ['https://bank.example.com/mcp', `${server.url}-admin`, server.url.slice(0, -1)]) {
    server.gate.resource = resource;
    expect((await check()).lastCheck.error.message).toContain('resource-mismatch');
  }
  expect(postsTo(provider)).toEqual([]);
});

test('a redirect from the token endpoint is followed within its origin', async () => {
  const { check, provider } = await start();
  provider.settings.intercept = ({ url }, response) =>
    url === '/token' && response.writeHead(307, { location: '/token/' }).end();
  expect((await check()).lastCheck.status).toBe('up');
});

test('a redirect from the token endpoint to another origin is not followed', async () => {
  const { check, provider } = await start();
  const other = await startProvider();
  provider.settings.intercept = (request, response) =>
    isToken(request) && response.writeHead(307, { location: `${other.issuer}/token` }).end();
  expect((await check()).lastCheck.status).toBe('inconclusive');
  expect(other.requests).toEqual([]);
});

test('a change of origin drops the grant, and the new server sees no token', async () => {
  const { check, call, path, provider, db } = await start();
  await check();
  const elsewhere = await startGuardedServer(provider);
  expect((await call('PATCH', path, { url: elsewhere.url })).status).toBe(400);
  await call('PATCH', path, { url: elsewhere.url, oauth: { client_id: MACHINE.client_id } });
  expect(await db.all(db.query.selectFrom('monitors').select('oauth_grant'))).toEqual([{ oauth_grant: null }]);
  expect(await check()).toMatchObject({ grant: null, lastCheck: { status: 'auth_required' } });
  expect(new Set(elsewhere.bearers)).toEqual(new Set([null]));
});

test('a check of another URL, connect and a monitor without a grant register nothing and send no token', async () => {
  const { check, call, provider, server } = await start();
  await check();
  server.bearers.length = 0;
  for (const route of ['/v1/check', '/v1/connect']) {
    expect((await call('POST', route, { url: `${server.url}?unmonitored` })).body.status).toBe('auth_required');
  }
  const plain = await call('POST', '/v1/monitors', { url: server.url });
  expect((await call('POST', `/v1/monitors/${plain.body.id}/check`)).body.status).toBe('auth_required');
  expect(new Set(server.bearers)).toEqual(new Set([null]));
  expect(postsTo(provider)).toEqual(['POST /token']);
});

test('the form gives a monitor client credentials, and never shows the secret', async () => {
  const { owner, call, provider, server } = await startOAuthMonitor();
  const fields = Object.entries({ ...MACHINE, issuer: provider.issuer }).map(([key, value]) => [`oauth.${key}`, value]);
  const form = { ...fieldsOf(await owner.get('/monitors/new')), name: 'machine', url: server.url };
  const { location } = await owner.post('/monitors/new', { ...form, ...Object.fromEntries(fields) });
  expect(await call('POST', `/v1${location}/check`)).toMatchObject({
    body: { status: 'up', monitor: { config: { oauth: { client_secret: '***', issuer: provider.issuer } } } },
  });
  for (const path of [location, `${location}/edit`, `${location}/sign-in`]) {
    const { status, html } = await owner.get(path);
    expect([status, html.includes(MACHINE.client_secret)]).toEqual([200, false]);
  }
});

test("the form's test uses the credentials, and keeps to the pinned issuer", async () => {
  const { service, owner, id, check, server, clock, provider } = await start();
  await check();
  const caller = { tenant: owner.tenant, address: '203.0.113.7' };
  expect(
    (await tryMonitor(service, caller, { url: server.url, oauth: { ...MACHINE, issuer: provider.issuer } })).toolCount,
  ).toBe(2);
  const other = await startProvider({ now: clock.now });
  server.moveTo(other);
  const { error } = await tryPatch(service, caller, id, { oauth: { ...MACHINE, client_secret: 'a new secret' } });
  expect(error.message).toContain('issuer changed');
  expect(postsTo(other)).toEqual([]);
});
