import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Miniflare } from 'miniflare';
import { unstable_getMiniflareWorkerOptions as optionsFromConfig } from 'wrangler';
import { HOUSEKEEPING_GAP_MS } from '../../src/service/housekeeping.ts';
import { projectRoot } from './needs.ts';
import { requester } from './serve.ts';

export const PUBLIC_URL = 'http://localhost:8787';

export const workerOptions = (config) => optionsFromConfig(join(projectRoot, config)).workerOptions;

/** The URL under which the Worker knows a loopback server. */
export function publicNameOf(local) {
  const { port, pathname } = new URL(local);
  return `https://port-${port}.example.com${pathname}`;
}

/** Runs wrangler with no account, telemetry or update check. */
async function wrangler(dir, ...args) {
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    CI: 'true',
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_HIDE_BANNER: 'true',
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  };
  const program = join(projectRoot, 'node_modules/wrangler/bin/wrangler.js');
  return (await promisify(execFile)(process.execPath, [program, ...args], { cwd: projectRoot, env })).stdout;
}

/** Builds the Worker as a deploy would. `migrate()` applies the committed migrations to a new local D1 database. */
export async function buildWorker() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-worker-'));
  const output = await wrangler(dir, 'deploy', '--dry-run', '--outdir', dir);
  async function migrate() {
    const state = mkdtempSync(join(dir, 'state-'));
    await wrangler(dir, 'd1', 'migrations', 'apply', 'DB', '--local', '--persist-to', state);
    return join(state, 'v3/d1');
  }
  const assets = readdirSync(dir).filter((file) => /\.(css|browser\.js)$/.test(file));
  const modules = [
    { type: 'ESModule', path: join(dir, 'main.js') },
    ...assets.map((file) => ({ type: 'Text', path: join(dir, file) })),
  ];
  return { dir, modules, output, migrate, remove: () => rmSync(dir, { recursive: true, force: true }) };
}

/**
 * The built Worker in workerd, with the bindings of its config. Its only way out leads to the loopback servers that
 * `expose(url)` has given a public name; any other name gets Cloudflare's reply for one that does not resolve.
 */
export async function startWorker(build, { config = 'wrangler.jsonc', d1Persist = undefined, vars = {} } = {}) {
  const exposed = new Map();
  const outbound = [];
  const logs = [];

  function relay(request, response) {
    const { method, url: path } = request;
    // Miniflare's own headers would misdirect a request to another Worker.
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith('mf-')));
    outbound.push(headers.host);
    const local = exposed.get(headers.host);
    if (!local) return response.writeHead(530).end('error code: 1016');
    const onward = httpRequest(local, { method, path, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on('error', () => response.destroy()).pipe(response);
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward.on('error', () => response.destroy()));
  }

  const miniflare = new Miniflare({
    ...workerOptions(config),
    modules: build.modules,
    modulesRoot: build.dir,
    bindings: { LOOKOUT_SECRET: 'a secret for tests', LOOKOUT_PUBLIC_URL: PUBLIC_URL, ...vars },
    d1Persist,
    cf: false,
    unsafeTriggerHandlers: true,
    outboundService: { node: relay },
    handleStructuredLogs: ({ message }) => void logs.push(message),
  });
  const url = (await miniflare.ready).origin;
  return {
    url,
    request: requester(url),
    outbound,
    output: () => logs.join('\n'),
    database: () => miniflare.getD1Database('DB'),
    expose(local) {
      exposed.set(new URL(publicNameOf(local)).host, new URL(local).origin);
      return publicNameOf(local);
    },
    /** The time of a run decides whether it does the housekeeping and reads the registry too. */
    async cron({ withChores = false } = {}) {
      const time = HOUSEKEEPING_GAP_MS * (withChores ? 1 : 1.5);
      const outcome = await (await fetch(`${url}/cdn-cgi/handler/scheduled?time=${time}`)).text();
      if (outcome !== 'ok') throw new Error(`The cron run ended in ${outcome}: ${logs.join('\n')}`);
    },
    stop: () => miniflare.dispose(),
  };
}
