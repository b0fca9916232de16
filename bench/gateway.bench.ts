// 5,000 handshake-era monitors at 60 s behind one host that takes 100 ms a request, with default settings. Then a tenth
// of them hang and five answer 503. It takes over three minutes, as the targets are given in intervals. Linux only.
// `node --import ./scripts/register.js bench/gateway.bench.ts 500` runs 500.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nextScheduledAt } from '../src/health/schedule.ts';
import { startServer } from '../test/support/mcp-server.ts';
import { createInstallation } from '../test/support/serve.ts';
import { startGateway } from './support/gateway.ts';
import { eachPage, report, usageOf } from './support/load.ts';

const count = Number(process.argv[2] ?? 5000);
const INTERVAL_MS = 60_000;
const ANNOUNCE_MS = 120_000;
const ON_TIME_MS = 1000;

const numbers = Array.from({ length: count }, (_, n) => n);
const checkTimes = numbers.map(() => []);
const gateway = await startGateway({ delayMs: 100, onCheck: (n, at) => checkTimes[n].push(at) });
const alerts = [];
const hook = await startServer(({ rpc: { data }, send }) => {
  alerts.push({ n: Number(data.monitor.name), kind: data.incident.kind, at: Date.now() });
  send(204);
});
const cleanups = [gateway.close, hook.close];
const install = createInstallation({}, (cleanup) => cleanups.unshift(cleanup));
const seconds = (ms) => `${(ms / 1000).toFixed(0)} s`;

/** Of the scheduled times of these monitors between `from` and `to`, how many had no check within a second. */
function countLate(monitors, from, to) {
  let [due, late] = [0, 0];
  for (const { id, name } of monitors) {
    for (let at = nextScheduledAt(id, INTERVAL_MS, from); at < to; at += INTERVAL_MS) {
      due++;
      if (!checkTimes[name].some((time) => time >= at - 50 && time <= at + ON_TIME_MS)) late++;
    }
  }
  return { due, late };
}

try {
  const config = {
    channels: [{ type: 'webhook', url: hook.url, secret: `whsec_${btoa('the secret of a bench webhook...')}` }],
    monitors: numbers.map((n) => ({ name: String(n), url: gateway.url(n) })),
  };
  writeFileSync(join(install.dir, 'mcp-lookout.yaml'), JSON.stringify(config));
  const service = await install.serveForOperator();
  const startedAt = Date.now();
  const isPending = async () => (await service.call('GET', '/v1/monitors?state=pending&limit=1')).items.length > 0;
  while ((await isPending()) && Date.now() < startedAt + 5 * INTERVAL_MS) await sleep(1000);
  const judgedAt = Date.now();
  const monitors = [];
  await eachPage(service, '/v1/monitors?limit=200', ({ id, name, state }) => monitors.push({ id, name, state }));
  report('Monitors up', String(monitors.filter(({ state }) => state === 'up').length), `target ${count}`);
  report('…within', seconds(judgedAt - startedAt), 'target 120 s');
  const firstCpuMs = usageOf(service.child.pid).cpuMs;
  report('CPU until then, for each monitor', `${(firstCpuMs / count).toFixed(1)} ms`);

  // A monitor keeps to its scheduled times from half an interval after its first check.
  const steadyFrom = judgedAt + INTERVAL_MS / 2;
  const steadyUntil = steadyFrom + INTERVAL_MS / 2;
  await sleep(steadyUntil + ON_TIME_MS - Date.now());
  const steady = countLate(monitors, steadyFrom, steadyUntil);
  report(
    'Checks that start within 1 s of due',
    `${(100 - (100 * steady.late) / steady.due).toFixed(2)}%`,
    'target 99%',
  );

  for (const n of numbers) if (n % 10 === 0) gateway.faults.set(n, 'hang');
  for (const n of [1, 2, 3, 4, 5]) gateway.faults.set(n, 503);
  const brokeAt = Date.now();
  await sleep(ANNOUNCE_MS + ON_TIME_MS);
  const outages = alerts.filter(
    ({ n, kind, at }) => gateway.faults.has(n) && kind === 'outage' && at <= brokeAt + ANNOUNCE_MS,
  );
  report(
    'Outages announced within 120 s',
    String(new Set(outages.map(({ n }) => n)).size),
    `target ${gateway.faults.size}`,
  );
  report('…the last of them after', seconds(Math.max(brokeAt, ...outages.map(({ at }) => at)) - brokeAt));
  const healthy = monitors.filter(({ name }) => !gateway.faults.has(Number(name)));
  const meanwhile = countLate(healthy, brokeAt, brokeAt + ANNOUNCE_MS);
  report('Checks of healthy monitors late meanwhile', String(meanwhile.late), `target 0, of ${meanwhile.due}`);
  report('Alerts about healthy monitors', String(alerts.filter(({ n }) => !gateway.faults.has(n)).length), 'target 0');
  report('Most requests in flight to the host', String(gateway.requests.peak));
  report('Peak memory', `${usageOf(service.child.pid).peakMb.toFixed(0)} MB`);
  await service.stop();
  report('Sessions left open', String(gateway.sessions.size), 'target 0');
} finally {
  for (const cleanup of cleanups) await cleanup();
}
