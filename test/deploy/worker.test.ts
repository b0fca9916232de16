import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { PRODUCT_VERSION } from '../../src/net/identity.ts';
import { LOCATION_PATH } from '../../src/service/locations/protocol.ts';
import { eventually } from '../support/eventually.ts';
import { SAMPLE_TOOLS, startMcpServer } from '../support/mcp-server.ts';
import { awayFromMidnight } from '../support/midnight.ts';
import { projectRoot } from '../support/needs.ts';
import { OWN_HOST } from '../support/own-host.ts';
import { startReceiver } from '../support/receivers.ts';
import { startRegistry } from '../support/registry.ts';
import { createAuthority } from '../support/tls.ts';
import { buildWorker, PUBLIC_URL, publicNameOf, startWorker, workerOptions } from '../support/worker.ts';

// What is particular to the Worker. What it shares with the other deployments is in api.test.ts.

const ADMIN = 'an admin secret for tests';
const authority = await createAuthority();

let build;
let worker;
let d1Persist;
let operator;
let registry;
let heartbeats;

const call = (method, path, body) => worker.request(method, path, { key: operator, body });
const check = async (url) => (await call('POST', '/v1/check', { url })).body;

async function target(settings) {
  const server = await startMcpServer(settings);
  onTestFinished(() => server.close());
  return { ...server, localUrl: server.url, url: worker.expose(server.url) };
}

async function startOther(options) {
  const other = await startWorker(build, options);
  onTestFinished(() => other.stop());
  return other;
}

beforeAll(async () => {
  build = await buildWorker();
  d1Persist = await build.migrate();
  registry = await startRegistry({ pageSize: 2 });
  heartbeats = await startMcpServer({ intercept: ({ send }) => send(200) });
  const vars = {
    LOOKOUT_ADMIN_SECRET: ADMIN,
    LOOKOUT_RATE_LIMIT: 0,
    LOOKOUT_PLANS: { anonymous: { checks_per_day: 2 } },
    LOOKOUT_HEARTBEAT_URL: publicNameOf(heartbeats.url),
    LOOKOUT_CRAWL: true,
    LOOKOUT_CONTACT: 'crawler@example.com',
    LOOKOUT_REGISTRY: publicNameOf(registry.origin),
  };
  worker = await startWorker(build, { d1Persist, vars });
  for (const { url } of [registry, heartbeats]) worker.expose(url);
  const body = { name: 'default', plan: 'unlimited' };
  operator = (await worker.request('POST', '/admin/tenants', { key: ADMIN, body })).body.key;
});

afterAll(async () => {
  await Promise.all([worker?.stop(), registry?.close(), heartbeats?.close()]);
  build?.remove();
});

describe('what is deployed', () => {
  test('passes `wrangler deploy --dry-run`, and fits the size limit', () => {
    expect(build.output).toMatch(/env\.DB .*D1 Database/);
    expect(build.output).toContain('--dry-run: exiting now');
    const upload = Buffer.concat(build.modules.map(({ path }) => readFileSync(path)));
    expect(gzipSync(upload).length).toBeLessThan(3 * 2 ** 20);
  });

  test.for(['wrangler.jsonc', 'wrangler.location.jsonc'])('reaches only the public internet under %s', (config) => {
    expect(workerOptions(config).compatibilityFlags).toContain('global_fetch_strictly_public');
  });

  test('stores no logs, which would carry the tokens in request URLs', () => {
    expect(readFileSync(join(projectRoot, 'wrangler.jsonc'), 'utf8')).toContain(
      '"observability": { "enabled": false }',
    );
  });

  test('has a server.json for this version, within the limit of the registry', () => {
    const server = JSON.parse(readFileSync(join(projectRoot, 'server.json'), 'utf8'));
    expect(server.version).toBe(PRODUCT_VERSION);
    expect(server.description.length).toBeLessThanOrEqual(100);
  });
});

