// Times each route and MCP tool over loopback HTTP, with 100 and with 100,000 stored endpoints.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Client } from 'undici';
import { DAY_MS, HOUR_MS } from '../src/base/time.ts';
import { startServer } from '../src/hosts/node/server.ts';
import { parseRanges } from '../src/net/address.ts';
import { probe } from '../src/probe/probe.ts';
import { createKey, defaultTenant } from '../src/service/accounts.ts';
import { probeContextFor } from '../src/service/context.ts';
import { findRecord, saveRecord } from '../src/service/endpoints/records.ts';
import { recordStatus } from '../src/service/history/record.ts';
import { recordSnapshot } from '../src/service/history/record-snapshot.ts';
import { runHousekeeping } from '../src/service/housekeeping.ts';
import { median } from './support/figures.ts';
import { toolCall } from './support/mcp-request.ts';

const SIZES = [100, 100_000];
const ROUNDS = 300;
const ADMIN_SECRET = 'bench';

function toolsOf(label, count) {
  const properties = Object.fromEntries(
    ['query', 'path', 'owner', 'limit'].map((name) => [
      name,
      { type: 'string', description: `The ${name}. `.repeat(10) },
    ]),
  );
  return Array.from({ length: count }, (_, index) => ({
    name: index ? `tool_${index}` : `tool_${label}`,
    description: 'Does one thing with the things that it is given. '.repeat(8),
    inputSchema: { type: 'object', properties },
  }));
}

async function startTarget() {
  const result = JSON.stringify({ resultType: 'complete', ttlMs: 0, cacheScope: 'public', tools: toolsOf('live', 30) });
  const server = createServer(async (request, response) => {
    const { id } = await json(request);
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, server };
}

const storedUrl = (index) => `https://mcp-${index}.example.com/mcp`;

/** The first endpoint has a 30 KB list that changed daily, and 30 days of hourly checks. Each other has a list of its own. */
async function seed(service, index, lastCheck) {
  const url = new URL(storedUrl(index));
  const record = await findRecord(service, url, 'public', null);
  const subject = { id: record.id, account: 'anonymous', keepDays: 30 };
  const state = { span: null, tools: null, lastCheck, memory: null, quietUntil: 0 };
  const statements = [];
  for (let hours = index ? 0 : 719; hours >= 0; hours--) {
    const at = Date.now() - hours * HOUR_MS;
    const status = recordStatus(service, subject, state.span, {
      at,
      status: hours % 50 === 49 ? 'down' : 'up',
      code: null,
      expectedGapMs: HOUR_MS,
    });
    state.span = status.head;
    statements.push(...status.statements);
    if ((hours * HOUR_MS) % DAY_MS) continue;
    const label = `${index}_${hours}`;
    const list = {
      hash: service.sha256(label),
      count: index ? 1 : 30,
      read: () => ({ tools: toolsOf(label, list.count) }),
    };
    const tools = await recordSnapshot(service, subject, state.tools, list, at);
    state.tools = tools.head;
    await service.db.batch(
      [...statements.splice(0), ...tools.statements, ...(hours ? [] : [saveRecord(service, record, url, state)])],
      { routine: true },
    );
  }
}

/** The median of each, measured alternately so that a busy machine slows all alike. */
async function medians(jobs) {
  const times = Object.keys(jobs).map(() => []);
  for (let round = -ROUNDS; round < ROUNDS; round++) {
    for (const [index, job] of Object.values(jobs).entries()) {
      const start = performance.now();
      await job();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return Object.keys(jobs).map((name, index) => [name, median(times[index])]);
}

function callersOf(client, key) {
  async function request(options) {
    const authorization = `Bearer ${options.path.startsWith('/admin') ? ADMIN_SECRET : key}`;
    const headers = { authorization, 'content-type': 'application/json', ...options.headers };
    const reply = await client.request({ ...options, headers });
    const text = await reply.body.text();
    if (reply.statusCode !== 200 || text.includes('"isError":true')) throw new Error(`${options.path} failed: ${text}`);
  }
  return {
    send: (path, body) => request({ path, method: body ? 'POST' : 'GET', body: body && JSON.stringify(body) }),
    callTool: (name, input) => request(toolCall(name, input)),
  };
}

const report = (name, ms) => console.log(`  ${name.padEnd(44)}${ms.toFixed(2).padStart(8)} ms`);

process.env.LOOKOUT_ADMIN_SECRET = ADMIN_SECRET;
const dir = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
const target = await startTarget();
const settings = { host: '127.0.0.1', port: 0, db: join(dir, 'bench.db'), rateLimit: 0, logLevel: 'warn' };
const { service, url: origin, stop } = await startServer({ ...settings, allowPrivate: parseRanges('127.0.0.1') });
const tenant = await defaultTenant(service);
const client = new Client(origin);
const { send, callTool } = callersOf(client, (await createKey(service, tenant)).key);
const { result, memory } = await probe({ url: target.url }, probeContextFor(service, tenant));

let stored = 0;
for (const size of SIZES) {
  while (stored < size) await Promise.all(Array.from({ length: 100 }, () => seed(service, stored++, result)));
  console.log(`\nMedians with ${size.toLocaleString('en')} stored endpoints, client and server in one process`);
  const url = storedUrl(0);
  const paths = [
    '/health',
    '/openapi.json',
    '/admin/stats',
    '/admin/tenants',
    ...['status', 'tools', 'drift'].map((name) => `/v1/${name}?url=${url}`),
  ];
  const reads = await medians({
    ...Object.fromEntries(paths.map((path) => [`GET ${path.split('?')[0]}`, () => send(path)])),
    get_uptime: () => callTool('get_uptime', { url }),
    get_known_tools: () => callTool('get_known_tools', { url }),
  });
  for (const [name, ms] of reads) report(name, ms);

  const [[, probeMs], ...checks] = await medians({
    probe: () => probe({ url: target.url, memory }, probeContextFor(service, tenant)),
    'POST /v1/check': () => send('/v1/check', { url: target.url }),
    check_mcp_endpoint: () => callTool('check_mcp_endpoint', { url: target.url }),
    check_schema_drift: () => callTool('check_schema_drift', { url: target.url }),
  });
  report('the probe alone', probeMs);
  for (const [name, ms] of checks) report(`${name}, above the probe`, ms - probeMs);

  const start = performance.now();
  await runHousekeeping(service);
  report('housekeeping, once', performance.now() - start);
}

await client.close();
await stop();
target.server.close();
rmSync(dir, { recursive: true });
