// The dashboard's pages and the monitors' routes over a real socket, with 10,000 monitors and 30 days of history in SQLite.
// `node --import ./scripts/register.js bench/pages.bench.ts 700` runs it with as many as Uptime Kuma's users report 45 s an action for.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { DAY_MS, HOUR_MS } from '../src/base/time.ts';
import { createLogger } from '../src/hosts/node/logger.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { createSite } from '../src/hosts/site.ts';
import { parseRanges } from '../src/net/address.ts';
import { createKey, defaultTenant } from '../src/service/accounts.ts';
import { createChannel } from '../src/service/alerts/channels.ts';
import { newId } from '../src/service/ids.ts';
import { createMonitor } from '../src/service/monitors/manage.ts';
import { getMonitor } from '../src/service/monitors/views.ts';
import { startSession } from '../src/service/sessions.ts';
import { insertMonitor } from '../src/store/monitors.ts';
import { startMcpServer, tool } from '../test/support/mcp-server.ts';
import { runDue } from '../test/support/run-due.ts';
import { median, percentile } from './support/figures.ts';

const COUNT = Number(process.argv[2] ?? 10_000);
const TARGET_MS = 50;
const ROUNDS = 25;

const toolsWith = (modes) =>
  Array.from({ length: 30 }, (_, i) => {
    const fields = Array.from({ length: 8 }, (_, n) => [
      `field_${n}`,
      { type: 'string', description: 'What it is for. '.repeat(4) },
    ]);
    return tool(`tool_${i}`, { ...Object.fromEntries(fields), mode: { enum: i < 5 ? modes : ['any'] } });
  });

/** A month of real hourly checks, with an outage a week: one monitor ends up, one down and one drifted. */
async function liveAMonth(service, tenant) {
  const servers = await Promise.all([1, 2, 3].map(() => startMcpServer()));
  const end = Date.now();
  let time = end - 30 * DAY_MS;
  service.now = () => time;
  const channel = await createChannel(service, tenant, { type: 'webhook', url: servers[0].origin });
  const ids = [];
  for (const { url } of servers) ids.push((await createMonitor(service, tenant, { url, interval: '1h' })).id);
  for (; time < end; time += HOUR_MS) {
    const hoursLeft = (end - time) / HOUR_MS;
    servers.forEach(({ settings }, index) => {
      const failing = hoursLeft % 168 > 162 || (index === 1 && hoursLeft < 8);
      settings.intercept = failing ? (call) => call.send(503) : null;
      settings.tools = toolsWith(index === 2 && hoursLeft < 8 ? ['fast'] : ['fast', 'deep']);
    });
    await runDue(service);
  }
  for (const server of servers) await server.close();
  return { ids, channel };
}

/** Copies the three, with their history, until there are enough: of every fifty, one is down and one drifted. */
async function multiply({ db, secrets }, ids) {
  const all = await db.all(db.query.selectFrom('monitors').selectAll());
  const originals = ids.map((id) => all.find((row) => row.id === id));
  const incidents = await db.all(db.query.selectFrom('incidents').selectAll());
  const copy = (table, owner, columns, from, to) => ({
    sql: `insert into ${table} (${owner}, ${columns}) select ?, ${columns} from ${table} where ${owner} = ?`,
    parameters: [to, from],
  });
  const copies = Array.from({ length: COUNT - ids.length }, () => newId('mon')).sort();
  const statements = copies.flatMap((id, n) => {
    const row = originals[n % 50 < 3 ? n % 50 : 0];
    const name = `server-${(n * 7919) % COUNT}`;
    const reseal = (sealed) => secrets.seal(id, secrets.open(row.id, sealed));
    const own = {
      id,
      name,
      url_hash: id,
      sort_key: `${name} ${row.host}`,
      input: reseal(row.input),
      last_check: reseal(row.last_check),
    };
    return [
      insertMonitor(db, { ...row, ...own }),
      copy('spans', 'subject', 'started_at, ends_at, status, code, checks, expires_at', row.id, id),
      copy(
        'daily_totals',
        'subject',
        'day, counted_until, covered_ms, down_ms, degraded_ms, maintenance_ms, checks, passed_checks, failed_checks, expires_at',
        row.id,
        id,
      ),
      db.query
        .insertInto('monitor_labels')
        .values({ monitor_id: id, tenant_id: row.tenant_id, name: 'team', value: `team-${n % 20}` }),
      ...incidents
        .filter((it) => it.monitor_id === row.id)
        .map((it) => db.query.insertInto('incidents').values({ ...it, id: newId('inc'), monitor_id: id })),
      copy('latencies', 'monitor_id', 'period, started_at, checks, p50_ms, p95_ms, p99_ms, max_ms', row.id, id),
    ];
  });
  for (let from = 0; from < statements.length; from += 3000) await db.batch(statements.slice(from, from + 3000));
}