describe('a Worker that is not set up says why', () => {
  const refusal = async (options) => {
    const { status, body } = await (await startOther(options)).request('GET', '/health');
    expect([status, body.error.code]).toEqual([503, 'unavailable']);
    return body.error.message;
  };

  test('with missing and impossible settings', async () => {
    const vars = { LOOKOUT_SECRET: '', LOOKOUT_PUBLIC_URL: '', LOOKOUT_SMTP_URL: 'smtp://me:hunter2@mail.example.com' };
    const message = await refusal({ vars: { ...vars, LOOKOUT_ALLOW_PRIVATE: '127.0.0.0/8' } });
    expect(message).toMatch(/PRIVATE: cannot be.*SECRET: is required.*PUBLIC_URL: is required.*SMTP_URL: cannot be/);
    expect(message).not.toContain('hunter2');
  });

  test('with a crawl that has no contact', async () => {
    expect(await refusal({ vars: { LOOKOUT_CRAWL: 'true' } })).toContain('LOOKOUT_CONTACT: is required');
  });

  test('as a location without its secret', async () => {
    expect(await refusal({ config: 'wrangler.location.jsonc' })).toBe(
      'The Worker is not set up. LOOKOUT_LOCATION_SECRET: is required',
    );
  });

  test('without its migrations', async () => {
    expect(await refusal()).toContain('wrangler d1 migrations apply');
  });

  test('under another secret', async () => {
    expect(await refusal({ d1Persist, vars: { LOOKOUT_SECRET: 'another' } })).toContain('not the secret');
  });
});

