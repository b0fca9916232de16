// The longest that each large job blocks the event loop, with 25,000 monitors and 100,000 endpoints in SQLite.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY_MS } from '../src/base/time.ts';
import { ConfigFile } from '../src/hosts/node/config/watch.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { createSite } from '../src/hosts/site.ts';
import { parseRanges } from '../src/net/address.ts';
import { createKey, defaultTenant } from '../src/service/accounts.ts';
import { deliverDue } from '../src/service/alerts/deliver.ts';
import { pruneAsOf, runHousekeeping } from '../src/service/housekeeping.ts';
import { hasMonitorWith } from '../src/store/monitors.ts';
import { MONITORS } from './support/month.ts';

const ENDPOINTS = 100_000;

/** In CPU time, which a busy machine does not stretch. */
async function measure(name, job) {
  const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;
  let [longest, running] = [0, true];
  let last = [performance.now(), cpuMs()];
  const [startedAt] = last;
  function sample() {
    const now = [performance.now(), cpuMs()];
    longest = Math.max(longest, Math.min(now[0] - last[0], now[1] - last[1]));
    last = now;
    if (running) setImmediate(sample);
  }
  setImmediate(sample);
  await job();
  running = false;
  sample();
  const figures = `${longest.toFixed(0).padStart(6)} ms of ${(performance.now() - startedAt).toFixed(0).padStart(6)}`;
  console.log(`  ${name.padEnd(52)}${figures}`);
}

const receiver = createServer((request, response) => request.resume().on('end', () => response.end()));
await new Promise((resolve) => receiver.listen(0, '127.0.0.1', resolve));
const hook = `http://127.0.0.1:${receiver.address().port}`;
const dir = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
const service = await openService(join(dir, 'bench.db'), { privateRanges: parseRanges('127.0.0.1') });
const { db } = service;
const tenant = await defaultTenant(service);
const { key } = await createKey(service, tenant);
const site = createSite(service, { rateLimit: 0, adminSecret: key });

async function send(method, path, body = undefined) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const reply = await site.request(path, { method, headers, body: JSON.stringify(body) }, { peer: '127.0.0.1' });
  if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
  for await (const _ of reply.body ?? []);
}

const file = new ConfigFile(service, join(dir, 'lookout.yaml'), 'bench');
function reload(name, interval, count = MONITORS) {
  const lines = Array.from({ length: count }, (_, n) => `  - { name: server-${n}, url: "${hook}/mcp/${n}" }\n`);
  const channels = `[{ name: hook, type: webhook, url: "${hook}" }, { name: chat, type: slack, url: "${hook}" }]`;
  writeFileSync(
    join(dir, 'lookout.yaml'),
    `defaults: { interval: ${interval}, labels: { env: production, team: platform } }\nchannels: ${channels}\nmonitors:\n${lines.join('')}`,
  );
  return measure(name, () => file.start());
}

const now = Date.now();
const run = (sql) => db.write({ sql, parameters: [] });
const fill = (count, table, values, from = '') =>
  run(`with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${count})
    insert into ${table} select ${values} from numbers ${from}`);

console.log(`The longest step, and the whole job, with ${MONITORS} monitors`);
await reload('config file: first load', 60);
await reload('config file: one monitor fewer', 60, MONITORS - 1);
await reload('config file: every monitor changed', 90);

const expiry = now + 30 * DAY_MS;
const started = `${now} - n * ${DAY_MS}`;
await fill(
  30,
  'spans',
  `id, ${started}, ${started} + ${DAY_MS}, 'up', null, 1440, ${now + 400 * DAY_MS}`,
  ', monitors order by id',
);
const day = `${now - (now % DAY_MS)} - (n - 1) * ${DAY_MS}`;
const totals = `${DAY_MS}, 0, 0, 0, 1440, 1440, 0, ${now + 400 * DAY_MS}`;
await fill(30, 'daily_totals', `id, ${day} - ${DAY_MS}, ${day}, ${totals}`, ', monitors order by id');
await fill(ENDPOINTS, 'endpoints', `'e' || n, 'host', 1, ${now}, hex(randomblob(400))`);
await fill(ENDPOINTS, 'spans', `'e' || n, ${now}, ${now + 1}, 'up', null, 1, ${expiry}`);
await fill(ENDPOINTS, 'documents', `hex(randomblob(32)), 0, ${now - DAY_MS}, hex(randomblob(400))`);
await run(`insert into pins select 'e' || rowid, 'latest', hash, null, 'anonymous', 800 from documents`);
await run(
  `insert into snapshots select 'e' || rowid, ${now} - rowid, hash, null, null, 'anonymous', 800, ${expiry}, null, null from documents`,
);
await fill(
  3,
  'incidents (id, monitor_id, tenant_id, kind, status, code, message, started_at, confirmed_at, ended_at)',
  `id || n, id, tenant_id, 'outage', 'down', 'timeout', '', ${now}, ${now}, case when n > 1 then ${now} end`,
  ', monitors',
);
await fill(3, 'incident_rounds', `incidents.id, n, hex(randomblob(100))`, ', incidents');
const brief = {
  checkedAt: new Date().toISOString(),
  status: 'up',
  latencyMs: 1,
  toolCount: 1,
  certificateExpiresAt: null,
};
await run(`update monitors set brief = '${JSON.stringify(brief)}', state_rank = 0, last_check = null`);

const lists = ['limit=200', 'q=server-9999', 'state=up', 'order=trouble'].map((query) => `/v1/monitors?${query}`);
for (const path of ['/metrics', ...lists, '/v1/channels', '/admin/stats', '/admin/tenants']) {
  await send('GET', path);
  await measure(`GET ${path}`, () => send('GET', path));
}

const monitor = { id: 'any', name: 'server', host: 'host' };
const incident = {
  id: 'any',
  kind: 'outage',
  status: 'down',
  code: 'timeout',
  message: '',
  startedAt: brief.checkedAt,
  endedAt: null,
};
const event = JSON.stringify({ type: 'incident.opened', timestamp: brief.checkedAt, data: { monitor, incident } });
await run(`insert into deliveries (channel_id, subject_id, event_id, event, created_at, due_at)
  select channels.id, monitors.id, monitors.id, '${event}', ${now}, ${now} from channels, monitors`);
await measure('an alert for each monitor on two channels', () =>
  deliverDue(service, { signal: AbortSignal.timeout(3000) }),
);
await run(
  `insert into channels select monitors.id, channels.tenant_id, monitors.id, monitors.id, type, kinds, channels.host, address, 0, status, 0, null, 0, null, null, match_labels from monitors, channels where channels.name = 'hook'`,
);
await run(
  `insert into deliveries (channel_id, subject_id, event_id, event, created_at, due_at) select id, id, id, '${event}', ${now}, ${now} from monitors`,
);
await measure('the same with a webhook for each monitor', () => deliverDue(service, { signal: AbortSignal.abort() }));
await measure('looking for monitors about to fail', () => hasMonitorWith(db, tenant.id, 'suspicion'));
await send('POST', '/v1/channels', { name: 'spare', type: 'webhook', url: hook });
const spare = await db.first(db.query.selectFrom('channels').select('id').where('name', '=', 'spare'));
await measure('deleting a channel', () => send('DELETE', `/v1/channels/${spare.id}`));

await measure('housekeeping: the first time', () => runHousekeeping(service));
await measure('housekeeping: nothing to delete', () => runHousekeeping(service));
await run('update deliveries set due_at = null');
await measure('housekeeping: everything to delete', () => pruneAsOf(service, now + 500 * DAY_MS));

await db.close();
receiver.close();
rmSync(dir, { recursive: true });
