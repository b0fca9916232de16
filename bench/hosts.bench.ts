// The Worker in local workerd and the Actor, each beside the Node host doing the same job.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cliPath, runProgram } from '../test/support/cli.ts';
import { startMcpServer, tool } from '../test/support/mcp-server.ts';
import { projectRoot } from '../test/support/needs.ts';
import { createInstallation } from '../test/support/serve.ts';
import { buildWorker, startWorker } from '../test/support/worker.ts';
import { median } from './support/figures.ts';

const endings = [];
const atEnd = (ending) => endings.unshift(ending);
const toolsOf = (length) =>
  Array.from({ length }, (_, at) =>
    tool(`tool_${at}`, { query: { type: 'string', description: 'word '.repeat(180) } }),
  );

/** The median milliseconds of two jobs. They alternate, so that a busy machine slows both alike. */
async function race(title, rounds, ours, peer) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [at, job] of [ours, peer].entries()) {
      const start = performance.now();
      await job();
      times[at].push(performance.now() - start);
    }
  }
  const [mine, theirs] = times.map(median);
  console.log(`${title}: ${mine.toFixed(0)} ms, Node ${theirs.toFixed(0)} ms (${(mine / theirs).toFixed(1)}x)`);
}

async function benchWorker(server) {
  const vars = { LOOKOUT_ADMIN_SECRET: 'admin', LOOKOUT_RATE_LIMIT: '0' };
  const build = await buildWorker();
  atEnd(build.remove);
  const worker = await startWorker(build, { d1Persist: await build.migrate(), vars });
  atEnd(worker.stop);
  const node = await createInstallation(vars, atEnd).serveForOperator();
  const body = { name: 'default', plan: 'unlimited' };
  const { key } = (await worker.request('POST', '/admin/tenants', { key: 'admin', body })).body;
  async function checkOnWorker() {
    const reply = await worker.request('POST', '/v1/check', { key, body: { url: worker.expose(server.url) } });
    if (reply.body.status !== 'up') throw new Error(JSON.stringify(reply.body));
  }
  console.log(`Worker: ${/gzip: .*/.exec(build.output)}`);
  for (const count of [30, 3000]) {
    server.settings.tools = toolsOf(count);
    const checkOnNode = () => node.call('POST', '/v1/check', { url: server.url });
    await race(`Worker, POST /v1/check of ${count} tools`, 21, checkOnWorker, checkOnNode);
  }
}

async function benchActor(server) {
  const cwd = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
  atEnd(() => rmSync(cwd, { recursive: true, force: true }));
  const store = join(cwd, 'storage/key_value_stores/default');
  mkdirSync(store, { recursive: true });
  const env = { LOOKOUT_ALLOW_PRIVATE: '127.0.0.1', APIFY_DISABLE_OUTDATED_WARNING: '1' };
  async function run(...args) {
    const { code, all } = await runProgram(process.execPath, args, { cwd, env });
    if (code !== 0) throw new Error(all);
  }
  server.settings.tools = toolsOf(30);
  for (const length of [100, 1000]) {
    const urls = Array.from({ length }, (_, at) => `${server.url}/${at}`);
    writeFileSync(join(store, 'INPUT.json'), JSON.stringify({ urls }));
    const actor = () => run(join(projectRoot, '.actor/dist/main.js'));
    await race(`Actor, ${length} URLs`, 3, actor, () => run(cliPath, 'check', '--json', ...urls));
  }
}

try {
  const server = await startMcpServer();
  atEnd(server.close);
  await benchWorker(server);
  await benchActor(server);
} finally {
  for (const end of endings) await end();
}
