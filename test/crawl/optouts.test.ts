import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { PUBLIC_ADDRESS } from '../service/target.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { ADMIN_SECRET, startService } from '../support/service.ts';
import { mock, requireOAuth, startCrawl } from './harness.ts';

const BLOCKED = {
  status: 400,
  body: { error: { code: 'blocked_target', message: expect.stringContaining('opted out') } },
};

/** Every name looks public, and every connection goes to the test's own server. */
async function setUp(options = {}) {
  const server = await mock();
  const resolved = [];
  const network = createNodeNetwork({
    resolve: async (name) => resolved.push(name) && [PUBLIC_ADDRESS],
    dial: () => connect(server.port, '127.0.0.1'),
  });
  const lookout = await startService({ network, ...options });
  return {
    ...lookout,
    server,
    resolved,
    admin: (method, path = '', body = undefined) =>
      lookout.request(method, `/admin/optouts${path}`, { key: ADMIN_SECRET, body }),
    check: (url) => lookout.request('POST', '/v1/check', { body: { url } }),
  };
}

onEveryDatabase('opt-outs', ({ open }) => {
  test('say what they cover, and which names below them they do not', async () => {
    const { registry, sync, request } = await startCrawl({ db: await open() });
    const hosts = ['mcp.shy.test', 'mcp.shy.test', 'eu.mcp.shy.test', 'notshy.test'];
    for (const [index, host] of hosts.entries()) registry.publish(`com.example/${index}`, `https://${host}/${index}`);
    await sync();
    const add = async (host) => (await request('POST', '/admin/optouts', { key: ADMIN_SECRET, body: { host } })).body;
    expect(await add('shy.test')).toMatchObject({ endpoints: 0, subdomains: ['eu.mcp.shy.test', 'mcp.shy.test'] });
    expect(await add('mcp.shy.test')).toMatchObject({ endpoints: 2, subdomains: ['eu.mcp.shy.test'] });
  });

  test('bar callers without a key, under any spelling of the host, until taken back', async () => {
    const { admin, check, server, signUp, request } = await setUp({ db: await open() });
    for (const host of ['https://Shy.Example.com:8443/mcp', ' shy.example.com. '])
      expect(await admin('POST', '', { host })).toMatchObject({ status: 201, body: { host: 'shy.example.com' } });
    expect((await admin('GET')).body).toMatchObject({ items: [{ host: 'shy.example.com' }], nextCursor: null });
    expect((await request('GET', '/admin/optouts')).status).toBe(404);

    for (const url of ['http://shy.example.com/mcp', 'http://SHY.example.com.:8080/'])
      expect(await check(url)).toMatchObject(BLOCKED);
    expect(server.connections()).toBe(0);
    expect((await check('http://other.shy.example.com/mcp')).body.status).toBe('up');
    const { call } = await signUp({ plan: 'free' });
    expect((await call('POST', '/v1/check', { url: 'http://shy.example.com/mcp' })).body.status).toBe('up');

    expect((await admin('DELETE', '/shy.example.com')).status).toBe(204);
    expect((await admin('DELETE', '/shy.example.com')).status).toBe(404);
    expect((await check('http://shy.example.com/mcp')).body.status).toBe('up');
  });
});

test('no redirect or OAuth document leads a caller without a key there', async () => {
  const { admin, check, server, resolved } = await setUp();
  await admin('POST', '', { host: 'shy.example.com' });
  server.settings.intercept = (call) => call.send(307, '', { location: 'http://shy.example.com/mcp' });
  expect(await check('http://front.example.com/mcp')).toMatchObject(BLOCKED);
  server.settings.intercept = requireOAuth({ issuer: 'https://shy.example.com' });
  const { body } = await check('http://front.example.com/mcp');
  expect(body.status).toBe('auth_required');
  expect(body.findings.map(({ id }) => id)).not.toContain('metadata-private-url');
  expect(resolved).not.toContain('shy.example.com');
  expect(resolved).toContain('front.example.com');
});

test.each([
  ['bücher.example', 'xn--bcher-kva.example'],
  ['2606:4700::1', '[2606:4700::1]'],
  ['127.0.0.2:8080', '127.0.0.2'],
  ['*.example.com', undefined],
  ['owner@example.com', undefined],
  ['ftp://example.com', undefined],
  ['a.example.com b.example.com', undefined],
  ['', undefined],
])('"%s" is read as %s', async (host, read) => {
  const { status, body } = await (await setUp()).admin('POST', '', { host });
  expect([status, body.host]).toEqual([read ? 201 : 400, read]);
});
