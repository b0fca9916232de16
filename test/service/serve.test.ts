import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createInstallation } from '../support/serve.ts';
import { startTarget } from './target.ts';

const LOOPBACK = ['--allow-private', '127.0.0.0/8'];

test('a large body that is refused does not cost the caller its next request', async () => {
  const { url } = await createInstallation().serve();
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  async function post(path, bytes) {
    const [response] = await once(request(url + path, { method: 'POST', agent }).end('x'.repeat(bytes)), 'response');
    await once(response.resume(), 'end');
    return response.statusCode;
  }
  expect([await post('/v1/check', 1.5e6), await post('/v1/monitors', 1e6), await post('/v1/check', 1)]).toEqual([
    413, 401, 400,
  ]);
});

test('no key, caller address, credential or URL token is in the files or the log', async () => {
  const target = await startTarget();
  const { dir, serve, createKey } = createInstallation({ LOOKOUT_LOG_LEVEL: 'debug' });
  const server = await serve([...LOOPBACK, '--trust-proxy', '1']);
  const key = await createKey();
  const url = `${target.url}/PATHTOKEN?key=QUERYTOKEN`;
  const headers = { 'x-forwarded-for': '198.51.100.77' };
  const check = (body, options) => server.request('POST', '/v1/check', { body: { url, ...body }, headers, ...options });

  expect((await check({ headers: { 'x-api-key': 'HEADERTOKEN' } }, { key })).body.status).toBe('up');
  Object.assign(target, { status: 307, headers: { location: url } });
  expect((await check({}, { key })).body.error.code).toBe('redirect');
  expect((await check({ url: target.url.replace('127.0.0.1', 'localhost') })).status).toBe(400);
  await server.request('GET', `/v1/status?url=${encodeURIComponent(url)}`, { key, headers });
  await server.request('GET', '/PATHTOKEN', { headers });

  const files = readdirSync(dir).map((name) => join(dir, name));
  const everything = server.output() + files.map((path) => readFileSync(path, 'latin1')).join('');
  expect(everything).toContain('Does search.');
  for (const secret of [key, '198.51.100.77', 'PATHTOKEN', 'QUERYTOKEN', 'HEADERTOKEN'])
    expect(everything.includes(secret), secret).toBe(false);
  expect(files.map((path) => statSync(path).mode & 0o077)).toEqual(files.map(() => 0));
});

test('SIGTERM lets a running check finish, and its result is there after a restart', async () => {
  const target = await startTarget();
  const { serve, createKey } = createInstallation();
  const key = await createKey();
  const server = await serve(LOOPBACK);
  target.hold = vi.waitUntil(() => server.output().includes('stopping'), 30_000);
  const check = server.request('POST', '/v1/check', { key, body: { url: target.url } });
  await vi.waitUntil(() => target.requests.length, 30_000);

  expect(await server.stop()).toBe(0);
  expect((await check).body.status).toBe('up');
  expect(JSON.parse(server.output().trim().split('\n').at(-1))).toMatchObject({ level: 'info', msg: 'stopped' });
  expect((await (await serve()).request('GET', `/v1/status?url=${target.url}`, { key })).body.checks).toBe(1);
});

test('our own MCP server is up, with no finding', async () => {
  const { serve, run } = createInstallation();
  const { stdout } = await run(['check', '--json', `${(await serve()).url}/mcp`]);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'up', protocolVersion: '2026-07-28', findings: [] });
});

test('keys are made, listed and revoked while the service runs', async () => {
  const { serve, run } = createInstallation();
  expect(await run(['keys', 'list'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no database') });
  const server = await serve();
  const { stdout } = await run(['keys', 'create', '--tenant', 'acme', '--plan', 'pro', '--private-network']);
  expect(stdout).toMatch(/^lk_\w+\n$/);
  const statusWithKey = async () =>
    (await server.request('GET', '/v1/drift?url=a.example', { key: stdout.trim() })).status;
  expect(await statusWithKey()).toBe(200);

  const listed = JSON.parse((await run(['keys', 'list', '--json'])).stdout);
  expect(listed).toMatchObject({ tenant: 'acme', plan: 'pro', privateNetwork: true });
  expect((await run(['keys', 'revoke', listed.id])).code).toBe(0);
  expect(await statusWithKey()).toBe(401);
  expect((await run(['keys', 'revoke', listed.id])).code).toBe(2);
  expect(await run(['keys', 'create', '--tenant', 'acme', '--plan', 'gold'])).toMatchObject({ code: 2, stdout: '' });
});

test('a backup of a running store serves the same keys and history, and overwrites nothing', async () => {
  const target = await startTarget();
  const { serve, run, createKey } = createInstallation();
  const key = await createKey();
  await (await serve(LOOPBACK)).request('POST', '/v1/check', { key, body: { url: target.url } });

  expect((await run(['backup', 'copy.db'])).code).toBe(0);
  expect((await run(['backup', 'copy.db'])).stderr).toContain('--force');
  expect((await run(['backup', 'copy.db', '--force'])).code).toBe(0);
  expect((await run(['backup', './mcp-lookout.db', '--force'])).stderr).toContain('the database itself');
  const restored = await serve(['--db', 'copy.db']);
  expect((await restored.request('GET', `/v1/tools?url=${target.url}`, { key })).body.tools).toEqual(target.tools);
});

test('a start that cannot work ends with a message', async () => {
  const { dir, serve, run } = createInstallation();
  const { port } = new URL((await serve()).url);
  const expectRefusal = async (args, env, message) =>
    expect(await run(['serve', ...args], { LOOKOUT_PORT: '0', ...env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });

  await expectRefusal(['--port', port], {}, 'the port is in use');
  await expectRefusal([], { LOOKOUT_SECRET: 'another secret' }, 'LOOKOUT_SECRET is not the secret');
  await expectRefusal([], { LOOKOUT_ALLOW_PRIVATE: '10/8' }, 'not an address range');
  writeFileSync(join(dir, 'notes.txt'), 'not a database, and long enough to have a header');
  await expectRefusal(['--db', 'notes.txt'], {}, 'Cannot open notes.txt');
  rmSync(join(dir, 'mcp-lookout.db.secret'));
  await expectRefusal([], {}, 'restore mcp-lookout.db.secret');
});
