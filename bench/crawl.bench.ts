// One `crawl` of a mock registry shaped like the real one, over TLS, and then the directory's searches. Linux only; it
// needs 16,000 open files. `node --import ./scripts/register.js bench/crawl.bench.ts 0.1 50` runs a tenth of it, with 50 ms for each answer.

import { spawn } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cliPath } from '../test/support/cli.ts';
import { projectRoot } from '../test/support/needs.ts';
import { NO_DNS, startRegistry } from '../test/support/registry.ts';
import { createInstallation } from '../test/support/serve.ts';
import { createAuthority } from '../test/support/tls.ts';
import { median } from './support/figures.ts';
import { planEndpoints, startPopulation } from './support/population.ts';

const scale = Number(process.argv[2] ?? 1);
const latencyMs = Number(process.argv[3] ?? 100);
const SAMPLE = join(projectRoot, '../shared/corpus/registry-sample.json');
const ROUNDS = 21;

const report = (what, figure, target = '') => console.log(`${what.padEnd(52)}${figure.padStart(12)}   ${target}`);

/** Uses the text of real registry rows if the sample is available. None of their URLs is used. */
function readModels() {
  if (!existsSync(SAMPLE))
    return [{ name: 'io.github.someone/weather', description: 'Forecasts and alerts. '.repeat(4) }];
  const { servers } = JSON.parse(readFileSync(SAMPLE, 'utf8'));
  return servers.map(({ server: { name, title, description } }) => ({ name, title, description }));
}

/** The real registry has 38,000 servers, of which 23,000 are remote. */
function fill(registry, endpoints, population) {
  const models = readModels();
  for (let index = 0; index < endpoints.length * 1.65; index++) {
    const { name, ...words } = models[index % models.length];
    registry.publish(`${name}-${index}`, index < endpoints.length ? population.urlOf(index) : [], words);
  }
}

async function crawl(dir, registry) {
  const args = ['--contact', 'bench@example.com', '--registry', registry.origin, '--allow-private', '127.0.0.0/8'];
  const env = { ...NO_DNS, NODE_EXTRA_CA_CERTS: join(dir, 'ca.pem') };
  const startedAt = performance.now();
  const child = spawn(process.execPath, [cliPath, 'crawl', '--json', ...args], {
    cwd: dir,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const usage = { peakMb: 0, cpuMs: 0 };
  const sampling = setInterval(() => {
    if (child.exitCode !== null) return;
    const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
    const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1];
    if (peakKb) Object.assign(usage, { peakMb: peakKb / 1024, cpuMs: (Number(stat[11]) + Number(stat[12])) * 10 });
  }, 100);
  const summary = JSON.parse(await text(child.stdout).finally(() => clearInterval(sampling)));
  return { ...usage, summary, tookMs: performance.now() - startedAt };
}

async function timeSearches({ request }) {
  const { id } = (await request('GET', '/v1/directory?status=up')).body.items[0];
  const searches = [
    '',
    'q=weather',
    'q=github',
    'q=nothing-has-this',
    'q=mcp+server+search_thing',
    'status=down',
    'q=e&auth=oauth',
  ];
  const paths = [
    ...searches.map((query) => `/v1/directory?${query}`),
    '/directory',
    '/directory?q=weather',
    `/directory/${id}`,
  ];
  for (const path of paths) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const startedAt = performance.now();
      const { status } = await request('GET', path);
      if (status !== 200) throw new Error(`${path} gave ${status}.`);
      times.push(performance.now() - startedAt);
    }
    report(`GET ${path.replace(id, ':id')}, median`, `${median(times).toFixed(1)} ms`, 'target: under 50');
  }
}

const cleanups = [];
try {
  const install = createInstallation(NO_DNS, (cleanup) => cleanups.unshift(cleanup));
  const authority = await createAuthority();
  writeFileSync(join(install.dir, 'ca.pem'), authority.cert);
  const endpoints = planEndpoints(scale);
  const population = await startPopulation(endpoints, { authority, latencyMs });
  let publishedAgoMs = 3_600_000;
  const registry = await startRegistry({ now: () => Date.now() - publishedAgoMs });
  cleanups.push(population.close, registry.close);
  fill(registry, endpoints, population);
  publishedAgoMs = 0;

  const { summary, tookMs, peakMb, cpuMs } = await crawl(install.dir, registry);
  if (summary.visited !== endpoints.length)
    throw new Error(`Not every endpoint was visited: ${JSON.stringify(summary)}`);
  const leastMs = Math.max(...population.hosts.map(({ busyMs }) => busyMs)) / 2;
  const shares = Object.entries(summary.outcomes).map(
    ([status, count]) => `${Math.round((100 * count) / summary.visited)}% ${status}`,
  );
  console.log(
    `${summary.visited} endpoints on ${summary.directory.hosts} hosts, ${latencyMs} ms an answer: ${shares.join(', ')}`,
  );
  report('Least time that two requests a host allow', `${(leastMs / 1000).toFixed(1)} s`);
  report('Sync and sweep', `${(tookMs / 1000).toFixed(1)} s`);
  report('  as a ratio', (tookMs / leastMs).toFixed(2), 'target: at most 1.2');
  report(
    'Most requests in flight to a host',
    String(Math.max(...population.hosts.map((host) => host.maxInFlight))),
    'limit: 2',
  );
  report('Peak memory', `${Math.round(peakMb)} MB`, 'target: under 400');
  report('CPU for each endpoint', `${(cpuMs / summary.visited).toFixed(1)} ms`);
  report('Database', `${Math.round(statSync(join(install.dir, 'mcp-lookout.db')).size / 2 ** 20)} MB`);
  report('A second crawl, with nothing due', `${((await crawl(install.dir, registry)).tookMs / 1000).toFixed(1)} s`);
  await timeSearches(await install.serve(['--rate-limit', '0']));
} finally {
  for (const cleanup of cleanups) await cleanup();
}
