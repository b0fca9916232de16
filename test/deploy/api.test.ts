import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readOnlyTool, SAMPLE_TOOLS, startMcpServer, textResult, tool } from '../support/mcp-server.ts';
import { awayFromMidnight } from '../support/midnight.ts';
import { need } from '../support/needs.ts';
import { initdb, startPostgres } from '../support/postgres.ts';
import { startReceiver } from '../support/receivers.ts';
import { SDK_KINDS, startSdkServer } from '../support/sdk-servers.ts';
import { createInstallation } from '../support/serve.ts';
import { CHANGED_PARTS, DRIFT_OF_PARTS, OTHER_PARTS } from '../support/snapshot-parts.ts';
import { buildWorker, startWorker } from '../support/worker.ts';

// One suite for every way to deploy. It knows a deployment only by its URL and its admin secret.

const ADMIN = 'an admin secret for tests';
const SECRETS = { LOOKOUT_SECRET: 'a secret for tests', LOOKOUT_ADMIN_SECRET: ADMIN, LOOKOUT_RATE_LIMIT: '0' };

async function onNode(atEnd, env = {}) {
  const served = await createInstallation({ ...SECRETS, ...env }, atEnd).serve(['--allow-private', '127.0.0.0/8']);
  return { ...served, expose: (url) => url, cron: async () => {} };
}

const DEPLOYMENTS = {
  'Node with SQLite': onNode,
  async 'Node with PostgreSQL'(atEnd) {
    const cluster = await startPostgres();
    atEnd(cluster.close);
    return onNode(atEnd, { LOOKOUT_DB: await cluster.createDatabase() });
  },
  async 'the Worker with D1'(atEnd) {
    const build = await buildWorker();
    atEnd(build.remove);
    const worker = await startWorker(build, { d1Persist: await build.migrate(), vars: SECRETS });
    atEnd(worker.stop);
    return worker;
  },
};

