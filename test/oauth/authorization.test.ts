import { expect, onTestFinished, test } from 'vitest';
import { parseRanges } from '../../src/net/address.ts';
import { startServer } from '../support/mcp-server.ts';
import { startOAuthMonitor } from './harness.ts';
import { authorize, postsTo, SCOPE, sendJson, startProvider, TOKEN_MS } from './provider.ts';

const PUBLIC_URL = 'https://lookout.example.com';
const PERSONAL = { client_id: 'personal', client_secret: 'the personal secret' };
const personalClient = {
  ...PERSONAL,
  redirect_uris: [`${PUBLIC_URL}/oauth/callback`],
  grant_types: ['authorization_code', 'refresh_token'],
};

async function startAtCallback(options) {
  const harness = await startOAuthMonitor(options);
  const started = await harness.call('POST', `${harness.path}/sign-in`);
  const callback = await authorize(started.body.authorizationUrl);
  const finish = (url, call = harness.call) =>
    call('POST', `${harness.path}/sign-in/finish`, { callback_url: url.href });
  return { ...harness, started: started.body, callback, finish };
}

function changed(url, changes) {
  const copy = new URL(url);
  for (const [name, value] of Object.entries(changes))
    value ? copy.searchParams.set(name, value) : copy.searchParams.delete(name);
  return copy;
}

/** Serves the provider's metadata with some fields changed. */
async function editMetadata(provider, changes) {
  const metadata = await (await fetch(`${provider.issuer}/.well-known/openid-configuration`)).json();
  provider.settings.intercept = (request, response) =>
    request.url.startsWith('/.well-known/') && sendJson(response, 200, { ...metadata, ...changes });
}

test('the proposal shows issuer and scopes, and nothing is registered until the owner goes on', async () => {
  const { read, provider } = await startOAuthMonitor();
  expect(await read('/sign-in')).toEqual({
    issuer: provider.issuer,
    pinnedIssuer: null,
    scopes: [SCOPE, 'offline_access'],
    registration: 'dcr',
    redirectUri: 'http://localhost/oauth/callback',
  });
  expect(postsTo(provider)).toEqual([]);
});

test('an authorization uses PKCE, state and the resource, and its callback works once', async () => {
  const { started, callback, finish, check, provider, server } = await startAtCallback();
  expect(Object.fromEntries(new URL(started.authorizationUrl).searchParams)).toMatchObject({
    code_challenge_method: 'S256',
    resource: server.url,
    state: callback.searchParams.get('state'),
  });
  const replies = await Promise.all([finish(callback), finish(callback)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 400]);
  expect(provider.exchanges).toMatchObject([{ resource: server.url, code_verifier: expect.any(String) }]);
  expect(await check()).toMatchObject({ state: 'up', grant: { type: 'authorization_code', renewable: true } });
});

test('a callback with a wrong state or iss, or from another tenant, is refused and leaves it pending', async () => {
  const { callback, finish, provider, signIn, visitor, owner, id } = await startAtCallback();
  const state = callback.searchParams.get('state');
  const forgeries = [
    { state: `${state}0` },
    { state: `${id}.0` },
    { state: null },
    { iss: 'https://other.example.com' },
    { iss: `${provider.issuer}/` },
    { iss: null },
    { iss: 'https://other.example.com', error: 'access_denied' },
  ];
  for (const url of forgeries.map((changes) => changed(callback, changes))) {
    expect((await finish(url)).body.error.message).toContain('wrong state or iss');
    expect((await owner.get(url.href)).status).toBe(400);
  }
  const otherTenant = await signIn();
  expect((await finish(callback, otherTenant.call)).status).toBe(404);
  expect((await otherTenant.get(callback.href)).status).toBe(404);
  expect(await visitor().get(callback.href)).toMatchObject({
    status: 401,
    html: expect.stringContaining('sign-in/finish'),
  });
  expect(provider.exchanges).toEqual([]);
  expect(await owner.get(callback.href)).toMatchObject({ status: 303, location: `/monitors/${id}` });
});

test('an authorization ends after ten minutes, when it is declined, or when the monitor moves', async () => {
  const { callback, finish, clock, call, path, provider } = await startAtCallback();
  clock.advance(600_000);
  expect((await finish(callback)).body.error.message).toContain('expired');
  const again = async (user) => authorize((await call('POST', `${path}/sign-in`)).body.authorizationUrl, user);
  expect((await finish(await again(''))).body.error.message).toContain('access_denied');
  const late = await again('owner');
  await call('PATCH', path, { url: `${provider.issuer}/mcp` });
  expect((await finish(late)).status).toBe(400);
  expect(provider.exchanges).toEqual([]);
});

