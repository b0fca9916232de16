import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { localContext } from '../../src/cli/oauth/context.ts';
import { cliPath, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';
import { authorize, MACHINE, postsTo, refreshesOf, SCOPE, startGuardedServer, startProvider } from './provider.ts';

async function setUp(providerOptions) {
  const space = workspace();
  const provider = await startProvider(providerOptions);
  const server = await startGuardedServer(provider);
  const folder = join(space.baseEnv.HOME, '.config/mcp-lookout/grants');

  /** Runs `login` until it has printed its link. */
  async function startLogin(...flags) {
    const child = spawn(process.execPath, [cliPath, 'login', server.url, '--no-browser', ...flags], {
      env: space.baseEnv,
    });
    onTestFinished(() => void child.kill());
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
      });
    }
    const ended = once(child, 'close').then(([code]) => ({ code, output }));
    const link = await vi.waitUntil(() => /^http\S+(?=\n)/m.exec(output)?.[0], { timeout: 50_000 });
    return { link, shown: output, ended };
  }

  async function login(...flags) {
    const { link, ended } = await startLogin(...flags);
    expect((await fetch(await authorize(link))).status).toBe(200);
    expect(await ended).toMatchObject({ code: 0 });
  }

  const files = () => readdirSync(folder).map((name) => join(folder, name));
  return { ...space, provider, server, folder, files, startLogin, login };
}

test('after login, check, connect, lock, verify and diff are authorized, until logout', async () => {
  const { cli, server, provider, login, files, folder, write, read } = await setUp();
  expect(await cli(['check', server.url])).toMatchObject({
    code: 4,
    stdout: expect.stringContaining(`login ${server.url}`),
  });
  await login();
  expect([folder, ...files()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  const checked = await cli(['check', server.url, '--json', '--tools', '--verbose']);
  expect(checked.json()).toMatchObject([{ status: 'up', toolCount: 2 }]);
  expect((await cli(['lock', server.url])).code).toBe(0);
  server.settings.tools = [tool('search')];
  expect((await cli(['verify'])).code).toBe(1);
  expect((await cli(['diff', write('before.json', checked.stdout), server.url])).code).toBe(1);
  for (const secret of provider.secrets()) expect(checked.all + read('mcp-lookout.lock.json')).not.toContain(secret);

  server.bearers.length = 0;
  await cli(['check', server.url, '-H', 'Authorization: Bearer typed']);
  expect(new Set(server.bearers)).toEqual(new Set(['typed']));
  expect((await cli(['connect', server.url, '--json'])).json()).toMatchObject([{ status: 'up' }]);

  expect((await cli(['logout', server.url])).stdout).toContain('revoked');
  expect(files()).toEqual([]);
  expect((await cli(['check', server.url])).code).toBe(4);
  // A caller without credentials may be shown fewer tools, which is no drift.
  server.gate.open = true;
  expect(await cli(['verify'])).toMatchObject({ code: 4, all: expect.stringContaining('locked after a login') });
});

test('login shows issuer and scopes, outlasts a wrong state, and stops at a wrong iss', async () => {
  const { startLogin, provider } = await setUp();
  const { link, shown, ended } = await startLogin();
  expect(shown).toMatch(new RegExp(`Issuer +${provider.issuer}\n +Scopes +${SCOPE} offline_access`));
  const callback = await authorize(link);
  for (const name of ['state', 'iss']) {
    const forged = new URL(callback);
    forged.searchParams.set(name, 'https://other.example.com');
    expect((await fetch(forged)).status).toBe(400);
  }
  expect(await ended).toMatchObject({ code: 4, output: expect.stringContaining('wrong state or iss') });
  expect(provider.exchanges).toEqual([]);
});

test('a server that takes no registration needs a client id', async () => {
  const client = {
    client_id: 'mine',
    application_type: 'native',
    token_endpoint_auth_method: 'none',
    redirect_uris: ['http://127.0.0.1/callback'],
    grant_types: ['authorization_code', 'refresh_token'],
  };
  const { cli, server, login } = await setUp({ registration: false, clients: [client] });
  expect(await cli(['login', server.url])).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/registered beforehand.*:(\d+)\/callback.*--port \1 --client-id/),
  });
  await login('--client-id', 'mine');
  expect((await cli(['check', server.url])).code).toBe(0);
});

test('processes that find the token expired together refresh it once', async () => {
  const { cli, server, provider, login } = await setUp();
  await login();
  provider.expireAccessTokens();
  // The refresh is held until every process has been turned away, and so wants one too.
  provider.settings.intercept = async (request) => {
    while (request.url === '/token' && server.turnedAway.length < 4) await sleep(20);
  };
  const runs = await Promise.all([1, 2, 3, 4].map(() => cli(['check', server.url])));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(refreshesOf(provider)).toMatchObject([{ status: 200 }]);
});

