// 25,000 monitors at 60 s over TLS in one `serve` process, both eras mixed, 5% of them hanging.
// Linux only. `node --import ./scripts/register.js bench/monitors.bench.ts 1000 10` runs 1,000 at 10 s.
// With ALL_PARTS=1 each server also has prompts, resources and templates, which are three more requests.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '../src/base/time.ts';
import { nextScheduledAt } from '../src/health/schedule.ts';
import { createLogger } from '../src/hosts/node/logger.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { createMonitor } from '../src/service/monitors/manage.ts';
import { runDue } from '../test/support/run-due.ts';
import { percentile } from './support/figures.ts';
import { startFleet } from './support/fleet.ts';
import { hosts, report, reportVerdicts, underLoad, usageOf } from './support/load.ts';

const count = Number(process.argv[2] ?? 25_000);
const intervalMs = Number(process.argv[3] ?? 60) * 1000;
const withAllParts = Boolean(process.env.ALL_PARTS);

async function measureLoad() {
  const ids = [];
  const lateness = new Map();
  let turns = { from: Infinity, to: Infinity };
  const onCheck = (n, at) => {
    const turn = nextScheduledAt(ids[n] ?? '', intervalMs, at + 50) - intervalMs;
    const key = `${n} ${turn}`;
    if (turn >= turns.from && turn < turns.to && !lateness.has(key)) lateness.set(key, at - turn);
  };
  await underLoad({ count, intervalMs, ids, onCheck, withAllParts }, async (service) => {
    turns = { from: Date.now(), to: Date.now() + 2 * intervalMs };
    const before = usageOf(service.child.pid);
    await sleep(2 * intervalMs);
    const cpuMs = usageOf(service.child.pid).cpuMs - before.cpuMs;
    const listMs = [];
    for (let i = 0; i < 20; i++) {
      const asked = performance.now();
      await service.call('GET', `/v1/monitors?order=trouble${i % 2 ? '&q=hand' : ''}`);
      listMs.push(performance.now() - asked);
      await sleep(100);
    }
    const { peakMb } = usageOf(service.child.pid);

    const late = [...lateness.values()];
    const onTime = (100 * late.filter((ms) => ms <= 1000).length) / (2 * count);
    report('Checks that start within 1 s of due', `${onTime.toFixed(2)}%`, 'target 99%');
    report('Start after due, median and 99th percentile', `${percentile(late, 0.5)}, ${percentile(late, 0.99)} ms`);
    await reportVerdicts(service);
    report('Peak memory', `${peakMb.toFixed(0)} MB`, 'target 512 MB');
    report('CPU of the whole process for each check', `${(cpuMs / late.length).toFixed(2)} ms`);
    report('A page of 50 monitors meanwhile, median', `${percentile(listMs, 0.5).toFixed(1)} ms`, 'target 50 ms');
  });
}

/** History grows with time and not with checks, so a clock that jumps from one half hour to the next shows it. */
async function measureGrowth() {
  const MONITORS = 100;
  const DAYS = 2;
  const dir = mkdtempSync(join(tmpdir(), 'lookout-growth-'));
  const fleet = await startFleet({ hosts: hosts.slice(0, MONITORS) });
  const service = await openService(join(dir, 'lookout.db'), {
    log: createLogger('error', 2),
    privateRanges: parseRanges('127.0.0.0/8'),
  });
  let time = Date.now();
  service.now = () => time;
  const tenant = await defaultTenant(service);
  for (let n = 0; n < MONITORS; n++)
    await createMonitor(service, tenant, { url: fleet.url('stateless', n), interval: '30m' });

  async function bytesAfter(days) {
    for (const end = time + days * DAY_MS; time < end; time += DAY_MS / 48) await runDue(service, MONITORS);
    const size = 'select page_count * page_size as bytes from pragma_page_count, pragma_page_size';
    return (await service.db.first({ sql: size, parameters: [] })).bytes;
  }
  const before = await bytesAfter(1);
  const perDay = ((await bytesAfter(DAYS)) - before) / DAYS / MONITORS;
  report('An unchanged monitor adds each day', `${(perDay / 1024).toFixed(1)} KB`, 'target 5 KB');
  await service.db.close();
  fleet.close();
  rmSync(dir, { recursive: true });
}

await measureLoad();
await measureGrowth();