test('a client is pre-registered, else the hosted metadata document, else registered', async () => {
  const documents = async (url) => Response.json((await harness.request('GET', url)).body);
  const harness = await startOAuthMonitor({
    publicUrl: PUBLIC_URL,
    provider: { documents, clients: [personalClient] },
  });
  const { authorizeMonitor, check, call, path, provider, clock } = harness;
  async function authorizeAndCheck() {
    const { registration } = await authorizeMonitor();
    clock.advance(TOKEN_MS);
    const { lastCheck, grant } = await check();
    return [registration, grant.type, lastCheck.status];
  }
  expect(await authorizeAndCheck()).toEqual(['cimd', 'authorization_code', 'up']);
  expect(provider.exchanges[0].client_id).toBe(`${PUBLIC_URL}/oauth/client-metadata.json`);
  await call('PATCH', path, { oauth: PERSONAL });
  expect(await authorizeAndCheck()).toEqual(['pre-registered', 'authorization_code', 'up']);
  expect(provider.requests).not.toContain('POST /reg');

  expect((await call('PATCH', path, { oauth: null })).body.grant).toBeNull();
  await editMetadata(provider, {
    client_id_metadata_document_supported: false,
    token_endpoint_auth_methods_supported: ['client_secret_post'],
  });
  expect(await authorizeAndCheck()).toEqual(['dcr', 'authorization_code', 'up']);
});

test.each([
  [{ code_challenge_methods_supported: undefined }, 'PKCE'],
  [{ registration_endpoint: undefined }, 'http://localhost/oauth/callback'],
  [{ issuer: 'https://other.example.com' }, 'issuer-mismatch'],
  [{ authorization_endpoint: 'javascript:alert(1)' }, 'no authorization_endpoint'],
  [{ authorization_endpoint: 'http://auth.example.com/authorize' }, 'metadata-insecure-url'],
])('an authorization does not start with the metadata %o', async (changes, cause) => {
  const { call, path, provider } = await startOAuthMonitor();
  await editMetadata(provider, changes);
  expect(await call('POST', `${path}/sign-in`)).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining(cause) } },
  });
  expect(postsTo(provider)).toEqual([]);
});

test('an authorization never comes back over plain http across a network', async () => {
  const { call, path } = await startOAuthMonitor({ publicUrl: 'http://lookout.example.com' });
  expect((await call('POST', `${path}/sign-in`)).body.error.message).toContain('--public-url');
});

test('registration, token and revocation requests go through the address guard', async () => {
  const closed = await startServer((call) => call.send(500), { host: '127.0.0.2' });
  onTestFinished(() => closed.close());
  const { call, path, provider, authorizeMonitor } = await startOAuthMonitor({
    privateRanges: parseRanges('127.0.0.1/32'),
  });
  await editMetadata(provider, { revocation_endpoint: closed.url });
  await authorizeMonitor();
  expect((await call('DELETE', `${path}/sign-in`)).status).toBe(204);

  provider.settings.intercept = null;
  await editMetadata(provider, { token_endpoint: closed.url });
  const callback = await authorize((await call('POST', `${path}/sign-in`)).body.authorizationUrl);
  expect((await call('POST', `${path}/sign-in/finish`, { callback_url: callback.href })).body.error.message).toContain(
    'Refused to connect',
  );
  await editMetadata(provider, { registration_endpoint: closed.url });
  expect((await call('POST', `${path}/sign-in`)).body.error.message).toContain('Refused to connect');
  expect(closed.connections()).toBe(0);
});

test('authorizing at a changed issuer needs the owner to name it', async () => {
  const { authorizeMonitor, check, call, path, owner, id, server, clock } = await startOAuthMonitor();
  await authorizeMonitor();
  const other = await startProvider({ now: clock.now });
  server.moveTo(other);
  expect((await check()).lastCheck.error).toMatchObject({
    code: 'credential_expired',
    message: expect.stringContaining('issuer changed'),
  });
  expect((await call('POST', `${path}/sign-in`)).status).toBe(409);
  expect((await call('POST', `${path}/sign-in`, { issuer: 'https://seen-earlier.example.com' })).status).toBe(409);
  expect((await owner.get(`/monitors/${id}/sign-in`)).html).toContain('The issuer has changed');
  expect(postsTo(other)).toEqual([]);
  await authorizeMonitor({ issuer: other.issuer });
  expect(await check()).toMatchObject({ lastCheck: { status: 'up' }, grant: { issuer: other.issuer } });
});

test('authorizing is not authorization drift for a monitor that expects a challenge', async () => {
  const { authorizeMonitor, check } = await startOAuthMonitor({ input: { expect_auth: true } });
  await check();
  await authorizeMonitor();
  expect(await check(4)).toMatchObject({ state: 'up', lastCheck: { toolCount: 2 } });
});

test('deleting an authorization forgets and revokes the grant', async () => {
  const { authorizeMonitor, check, call, path, provider, server } = await startOAuthMonitor();
  await authorizeMonitor();
  expect((await call('DELETE', `${path}/sign-in`)).status).toBe(204);
  expect(await provider.accepts(provider.secrets()[0], server.url)).toBe(false);
  expect(await check()).toMatchObject({ grant: null, lastCheck: { error: { code: 'auth_required' } } });
  expect((await call('DELETE', `${path}/sign-in`)).status).toBe(409);
});