describe('its network', () => {
  test("reads Cloudflare's own replies as failures of DNS and TLS", async () => {
    const { url } = await target({ intercept: ({ send }) => send(526, 'error code: 526') });
    expect(await check(url)).toMatchObject({ status: 'down', error: { code: 'tls_error' } });
    expect(await check('https://nowhere.example.com/mcp')).toMatchObject({ error: { code: 'dns_error' } });
  });

  test('reports no phase or certificate that it cannot see', async () => {
    const { url } = await target();
    const timings = { dnsMs: null, connectMs: null, tlsMs: null };
    expect(await check(url)).toMatchObject({ status: 'up', tls: null, timings });
  });

  test('guards a redirect', async () => {
    const inner = await target();
    const location = inner.localUrl.replace('http:', 'https:');
    const { url } = await target({ intercept: ({ send }) => send(307, '', { location }) });
    expect((await check(url)).error.code).toBe('blocked_target');
    expect(worker.outbound).not.toContain(new URL(location).host);
  });

  test.for([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('reads %s, up to the limit', async ([encoding, compress]) => {
    let padding = '';
    const { url } = await target({
      intercept({ rpc, send }) {
        const reply = { jsonrpc: '2.0', id: rpc?.id, result: { resultType: 'complete', tools: SAMPLE_TOOLS } };
        const headers = { 'content-type': 'application/json', 'content-encoding': encoding };
        return send(200, compress(padding + JSON.stringify(reply)), headers);
      },
    });
    expect(await check(url)).toMatchObject({ toolCount: 2 });
    padding = ' '.repeat(17 * 2 ** 20);
    expect((await check(url)).error.code).toBe('limit_exceeded');
  });

  test('tells a dropped connection from silence', async () => {
    const dropping = await target({ intercept: ({ response }) => response.destroy() });
    expect((await check(dropping.url)).error.code).toBe('connection_error');
    const silent = await target({
      era: 'handshake',
      intercept: ({ rpc }) => rpc?.params?._meta === undefined && rpc?.method === 'tools/list',
    });
    const { id } = (await call('POST', '/v1/monitors', { url: silent.url, timeout: 2000, paused: true })).body;
    expect((await call('POST', `/v1/monitors/${id}/check`)).body.error.code).toBe('timeout');
    expect(silent.sessions.size).toBe(0);
    await call('DELETE', `/v1/monitors/${id}`);
  });

  test('leaves one of the six connections of an invocation free', async () => {
    let inFlight = 0;
    let most = 0;
    async function intercept() {
      most = Math.max(most, ++inFlight);
      await sleep(300);
      inFlight--;
    }
    const servers = await Promise.all(Array.from({ length: 10 }, () => target({ intercept })));
    const body = servers.map(({ url }, id) => {
      return { jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'check_mcp_endpoint', arguments: { url } } };
    });
    const headers = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': '2025-03-26' };
    await worker.request('POST', '/mcp', { key: operator, body, headers });
    expect(servers.map(({ requests }) => requests.length)).toEqual(Array(10).fill(2));
    expect(most).toBeLessThanOrEqual(5);
  });
});

test.for([
  ['/v1/monitors', { url: 'https://mcp.example.com/mcp', interval: 30 }, 'interval'],
  ['/v1/monitors', { url: 'https://mcp.example.com/mcp', verify_tls: false }, 'verify_tls'],
  ['/v1/monitors', { url: 'https://mcp.example.com/mcp', tls: { ca: authority.cert } }, 'tls'],
  ['/v1/monitors', { url: 'https://127.0.0.1/mcp' }, 'url'],
  ['/v1/channels', { name: 'mail', type: 'email', to: 'ops@example.com' }, 'type'],
])('refuses at %s what it cannot honour: %j', async ([path, body, field]) => {
  const { status, body: reply } = await call('POST', path, body);
  expect([status, reply.error.code, Object.keys(reply.error.fields)]).toEqual([400, 'invalid_request', [field]]);
});

test("counts anonymous callers by Cloudflare's address, under the operator's plans, and logs no URL", async () => {
  const { url } = await target();
  const from = async (address) => {
    const options = { body: { url: `${url}?token=hunter2` }, headers: { 'cf-connecting-ip': address } };
    return (await worker.request('POST', '/v1/check', options)).status;
  };
  await awayFromMidnight();
  const statuses = [];
  for (const address of ['192.0.2.1', '192.0.2.1', '192.0.2.1', '192.0.2.2']) statuses.push(await from(address));
  expect(statuses).toEqual([200, 200, 429, 200]);
  await eventually(() => expect(worker.output()).toContain('status: 429'));
  expect(worker.output()).not.toMatch(/hunter2|192\.0\.2/);
});

test('is a location without a database, for a Worker that asks it', async () => {
  const secret = 'the-secret-of-this-location';
  const location = await startOther({ config: 'wrangler.location.jsonc', vars: { LOOKOUT_LOCATION_SECRET: secret } });
  const LOOKOUT_LOCATIONS = JSON.stringify([{ name: 'edge', url: publicNameOf(location.url), secret }]);
  const vars = { LOOKOUT_ADMIN_SECRET: ADMIN, LOOKOUT_LOCATIONS };
  const service = await startOther({ d1Persist: await build.migrate(), vars });
  service.expose(location.url);
  const tenant = { name: 'default', plan: 'unlimited' };
  const { key } = (await service.request('POST', '/admin/tenants', { key: ADMIN, body: tenant })).body;
  // Only the location can reach it.
  const server = await target();
  const url = location.expose(server.localUrl);
  async function checkFromEdge(settings) {
    const body = { url, locations: ['edge'], paused: true, ...settings };
    const { id } = (await service.request('POST', '/v1/monitors', { key, body })).body;
    return service.request('POST', `/v1/monitors/${id}/check`, { key });
  }

  expect((await checkFromEdge({ name: 'lax', verify_tls: false })).status).toBe(503);
  expect((await location.request('POST', LOCATION_PATH, { key: 'wrong', body: {} })).status).toBe(401);
  expect(server.requests).toEqual([]);
  expect((await checkFromEdge({ name: 'strict' })).body).toMatchObject({ status: 'up', toolCount: 2 });
});

describe('the cron', () => {
  const underCron = (assertion) =>
    vi.waitFor(() => worker.cron().then(assertion), { timeout: 100_000, interval: 1000 });

  test('takes monitors to incidents, with a webhook each and one chat message, past a channel that hangs', async () => {
    const [hook, chat] = [await startReceiver('webhook'), await startReceiver('slack')];
    const dead = await startReceiver('webhook', { host: OWN_HOST });
    dead.reply = () => new Promise(() => {});
    for (const [name, type, { address }] of [
      ['dead', 'webhook', dead],
      ['hook', 'webhook', hook],
      ['chat', 'slack', chat],
    ]) {
      await call('POST', '/v1/channels', { ...address, name, type, url: worker.expose(address.url) });
    }
    const server = await target();
    const names = Array.from({ length: 9 }, (_, at) => `server-${at}`);
    for (const name of names)
      await call('POST', '/v1/monitors', { name, url: server.url, interval: '1h', confirm_for: 2 });
    const states = async () => {
      const { items } = (await call('GET', '/v1/monitors')).body;
      return items.filter(({ name }) => names.includes(name)).map(({ state }) => state);
    };
    // The first check waits for no cron run.
    await eventually(async () => expect(await states()).toEqual(names.map(() => 'up')));

    server.settings.intercept = ({ send }) => send(500, 'broken');
    const db = await worker.database();
    await db.exec('update monitors set due_at = 1, claim_at = 1, version = version + 1 where due_at is not null');
    await underCron(() => expect([hook.messages.length, chat.messages.length > 0]).toEqual([9, true]));
    expect(hook.messages.map(({ body }) => body.data.monitor.name).sort()).toEqual(names);
    expect(chat.messages.map(({ text }) => text)).toEqual([expect.stringContaining(PUBLIC_URL)]);
    expect(await states()).toEqual(names.map(() => 'down'));
  });

  test('checks a monitor once at its time, however often it runs', async () => {
    const server = await target();
    const { id } = (await call('POST', '/v1/monitors', { url: server.url, interval: '7d', channels: [] })).body;
    const lastCheck = async () => (await call('GET', `/v1/monitors/${id}`)).body.lastCheck?.checkedAt;
    const first = await vi.waitUntil(lastCheck, { timeout: 50_000 });
    const dueAt = Date.now() + 3000;
    const db = await worker.database();
    await db.prepare('update monitors set due_at = ?1, claim_at = ?1 where id = ?2').bind(dueAt, id).run();
    server.requests.length = 0;
    await underCron(async () => expect(await lastCheck()).not.toBe(first));
    expect(Date.parse(await lastCheck())).toBeGreaterThanOrEqual(dueAt);
    expect(server.calls()).toEqual(['tools/list', 'server/discover']);
  });

  test('sends the heartbeat, does the housekeeping and crawls', async () => {
    const servers = await Promise.all([target(), target(), target({ token: 'secret' })]);
    for (const [at, { url }] of servers.entries()) registry.publish(`com.example/server-${at}`, url);
    const db = await worker.database();
    await db.exec("delete from settings where name = 'registry_sync'");
    await db.exec('update usage set day = day - 100');

    await worker.cron({ withChores: true });
    await underCron(async () => {
      const { items } = (await call('GET', '/v1/directory')).body;
      expect(items.map(({ status }) => status).sort()).toEqual(['auth_required', 'up', 'up']);
    });
    expect(servers[0].calls()).toEqual(['tools/list']);
    expect(servers[0].requests[0].headers['user-agent']).toContain(`${PUBLIC_URL}/bot`);
    expect((await worker.request('GET', '/bot')).body).toContain('crawler@example.com');
    expect(heartbeats.requests).not.toEqual([]);
    await eventually(async () => expect(await db.prepare('select count(*) as n from usage').first('n')).toBe(0));
    expect(worker.output()).not.toMatch(/level: 'error'/);
  });
});