const dir = mkdtempSync(join(tmpdir(), 'lookout-pages-'));
const service = await openService(join(dir, 'lookout.db'), {
  log: createLogger('error', 2),
  privateRanges: parseRanges('127.0.0.0/8'),
});
const tenant = await defaultTenant(service);
const { ids, channel } = await liveAMonth(service, tenant);
await multiply(service, ids);

const site = createSite(service, { rateLimit: 0 });
const server = serve({
  fetch: (request) => site.fetch(request, { peer: '127.0.0.1' }),
  hostname: '127.0.0.1',
  port: 0,
});
await once(server, 'listening');
const { key } = await createKey(service, tenant);
const cookie = `lookout_session=${await startSession(service, key)}`;

async function load(path) {
  const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, {
    headers: { cookie, authorization: `Bearer ${key}` },
    redirect: 'manual',
  });
  if (response.status !== 200) throw new Error(`${path} answered ${response.status}`);
  return response.text();
}

const [, down, drifted] = ids.map((id) => `/monitors/${id}`);
const { config, openIncidents } = await getMonitor(service, tenant, ids[1]);
const [outage] = openIncidents;
const pages = {
  'Front page': '/',
  Overview: '/monitors',
  'Overview, next page': /rel="next" href="([^"]+)"/.exec(await load('/monitors'))[1],
  'Overview, one state': '/monitors?state=up',
  'Overview, a rare search': '/monitors?q=server-499',
  'Overview, one label': '/monitors?label=team:team-7',
  'All incidents': '/incidents',
  'Open incidents': '/incidents?open=true',
  'Incidents of one label': '/incidents?label=team:team-7',
  'Incidents of a rare kind': '/incidents?kind=slow',
  'Monitor with drift and 30 tools': drifted,
  'Monitor, a week of latency': `${down}?days=7`,
  'Accept drift': `${drifted}/accept`,
  Changes: `${drifted}/changes`,
  Tools: `${drifted}/tools`,
  Incidents: `${down}/incidents`,
  Incident: `${down}/incidents/${outage.id}`,
  'New monitor': '/monitors/new',
  'Edit monitor': `${down}/edit`,
  Channels: '/channels',
  'Delivery log': `/channels/${channel.id}`,
  'Status pages': '/status-pages',
  'New status page': '/status-pages/new',
  Keys: '/keys',
  'API reference': '/api',
  'API reference, one operation': '/api/createMonitor',
  'GET /v1/incidents': '/v1/incidents?open=true',
  'GET /v1/monitors': '/v1/monitors',
  ...Object.fromEntries(
    ['', '/incidents', '/drift', '/status', '/latency', '/tools'].map((below) => [
      `GET /v1/monitors/:id${below}`,
      `/v1${drifted}${below}`,
    ]),
  ),
  'GET /v1/status, of a monitor': `/v1/status?url=${config.url}`,
  'GET /v1/channels/:id/deliveries': `/v1/channels/${channel.id}/deliveries`,
};

console.log(
  `${`${COUNT} monitors`.padEnd(34)}${['first', 'median', 'p90', 'CPU', 'size'].map((it) => it.padStart(10)).join('')}`,
);
for (const [name, path] of Object.entries(pages)) {
  const times = [];
  let html = '';
  const cpuBefore = process.cpuUsage();
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    html = await load(path);
    times.push(performance.now() - started);
  }
  // The mean for each request, with the client's share, which runs in this process.
  const { user, system } = process.cpuUsage(cpuBefore);
  const figures = [times[0], median(times), percentile(times, 0.9), (user + system) / 1000 / ROUNDS].map(
    (ms) => `${ms.toFixed(1)} ms`,
  );
  const columns = [...figures, `${Math.round(html.length / 1024)} KB`].map((it) => it.padStart(10)).join('');
  console.log(`${name.padEnd(34)}${columns}   target ${TARGET_MS} ms`);
}
console.log("Uptime Kuma's users report 45 s an action at 700 monitors.");

server.close().closeAllConnections();
await service.db.close();
rmSync(dir, { recursive: true });
