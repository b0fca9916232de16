// Status pages of a running `serve`: what a view costs among 25,000 monitors, and how many views one core serves when
// a tenth of the last 30 days' checks failed. `MONITORS=1000` makes a smaller database.

import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { DAY_MS } from '../src/base/time.ts';
import { createLogger } from '../src/hosts/node/logger.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { planMonitorSync } from '../src/service/monitors/sync.ts';
import { createStatusPage } from '../src/service/status-pages/manage.ts';
import { SHARED_FOR_MS } from '../src/service/status-pages/shared.ts';
import { mapMonitors } from '../src/store/monitors.ts';
import { fillMonth } from '../test/status/month.ts';
import { createInstallation } from '../test/support/serve.ts';
import { cpuMsOf } from './support/cpu.ts';
import { median } from './support/figures.ts';
import { report, usageOf } from './support/load.ts';
import { MONITORS } from './support/month.ts';

const ROUNDS = 15;
const READERS = 30;
const LOAD_SECONDS = 5;

const namesOf = (from, to) => Array.from({ length: to - from }, (_, index) => `server-${from + index}`);
const NAMES = namesOf(0, MONITORS);
/** No page can show more than 10,000. */
const PAGES = { flaky: NAMES.slice(0, 100), steady: NAMES.slice(100, 200), largest: NAMES.slice(0, 10_000) };

/** Two closed outages for each monitor. */
function addIncidents(db, now) {
  const startedAt = `${now} - (day + monitors.rowid % 14) * ${DAY_MS}`;
  const sql = `insert into incidents (id, monitor_id, tenant_id, kind, status, code, message, started_at, confirmed_at, ended_at, resolution)
    select 'inc_' || day || id, id, tenant_id, 'outage', 'down', 'timeout', '', ${startedAt}, ${startedAt}, ${startedAt} + 600000, 'recovered'
    from monitors, (select 1 as day union select 15)`;
  return db.write({ sql, parameters: [] });
}

async function populate(path) {
  const service = await openService(path, {
    log: createLogger('error', 2),
    privateRanges: parseRanges('127.0.0.1/32'),
  });
  const { db } = service;
  const now = Date.now();
  const tenant = await defaultTenant(service);
  // Paused, so that nothing is checked.
  const inputs = NAMES.map((name) => ({ name, url: 'https://127.0.0.1/mcp', paused: true }));
  await (await planMonitorSync(service, tenant, inputs, new Set())).apply();
  await pLimit(500).map(await mapMonitors(db, tenant.id, ['name'], (row) => row), ({ id, name }) =>
    fillMonth(db, id, now, { isFlaky: PAGES.flaky.includes(name) }),
  );
  await addIncidents(db, now);
  // Each copy is read once, so that no view is served from another's computation.
  for (const [slug, monitors] of Object.entries(PAGES)) {
    for (let copy = 0; copy < ROUNDS; copy++)
      await createStatusPage(service, tenant, { slug: `${slug}-${copy}`, monitors });
  }
  await db.close();
}

const agent = new Agent({ keepAlive: true });

function view(url, headers = {}) {
  return new Promise((resolve, reject) => {
    get(url, { agent, headers }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`${url} answered ${response.statusCode}`));
      response.resume().on('end', resolve);
    }).on('error', reject);
  });
}

async function medianMs(pid, urlOf, headers) {
  const cpuBefore = cpuMsOf(pid);
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const startedAt = performance.now();
    await view(urlOf(round), headers);
    times.push(performance.now() - startedAt);
  }
  return [`${median(times).toFixed(1)} ms`, `${((cpuMsOf(pid) - cpuBefore) / ROUNDS).toFixed(1)} ms of CPU`];
}

async function load(url, pid) {
  const [cpuBefore, until] = [cpuMsOf(pid), performance.now() + LOAD_SECONDS * 1000];
  let views = 0;
  const reader = async () => {
    for (; performance.now() < until; views++) await view(url);
  };
  await Promise.all(Array.from({ length: READERS }, reader));
  return { views, cpuMs: cpuMsOf(pid) - cpuBefore, memoryMb: usageOf(pid).nowMb };
}

const cleanups = [];
const install = createInstallation({}, (cleanup) => cleanups.unshift(cleanup));
try {
  await populate(join(install.dir, 'mcp-lookout.db'));
  const key = await install.createKey();
  const { url, child } = await install.serve(['--rate-limit', '0']);
  await medianMs(child.pid, (copy) => `${url}/status/steady-${copy}`);
  await sleep(SHARED_FOR_MS);

  for (const [slug, { length }] of Object.entries(PAGES)) {
    for (const [what, path] of Object.entries({ view: '', feed: '/feed.atom', badge: `/${PAGES[slug][9]}.svg` })) {
      const figure = await medianMs(child.pid, (copy) => `${url}/status/${slug}-${copy}${path}`);
      report(`Uncached ${what}, ${slug} (${length} monitors)`, ...figure);
    }
  }
  const list = await medianMs(child.pid, () => `${url}/v1/monitors?limit=200`, { authorization: `Bearer ${key}` });
  report('/v1/monitors, 200 at once', ...list);

  const runs = [];
  for (let run = 0; run < 3; run++) runs.push(await load(`${url}/status/flaky-0`, child.pid));
  const { views, cpuMs } = runs.at(-1);
  report(`Views a second, ${READERS} readers`, (views / LOAD_SECONDS).toFixed(0));
  report('Views a second of one core', ((1000 * views) / cpuMs).toFixed(0));
  report(`MB after each ${LOAD_SECONDS} s`, runs.map(({ memoryMb }) => memoryMb.toFixed(0)).join(', '));
} finally {
  agent.destroy();
  for (const cleanup of cleanups) await cleanup();
}