test('Ctrl-C waits for a refresh, and keeps its token', async () => {
  const { baseEnv, files, server, provider, login } = await setUp();
  await login();
  provider.expireAccessTokens();
  const child = spawn(process.execPath, [cliPath, 'check', server.url], { env: baseEnv, stdio: 'ignore' });
  provider.settings.intercept = (request) => request.url === '/token' && child.kill('SIGINT') && sleep(300);
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(refreshesOf(provider)).toHaveLength(1);
  expect(files().map((file) => readFileSync(file, 'utf8'))).toEqual([
    expect.stringContaining(provider.secrets().at(-1)),
  ]);
});

test('a failing authorization server costs nothing, and a refused refresh says what to do', async () => {
  const { cli, server, provider, login } = await setUp();
  const check = async () => (await cli(['check', server.url, '--json'])).json()[0];
  await login();
  provider.expireAccessTokens();
  provider.settings.intercept = (_, response) => response.writeHead(503).end();
  expect((await check()).status).toBe('inconclusive');
  provider.settings.intercept = null;
  expect((await check()).status).toBe('up');
  provider.expireAccessTokens();
  await provider.revokeRefreshTokens();
  expect((await check()).error).toMatchObject({
    code: 'credential_expired',
    message: expect.stringContaining('login'),
  });
});

test('a changed issuer gets nothing until it is named', async () => {
  const { cli, server, login } = await setUp();
  await login();
  const other = await startProvider();
  server.moveTo(other);
  for (const command of ['check', 'login']) {
    expect(await cli([command, server.url])).toMatchObject({ code: 4, all: expect.stringContaining('issuer changed') });
  }
  expect(postsTo(other)).toEqual([]);
  await login('--issuer', other.issuer);
  expect((await cli(['check', server.url])).code).toBe(0);
});

test("a config's client credentials are used and pinned, and stay out of the grant file and a preview", async () => {
  const { cli, server, provider, write, files } = await setUp();
  const oauth = { ...MACHINE, issuer: provider.issuer };
  const config = write('mcp-lookout.yaml', { monitors: [{ name: 'docs', url: server.url, oauth }] });
  expect((await cli(['lock', '--from', config])).code).toBe(0);
  expect(readFileSync(files()[0], 'utf8')).not.toContain(MACHINE.client_secret);
  const other = await startProvider();
  const preview = await startGuardedServer(other);
  expect((await cli(['verify', '--url', `docs=${preview.url}`])).code).toBe(4);
  server.moveTo(other);
  expect(await cli(['verify'])).toMatchObject({ code: 4, all: expect.stringContaining('issuer changed') });
  expect(postsTo(other)).toEqual([]);
});

test("client credentials replace a monitor's Authorization header, but not one that is typed", async () => {
  const { cli, server, provider, write } = await setUp();
  const monitor = { name: 'docs', url: server.url, oauth: { ...MACHINE, issuer: provider.issuer } };
  const config = write('mcp-lookout.yaml', { monitors: [{ ...monitor, headers: { Authorization: 'Bearer stale' } }] });
  expect((await cli(['check', '--from', config])).code).toBe(0);
  expect(server.bearers).not.toContain('stale');
  server.bearers.length = 0;
  await cli(['check', '--from', config, '-H', 'Authorization: Bearer typed']);
  expect(new Set(server.bearers)).toEqual(new Set(['typed']));
});

test('a grant file that is damaged or newer is named, and login replaces a damaged one', async () => {
  const { cli, server, login, files } = await setUp();
  await login();
  for (const [content, cause] of [
    ['{"version":2}', 'newer'],
    ['{"grant":{}}', 'damaged'],
    ['{"gr', 'damaged'],
  ]) {
    writeFileSync(files()[0], content);
    expect(await cli(['check', server.url])).toMatchObject({ code: 2, all: expect.stringContaining(cause) });
  }
  await login();
  expect((await cli(['check', server.url])).code).toBe(0);
});

test('a grant that came through a public host never leads to a private one, nor over http', () => {
  const url = new URL('https://auth.example.com/token');
  const guardOf = (wasPublic) => localContext(url, {}, wasPublic).guard;
  expect(guardOf(true)(url, '10.0.0.1')).toContain('not public');
  expect(guardOf(false)(url, '10.0.0.1')).toBeNull();
  expect(guardOf(true)(url, '93.184.215.14')).toBeNull();
  expect(guardOf(false)(new URL('http://auth.example.com/token'), '93.184.215.14')).toContain('https');
});
