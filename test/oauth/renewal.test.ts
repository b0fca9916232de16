import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { compose } from '../../src/alerts/message.ts';
import { tryPatch } from '../../src/service/monitors/trial.ts';
import { lockGrant } from '../../src/store/grants.ts';
import { migrate } from '../../src/store/migrations.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { tool } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';
import { startOAuthMonitor } from './harness.ts';
import { postsTo, refreshesOf, sendJson, TOKEN_MS } from './provider.ts';

async function startAuthorized(options) {
  const harness = await startOAuthMonitor(options);
  await harness.authorizeMonitor();
  await harness.check();
  /** Has `answer` take the token endpoint's place; null gives it back. */
  const atTokenEndpoint = (answer) => {
    harness.provider.settings.intercept = (request, response) =>
      request.url === '/token' && answer?.(response, request);
  };
  return { ...harness, atTokenEndpoint };
}

onEveryDatabase('renewal', ({ empty }) => {
  test('20 expiries on two nodes that restart spend no token twice, and drift is still seen', async () => {
    const connect = await empty();
    const db = connect();
    await migrate(db);
    const { clock, provider, server, owner, path, read, check, events } = await startAuthorized({ db });
    const boot = () => startService({ db: connect(), clock });
    const nodes = [await boot(), await boot()];
    for (let expiry = 1; expiry <= 20; expiry++) {
      if (expiry % 4 === 0) nodes[(expiry / 4) % 2] = await boot();
      clock.advance(TOKEN_MS);
      const asked = nodes.map((node) => node.request('POST', `${path}/check`, { key: owner.key }));
      const [replies] = await Promise.all([Promise.all(asked), ...nodes.map((node) => runDue(node.service))]);
      expect(replies.map(({ body }) => body.status)).toEqual(['up', 'up']);
    }
    const spent = refreshesOf(provider);
    expect(spent.map(({ status }) => status)).toEqual(Array(20).fill(200));
    expect(new Set(spent.map(({ refresh_token }) => refresh_token)).size).toBe(20);
    expect(server.turnedAway).toEqual([]);
    expect((await read('/incidents')).items).toEqual([]);

    server.settings.tools = [tool('search')];
    // Drift is read from every other check, since this server speaks both eras.
    await check(6);
    expect(await events()).toMatchObject([{ type: 'incident.opened', data: { drift: { removed: ['fetch'] } } }]);
  });

  test('the lock of a node that died runs out', async () => {
    const db = (await empty())();
    await migrate(db);
    const { clock, id, check, provider } = await startAuthorized({ db });
    clock.advance(TOKEN_MS);
    const lock = (holder) => db.write(lockGrant(db, { monitorId: id, holder }, clock.now(), 15_000));
    expect([(await lock('dead')).rows.length, (await lock('second')).rows.length]).toEqual([1, 0]);
    expect((await check()).lastCheck.status).toBe('up');
    expect(refreshesOf(provider)).toHaveLength(1);
  });
});

test('a rotated token is stored before it is used, though the database fails at first', async () => {
  const { clock, db, provider, server, check } = await startAuthorized();
  const attempt = db.attempt.bind(db);
  const seenAtSave = [];
  vi.spyOn(db, 'attempt').mockImplementation((statements, options) => {
    if (!statements[0].sql?.includes('set "oauth_grant"')) return attempt(statements, options);
    seenAtSave.push(server.bearers.includes(provider.exchanges.at(-1).reply.access_token));
    return seenAtSave.length === 1 ? Promise.reject(new Error('the database is away')) : attempt(statements, options);
  });
  clock.advance(TOKEN_MS);
  expect((await check()).lastCheck.status).toBe('up');
  expect(seenAtSave).toEqual([false, false]);
});

test('an edit during a refresh does not lose the rotated token', async () => {
  const { clock, service, call, path, provider, check, atTokenEndpoint } = await startAuthorized();
  atTokenEndpoint(async () => void (await call('PATCH', path, { name: 'renamed' })));
  clock.advance(TOKEN_MS);
  expect(await runDue(service)).toEqual(['skipped']);
  atTokenEndpoint(null);
  clock.advance(TOKEN_MS);
  expect((await check()).lastCheck.status).toBe('up');
  expect(refreshesOf(provider).map(({ status }) => status)).toEqual([200, 200]);
});

test('a refused refresh is a blind incident with a link, while an outage is still seen', async () => {
  const { clock, provider, server, check, events, authorizeMonitor, id } = await startAuthorized();
  await provider.revokeRefreshTokens();
  clock.advance(TOKEN_MS);
  server.bearers.length = 0;
  expect(await check(4)).toMatchObject({
    state: 'degraded',
    uptimePercent: 100,
    openIncidents: [{ kind: 'blind', code: 'credential_expired', message: expect.stringContaining('invalid_grant') }],
  });
  expect(refreshesOf(provider)).toHaveLength(1);
  expect(new Set(server.bearers)).toEqual(new Set([null]));
  const [event] = await events();
  expect(event.data.signInUrl).toBe(`http://localhost/monitors/${id}/sign-in`);
  expect(compose([{ event, link: null }], { maxSize: 2000 }).body).toContain(
    `Authorize again: ${event.data.signInUrl}`,
  );

  server.gate.down = true;
  expect((await check(3)).state).toBe('down');
  server.gate.down = false;
  await authorizeMonitor();
  expect(await check(2)).toMatchObject({ state: 'up', openIncidents: [] });
});

test("what is listed without a token is never compared with the owner's tools", async () => {
  const { clock, provider, server, check } = await startAuthorized();
  await provider.revokeRefreshTokens();
  server.gate.open = true;
  server.settings.tools = [tool('public')];
  clock.advance(TOKEN_MS);
  expect(await check(4)).toMatchObject({
    drift: null,
    lastCheck: { toolsHash: null },
    openIncidents: [{ kind: 'blind' }],
  });
});