describe.each(Object.keys(DEPLOYMENTS))('%s', (name) => {
  const endings = [];
  let service;
  let tenants = 0;

  beforeEach(async (context) => {
    if (name.includes('PostgreSQL')) need(context, initdb, 'PostgreSQL');
    service ??= await DEPLOYMENTS[name]((ending) => endings.unshift(ending));
  });
  afterAll(async () => {
    for (const end of endings) await end();
  });

  async function signUp(plan = 'unlimited', private_network = true) {
    const body = { name: `tenant-${++tenants}`, plan, private_network };
    const { key } = (await service.request('POST', '/admin/tenants', { key: ADMIN, body })).body;
    return Object.assign((method, path, body) => service.request(method, path, { key, body }), { key });
  }

  async function exposed(starting) {
    const server = await starting;
    onTestFinished(() => server.close());
    return { ...server, localUrl: server.url, url: service.expose(server.url) };
  }

  const target = (settings) => exposed(startMcpServer(settings));

  const eventually = (assertion) =>
    vi.waitFor(() => service.cron().then(assertion), { timeout: 50_000, interval: 500 });

  test('answers /health and describes itself', async () => {
    expect((await service.request('GET', '/health')).body).toEqual({ status: 'ok' });
    expect((await service.request('GET', '/openapi.json')).body.paths).toHaveProperty(['/v1/check']);
  });

  test('refuses in the documented shape', async () => {
    const call = await signUp('free');
    const outcome = ({ status, body }) => `${status} ${body.error.code}`;
    expect(outcome(await service.request('GET', '/v1/monitors'))).toBe('401 unauthorized');
    expect(outcome(await service.request('GET', '/admin/stats', { key: call.key }))).toBe('404 not_found');
    expect(outcome(await call('POST', '/v1/check', { uri: 'x' }))).toBe('400 invalid_request');
    const { url } = await target();
    expect(outcome(await call('POST', '/v1/monitors', { url, interval: 60 }))).toBe('403 plan_limit');
  });

  test('keeps untrusted callers out of private ranges', async () => {
    const server = await target();
    const reply = await service.request('POST', '/v1/check', { body: { url: server.localUrl } });
    expect([reply.status, reply.body.error.code]).toEqual([400, 'blocked_target']);
    expect(server.requests).toEqual([]);
  });

  test.for(SDK_KINDS)('checks a server of the official SDK: %s', async (kind) => {
    const { url } = await exposed(startSdkServer(kind));
    const { body } = await (await signUp())('POST', '/v1/check', { url });
    expect(body).toMatchObject({ status: 'up', error: null });
    expect(body.toolCount).toBeGreaterThan(0);
  });

  test('reads every page, closes its session, and reports drift and history', async () => {
    const call = await signUp();
    const before = [tool('search', { mode: { enum: ['fast', 'deep'] } }), tool('fetch')];
    const server = await target({ era: 'handshake', framing: 'sse', pageSize: 1, tools: before });
    const first = (await call('POST', '/v1/check', { url: server.url })).body;
    expect(first).toMatchObject({ status: 'up', toolCount: 2, firstSeen: true, drift: null });
    expect(server.sessions.size).toBe(0);

    server.settings.tools = [tool('search', { mode: { enum: ['fast'] } })];
    const { drift } = (await call('POST', '/v1/check', { url: server.url })).body;
    expect(drift).toMatchObject({ severity: 'breaking', removed: ['fetch'] });
    expect(drift.modified[0].changes[0]).toMatchObject({ rule: 'input-enum-narrowed', witness: { mode: 'deep' } });
    expect((await call('POST', '/v1/check', { url: server.url, since: first.toolsHash })).body.drift).toEqual(drift);

    const query = `?url=${encodeURIComponent(server.url)}`;
    expect((await call('GET', `/v1/status${query}`)).body).toMatchObject({ checks: 3, incidents: [] });
    expect((await call('GET', `/v1/tools${query}`)).body.tools).toEqual(server.settings.tools);
    expect((await call('GET', `/v1/drift${query}`)).body.items).toHaveLength(1);
  });

  test('stores a list that is larger than a D1 row', async () => {
    const call = await signUp();
    const tools = Array.from({ length: 3000 }, (_, at) => tool(`t${at}`, {}, { description: `${at} é `.repeat(150) }));
    const { url } = await target({ tools });
    expect((await call('POST', '/v1/check', { url })).body).toMatchObject({ status: 'up', toolCount: 3000 });
    expect((await call('GET', `/v1/tools?url=${encodeURIComponent(url)}`)).body.toolCount).toBe(3000);
  });

  test('sends a credential to its own origin alone', async () => {
    const call = await signUp();
    const other = await target();
    const first = await target({ intercept: ({ send }) => send(307, '', { location: other.url }) });
    const { body } = await call('POST', '/v1/check', { url: first.url, headers: { Authorization: 'Bearer s3cret' } });
    expect(body).toMatchObject({ status: 'up', endpoint: first.url });
    expect(first.requests[0].headers.authorization).toBe('Bearer s3cret');
    expect(JSON.stringify(other.requests)).not.toContain('s3cret');
  });

  test('counts the quota exactly when calls come together', async () => {
    const call = await signUp('free');
    const { url } = await target();
    await awayFromMidnight();
    const replies = await Promise.all(Array.from({ length: 26 }, () => call('POST', '/v1/check', { url })));
    expect(replies.map(({ status }) => status).sort()).toEqual([...Array(20).fill(200), ...Array(6).fill(429)]);
  });

  test.for(['legacy', 'auto'])('serves an MCP client in the mode %s', async (mode) => {
    const { key } = await signUp();
    const { url } = await target();
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', service.url), { requestInit }));
    onTestFinished(() => client.close());
    const reply = await client.callTool({ name: 'check_mcp_endpoint', arguments: { url } });
    expect(reply.structuredContent).toMatchObject({ status: 'up', toolCount: SAMPLE_TOOLS.length });
  });

  test('judges a server for each client', async () => {
    const { url } = await target({ era: 'both' });
    const { clients } = (await (await signUp())('POST', '/v1/connect', { url })).body;
    expect(clients.find(({ id }) => id === 'typescript-sdk-2')).toMatchObject({ verdict: 'works' });
  });

  test('authorizes a monitor with client credentials', async () => {
    const call = await signUp();
    const server = await target({
      token: 'granted',
      intercept({ path, send, origin }) {
        const issuer = new URL(service.expose(origin)).origin;
        if (path === '/token') return send(200, { access_token: 'granted', token_type: 'Bearer', expires_in: 3600 });
        if (path.startsWith('/.well-known/oauth-protected-resource'))
          return send(200, { resource: `${issuer}/mcp`, authorization_servers: [issuer] });
        if (path === '/.well-known/oauth-authorization-server')
          return send(200, {
            issuer,
            token_endpoint: `${issuer}/token`,
            grant_types_supported: ['client_credentials'],
          });
      },
    });
    const oauth = { client_id: 'lookout', client_secret: 's3cret', issuer: new URL(server.url).origin };
    const { id } = (await call('POST', '/v1/monitors', { url: server.url, oauth, paused: true })).body;
    expect((await call('POST', `/v1/monitors/${id}/check`)).body).toMatchObject({ status: 'up', toolCount: 2 });
  });

  async function monitored(serverSettings = {}, monitorSettings = {}) {
    const call = await signUp();
    const [server, receiver] = await Promise.all([target(serverSettings), startReceiver('webhook')]);
    const channel = { ...receiver.address, name: 'ops', type: 'webhook', url: service.expose(receiver.address.url) };
    await call('POST', '/v1/channels', channel);
    const monitor = { url: server.url, name: 'docs', confirm_for: 2, ...monitorSettings };
    const { id } = (await call('POST', '/v1/monitors', monitor)).body;
    const path = `/v1/monitors/${id}`;
    // The service outlives the test, and would go on checking a port that may be another test's by then.
    onTestFinished(() => call('DELETE', path));
    await eventually(async () => expect((await call('GET', path)).body.state).toBe('up'));
    const events = () => receiver.messages.map(({ body }) => `${body.type} ${body.data.incident.kind}`);
    return { call, server, receiver, path, events };
  }

  test('takes a monitor to an outage and back, and retries the signed webhook', async () => {
    const { call, server, receiver, path, events } = await monitored();
    receiver.reply = () => (receiver.attempts.length === 1 ? { status: 503 } : undefined);
    server.settings.intercept = ({ send }) => send(500, 'broken');
    await call('POST', `${path}/check`);
    await eventually(() => expect(events()).toEqual(['incident.opened outage']));
    expect(new Set(receiver.attempts.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
    expect((await call('GET', path)).body.state).toBe('down');
    expect((await call('GET', '/metrics')).body).toContain('docs');
    expect((await (await signUp())('GET', path)).status).toBe(404);

    server.settings.intercept = null;
    await call('POST', `${path}/check`);
    await eventually(() => expect(events()).toEqual(['incident.opened outage', 'incident.resolved outage']));
    expect((await call('DELETE', path)).status).toBe(204);
  });

  test('serves the dashboard and a status page', async () => {
    const { call, path } = await monitored();
    const form = { method: 'POST', body: new URLSearchParams({ key: call.key }), redirect: 'manual' };
    const [cookie] = (await fetch(`${service.url}/sign-in`, form)).headers.getSetCookie()[0].split(';');
    const page = (address) => service.request('GET', address, { headers: { cookie } });
    const slug = `page-${tenants}`;
    await call('POST', '/v1/status-pages', { slug, title: 'Ours', monitors: ['docs'] });
    for (const address of ['/monitors', path.replace('/v1', ''), `/status/${slug}`]) {
      expect((await page(address)).body, address).toMatch(/<main.*>\s*docs\b/s);
    }
    const { body: home, headers } = await page('/');
    expect(headers.get('content-security-policy')).toContain("default-src 'none'");
    const assets = [...home.matchAll(/(?:href|src)="(\/assets\/[^"]+)"/g)].map(([, address]) => address);
    expect(assets).not.toEqual([]);
    for (const address of [...assets, '/monitors/new', '/channels', '/keys', '/directory', '/api']) {
      expect((await page(address)).status, address).toBe(200);
    }
  });

  test('raises drift until it is accepted', async () => {
    const { call, server, path, events } = await monitored();
    server.settings.tools = SAMPLE_TOOLS.slice(1);
    const { toolsHash } = (await call('POST', `${path}/check`)).body;
    await eventually(() => expect(events()).toEqual(['incident.opened drift']));
    expect((await call('POST', `${path}/accept`, { tools_hash: toolsHash })).body.state).toBe('up');
    await eventually(() => expect(events()).toEqual(['incident.opened drift', 'incident.resolved drift']));
  });

  test('alerts on drift in the other parts of a snapshot, until it is accepted', async () => {
    const { call, server, receiver, path, events } = await monitored(OTHER_PARTS);
    Object.assign(server.settings, CHANGED_PARTS);
    const { snapshotHash } = (await call('POST', `${path}/check`)).body;
    await eventually(() => expect(events()).toEqual(['incident.opened drift']));
    expect(receiver.messages[0].body.data).toMatchObject({ snapshotHash, drift: DRIFT_OF_PARTS });
    expect((await call('POST', `${path}/accept`, { snapshot_hash: snapshotHash })).body.state).toBe('up');
    await eventually(() => expect(events()).toEqual(['incident.opened drift', 'incident.resolved drift']));
  });

  test('makes the calls of a monitor, and alerts while one fails', async () => {
    const calls = [{ tool: 'search', arguments: { query: 'refunds' } }];
    const { call, server, receiver, path, events } = await monitored({ tools: [readOnlyTool('search')] }, { calls });
    const made = server.requests.find(({ rpc }) => rpc?.method === 'tools/call');
    expect(made.rpc.params).toMatchObject({ name: 'search', arguments: { query: 'refunds' } });

    server.settings.onCall = () => textResult('The database is down', { isError: true });
    await call('POST', `${path}/check`);
    await eventually(() => expect(events()).toEqual(['incident.opened outage']));
    expect(receiver.messages[0].body.data.calls).toMatchObject([
      { name: 'search', ok: false, message: expect.stringContaining('The database is down') },
    ]);

    server.settings.onCall = null;
    await call('POST', `${path}/check`);
    await eventually(() => expect(events()).toEqual(['incident.opened outage', 'incident.resolved outage']));
  });
});
