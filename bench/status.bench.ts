// Times a status page, its feed and a badge over loopback HTTP, among 10,000 monitors with 30 days of history.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY_MS } from '../src/base/time.ts';
import { startServer } from '../src/hosts/node/server.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { planMonitorSync } from '../src/service/monitors/sync.ts';
import { createStatusPage } from '../src/service/status-pages/manage.ts';
import { saveIncident } from '../src/store/incidents.ts';
import { mapMonitors } from '../src/store/monitors.ts';
import { insertSpan } from '../src/store/spans.ts';
import { median } from './support/figures.ts';

const MONITORS = 10_000;
const SIZES = [10, 100, 1000, MONITORS];
const ROUNDS = 30;
const TARGET_MS = 50;

/** A span a day, and two incidents. */
function historyOf(db, id, index) {
  const start = Date.now() - 30 * DAY_MS;
  const spans = Array.from({ length: 30 }, (_, day) => {
    const started_at = start + day * DAY_MS;
    const times = { started_at, ends_at: started_at + DAY_MS, expires_at: started_at + 366 * DAY_MS };
    return insertSpan(db, { subject: id, status: 'up', code: null, ...times });
  });
  const incidents = [index % 13, 14 + (index % 15)].map((day) => {
    const started_at = start + day * DAY_MS + index;
    const times = { started_at, confirmed_at: started_at + 30_000, ended_at: started_at + 600_000 };
    const cause = { kind: 'outage', status: 'down', code: 'timeout', message: 'No answer within 15 s.' };
    return saveIncident(db, {
      id: `inc_${index}_${day}`,
      monitor_id: id,
      ...cause,
      ...times,
      resolution: 'recovered',
      drift_hash: null,
    });
  });
  return [...spans, ...incidents];
}

async function populate(service) {
  const tenant = await defaultTenant(service);
  const names = Array.from({ length: MONITORS }, (_, index) => `server-${index}`);
  // Paused, so that nothing is checked.
  const inputs = names.map((name) => ({ name, url: 'https://127.0.0.1/mcp', paused: true }));
  await (await planMonitorSync(service, tenant, inputs, new Set())).apply();
  const monitors = await mapMonitors(service.db, tenant.id, ['name'], (row) => row);
  await service.db.batch(monitors.flatMap(({ id }, index) => historyOf(service.db, id, index)));
  for (const size of SIZES)
    await createStatusPage(service, tenant, { slug: `of-${size}`, monitors: names.slice(0, size) });
}

async function medianMs(url) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const startedAt = performance.now();
    const response = await fetch(url);
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    times.push(performance.now() - startedAt);
  }
  return median(times).toFixed(1);
}

const folder = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
const settings = { host: '127.0.0.1', port: 0, db: join(folder, 'bench.db'), rateLimit: 0, logLevel: 'error' };
const { url, stop } = await startServer({ ...settings, allowPrivate: parseRanges('127.0.0.1/32') }, populate);
try {
  console.log(`Median ms, target under ${TARGET_MS}. /health, the floor: ${await medianMs(`${url}/health`)}`);
  for (const size of SIZES) {
    const figures = [];
    for (const [what, path] of Object.entries({ page: '', feed: '/feed.atom', badge: '/server-9.svg' })) {
      figures.push(`${what} ${await medianMs(`${url}/status/of-${size}${path}`)}`);
    }
    console.log(`${String(size).padStart(6)} monitors on the page: ${figures.join(', ')}`);
  }
} finally {
  await stop();
  rmSync(folder, { recursive: true });
}