test.each([
  ['503', (response) => response.writeHead(503).end()],
  ['500 that says invalid_grant', (response) => sendJson(response, 500, { error: 'invalid_grant' })],
  ['temporarily_unavailable', (response) => sendJson(response, 400, { error: 'temporarily_unavailable' })],
  ["firewall's 403", (response) => response.writeHead(403).end('<html>')],
  ['page in place of tokens', (response) => response.writeHead(200).end('<html>')],
  ['reply past the size limit', (response) => response.writeHead(200).end(' '.repeat(300_000))],
  ['dropped connection', (response) => response.destroy()],
])('a %s from the authorization server is retried, and discards nothing', async (_, answer) => {
  const { clock, check, events, atTokenEndpoint } = await startAuthorized();
  atTokenEndpoint(answer);
  clock.advance(TOKEN_MS * 0.7);
  expect(await check(4)).toMatchObject({
    state: 'up',
    lastCheck: { status: 'up' },
    grant: { problem: { kind: 'unavailable' } },
  });
  clock.advance(TOKEN_MS);
  expect((await check(2)).lastCheck.status).toBe('inconclusive');
  atTokenEndpoint(null);
  expect(await check(2)).toMatchObject({ state: 'up', uptimePercent: 100, grant: { problem: null } });
  expect(await events()).toEqual([]);
});

test("the authorization server's Retry-After is honoured", async () => {
  const { clock, provider, check, atTokenEndpoint } = await startAuthorized();
  atTokenEndpoint((response) => response.writeHead(429, { 'retry-after': '300' }).end());
  clock.advance(TOKEN_MS);
  const before = postsTo(provider).length;
  expect((await check(3)).openIncidents).toMatchObject([{ kind: 'blind', code: 'rate_limited' }]);
  expect(postsTo(provider)).toHaveLength(before + 1);
  atTokenEndpoint(null);
  expect((await check(3)).state).toBe('up');
});

test("the refresh token is kept alive through the server's outage", async () => {
  const { clock, provider, server, check } = await startAuthorized();
  server.gate.down = true;
  clock.advance(TOKEN_MS);
  expect((await check(3)).openIncidents).toMatchObject([{ kind: 'outage', code: 'http_server_error' }]);
  expect(refreshesOf(provider)).toHaveLength(1);
});

test('a loose reply is read, and one without a refresh token keeps the old one', async () => {
  const { clock, check, atTokenEndpoint } = await startAuthorized();
  const sent = [];
  const loose = { token_type: 'user', expires_in: '3600', scope: ['a'], id_token: 'junk' };
  atTokenEndpoint(async (response, request) => {
    sent.push(new URLSearchParams(await text(request)).get('refresh_token'));
    return sendJson(response, 200, {
      ...loose,
      access_token: `a${sent.length}`,
      refresh_token: sent.length === 1 ? 'rotated' : null,
    });
  });
  for (let round = 0; round < 3; round++) {
    clock.advance(TOKEN_MS);
    expect((await check()).grant.tokenExpiresAt).toBe(new Date(clock.now() + TOKEN_MS).toISOString());
  }
  expect(sent.slice(1)).toEqual(['rotated', 'rotated']);
});

test('a rotated refresh token is kept even from a reply without an access token', async () => {
  const { clock, check, atTokenEndpoint } = await startAuthorized();
  const sent = [];
  atTokenEndpoint(async (response, request) => {
    sent.push(new URLSearchParams(await text(request)).get('refresh_token'));
    return sendJson(response, 200, { refresh_token: `rotated-${sent.length}` });
  });
  clock.advance(TOKEN_MS);
  expect((await check(2)).lastCheck.status).toBe('inconclusive');
  expect(sent.slice(1)).toEqual(['rotated-1']);
});

test("the authorization server's own words are never repeated", async () => {
  const { clock, check, logs, atTokenEndpoint } = await startAuthorized();
  atTokenEndpoint((response) => sendJson(response, 400, { error: 'ECHOED', error_description: 'ECHOED' }));
  clock.advance(TOKEN_MS);
  const monitor = await check();
  expect(monitor.lastCheck.error.code).toBe('credential_expired');
  expect(JSON.stringify([monitor, logs])).not.toContain('ECHOED');
});

test("a token that the form's test rotates is kept", async () => {
  const { clock, service, owner, id, provider, check } = await startAuthorized();
  clock.advance(TOKEN_MS);
  expect((await tryPatch(service, { tenant: owner.tenant, address: '203.0.113.7' }, id, {})).status).toBe('up');
  expect((await check()).lastCheck.status).toBe('up');
  expect(refreshesOf(provider)).toMatchObject([{ status: 200 }]);
});

test('an authorization without a refresh token lasts as long as its token, which is not sent afterwards', async () => {
  const client = {
    client_id: 'brief',
    token_endpoint_auth_method: 'none',
    redirect_uris: ['http://localhost/oauth/callback'],
  };
  const { clock, server, check } = await startAuthorized({
    input: { oauth: { client_id: 'brief' } },
    provider: { clients: [client] },
  });
  clock.advance(TOKEN_MS * 0.8);
  expect(await check()).toMatchObject({ lastCheck: { status: 'up' }, grant: { renewable: false } });
  clock.advance(TOKEN_MS);
  expect((await check()).lastCheck.error).toMatchObject({
    code: 'credential_expired',
    message: expect.stringContaining('no refresh token'),
  });
  expect(server.turnedAway).toEqual([]);
});
