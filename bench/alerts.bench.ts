// Times the config file and the outbox with 100 and with 10,000 monitors, and a mass outage, on a SQLite file.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { sleep } from '../src/base/time.ts';
import { applyConfig } from '../src/hosts/node/config/apply.ts';
import { startOutbox } from '../src/hosts/node/jobs/outbox-loop.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { readChannelMetrics } from '../src/service/alerts/channel-metrics.ts';
import { createChannel } from '../src/service/alerts/channels.ts';
import { deliverDue } from '../src/service/alerts/deliver.ts';
import { outboxStatements } from '../src/service/alerts/enqueue.ts';
import { parseConfig } from '../test/support/config.ts';
import { incidentEvent } from '../test/support/events.ts';
import { median } from './support/figures.ts';

const SIZES = [100, 10_000];
const OUTAGES = 3000;

async function timed(work, rounds = 1) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

const show = (what, ms, beside = '') => console.log(`  ${what.padEnd(44)}${ms.toFixed(1).padStart(9)} ms  ${beside}`);
const against = (ms, peerMs, peer) => `${(ms / peerMs).toFixed(2)} × ${peer}`;

let status = 204;
let received = 0;
let delayMs = 0;
const receiver = createServer((incoming, response) => {
  received++;
  incoming.resume().on('end', () => {
    const answer = () => response.writeHead(status).end();
    if (delayMs > 0) setTimeout(answer, delayMs);
    else answer();
  });
});
await once(receiver.listen(0, '127.0.0.1'), 'listening');
const hookUrl = `http://127.0.0.1:${receiver.address().port}/hook`;

const barePost = (event) =>
  new Promise((resolve) => {
    request(hookUrl, { method: 'POST', agent: false }, (reply) => resolve(reply.resume())).end(JSON.stringify(event));
  });

async function benchConfig(service, names) {
  const monitors = names.map(
    (name) => `  - { name: ${name}, url: "https://${name}.example.com", headers: { A: "\${T}" } }`,
  );
  const text = `channels: [{ type: webhook, url: "${hookUrl}" }]\nmonitors:\n${monitors.join('\n')}`;
  const load = () => parseConfig(text, 'bench.yaml', { T: 'token' });
  const loadMs = await timed(load, 3);
  show('read the config file', loadMs, against(loadMs, await timed(() => parse(text), 3), 'parsing its YAML'));
  const config = load();
  show('apply it to an empty database', await timed(() => applyConfig(service, config)));
  show('apply it unchanged', await timed(() => applyConfig(service, config)));
}

async function benchOutbox(service, tenant, names) {
  const events = names.map((name) => incidentEvent(name));
  const queue = () => service.db.batch(outboxStatements(service, { tenantId: tenant.id, channels: null }, events));
  show('queue an event for each', await timed(queue));
  received = 0;
  const sendMs = await timed(() => deliverDue(service));
  if (received !== events.length) throw new Error(`Only ${received} events arrived.`);
  const bareMs = await timed(() => pLimit(64).map(events, barePost));
  show('sign, send and record them', sendMs, against(sendMs, bareMs, 'bare POSTs'));
  show('look for due alerts, with none', await timed(() => deliverDue(service), 21));
  status = 503;
  await queue();
  await deliverDue(service);
  show('the same, with all of them on a dead channel', await timed(() => deliverDue(service), 21));
  status = 204;
}

/** The running outbox, with a receiver that takes a second for each request. */
async function benchMassOutage(service, tenant) {
  const names = Array.from({ length: OUTAGES }, (_, index) => `server-${index}`);
  await createChannel(service, tenant, { type: 'webhook', url: hookUrl });
  const events = names.map((name) => incidentEvent(name));
  await service.db.batch(outboxStatements(service, { tenantId: tenant.id, channels: null }, events));
  [received, delayMs] = [0, 1000];
  const outbox = startOutbox(service);
  const ms = await timed(async () => {
    while ((await readChannelMetrics(service, tenant))[0].pendingAlerts > 0) await sleep(100);
  });
  await outbox.stop();
  if (received !== OUTAGES) throw new Error(`${received} requests arrived for ${OUTAGES} outages.`);
  show('deliver them to a webhook that takes 1 s', ms);
}

async function withService(title, bench) {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
  const service = await openService(join(folder, 'bench.db'), { privateRanges: parseRanges('127.0.0.1') });
  service.log.warn = () => {};
  console.log(title);
  await bench(service, await defaultTenant(service));
  await service.db.close();
  rmSync(folder, { recursive: true });
}

for (const size of SIZES) {
  await withService(`${size} monitors`, async (service, tenant) => {
    const names = Array.from({ length: size }, (_, index) => `server-${index}`);
    await benchConfig(service, names);
    await benchOutbox(service, tenant, names);
  });
}
await withService(`${OUTAGES} outages`, benchMassOutage);
receiver.close();
