// Every GET route of the app and every MCP tool that sends no probe, over a real socket, with 25,000 monitors and 30 days
// of history in SQLite. `MONITORS=700` sets another size, `DB=FILE` keeps the database for the next run, and `ONLY=text`
// times only the requests that hold that text.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { Client } from 'undici';
import { MCP_TOOLS } from '../src/api/mcp/tools.ts';
import { createSite } from '../src/hosts/site.ts';
import { createKey, defaultTenant } from '../src/service/accounts.ts';
import { createWatch } from '../src/service/directory/watches.ts';
import { getMonitor } from '../src/service/monitors/views.ts';
import { startSession } from '../src/service/sessions.ts';
import { createStatusPage } from '../src/service/status-pages/manage.ts';
import { forgetShared } from '../src/service/status-pages/shared.ts';
import { median } from './support/figures.ts';
import { toolCall } from './support/mcp-request.ts';
import { MONITORS, openMonth } from './support/month.ts';

const ROUNDS = 11;
/** The last is the most that a status page can show. */
const STATUS_PAGE_SIZES = [100, 10_000];
/** These check a server, so their time is the server's. */
const PROBING_ROUTES = ['/probe', '/v1/monitors/:id/sign-in', '/monitors/:id/sign-in'];

const dir = mkdtempSync(join(tmpdir(), 'lookout-pages-'));
const service = await openMonth(process.env.DB ?? join(dir, 'lookout.db'));
const { db } = service;
const tenant = await defaultTenant(service);
const { key, id: keyId } = await createKey(service, tenant);

const idsOf = async (table, limit = 1) =>
  (await db.all(db.query.selectFrom(table).select('id').orderBy('rowid').limit(limit))).map(({ id }) => id);
const [healthy, down, drifted] = await Promise.all(
  (await idsOf('monitors', 3)).map((id) => getMonitor(service, tenant, id)),
);
const [endpoint] = await idsOf('directory');
if ((await idsOf('watches')).length === 0) {
  await createWatch(service, tenant, { endpoint_id: endpoint });
  for (const size of STATUS_PAGE_SIZES)
    await createStatusPage(service, tenant, { slug: `of-${size}`, monitors: await idsOf('monitors', size) });
}

const slugs = STATUS_PAGE_SIZES.map((size) => `of-${size}`);
/** The values that are tried for the parameters in a route's path. */
const PARAMETERS = {
  'monitors/:id/incidents/:incident': [down, drifted].map(
    (it) => `monitors/${it.id}/incidents/${it.openIncidents[0].id}`,
  ),
  'monitors/:id': [down, drifted].map(({ id }) => `monitors/${id}`),
  'channels/:id': [`channels/${await idsOf('channels')}`],
  'status-pages/:id': (await idsOf('status_pages', 2)).map((id) => `status-pages/${id}`),
  'directory/:id': [`directory/${endpoint}`],
  'watches/:id': [`watches/${await idsOf('watches')}`],
  'keys/:id': [`keys/${keyId}`],
  'api/:id': ['api/createMonitor'],
  ':slug/:file{.+\\.svg}': slugs.map((slug) => `${slug}/healthy.svg`),
  ':slug': slugs,
  ':tenant': ['default'],
  ':type': ['slack'],
};

const MONITOR_FILTERS = [
  'state=up',
  'state=paused',
  'q=server',
  'q=server-24999',
  'label=team:team-7',
  'label=env:production',
  'label=env:staging,team:team-7',
  'label=env&q=server-1&state=down',
];
const INCIDENT_FILTERS = [
  'open=true',
  'open=false',
  'kind=slow',
  'kind=drift&open=false',
  'label=team:team-7',
  'label=env:production',
  'label=env:staging,team:team-7',
  'label=team:team-9&open=true',
  `monitor=${down.id}`,
];
const SEARCHES = ['q=server', 'q=nothing', 'q=server+documents+tool_29', 'status=down'];
const url = `url=${healthy.config.url}`;
/** The query strings that are tried, where that is not only the empty one. */
const QUERIES = {
  '/v1/status': [url, 'url=https://unknown.example/mcp'],
  '/v1/tools': [url],
  '/v1/drift': [url],
  '/v1/monitors': ['', 'limit=200', 'limit=200&order=trouble', ...MONITOR_FILTERS],
  '/monitors': ['', ...MONITOR_FILTERS],
  '/monitors/:id': ['', 'days=7'],
  '/v1/incidents': ['', 'limit=200', ...INCIDENT_FILTERS],
  '/incidents': ['', ...INCIDENT_FILTERS],
  '/v1/directory': ['', ...SEARCHES],
  '/v1/directory/totals': ['', ...SEARCHES],
  '/directory': ['', ...SEARCHES],
  '/status/:slug': ['', 'cursor=9900'],
};
const TOOL_INPUTS = {
  get_uptime: [{ url: healthy.config.url }],
  get_known_tools: [{ url: healthy.config.url }],
  list_monitors: [{}, { label: 'env:production' }, { q: 'server-24999' }],
  get_incidents: [{}, { open: true }, { monitor: 'down' }, { monitor: down.id }, { monitor: down.config.url }],
};

function pathsOf(route) {
  const [pattern, values] = Object.entries(PARAMETERS).find(([text]) => route.includes(text)) ?? ['', ['']];
  const paths = values.map((value) => route.replace(pattern, value));
  if (paths[0].includes(':')) throw new Error(`PARAMETERS has no values for ${route}.`);
  return paths.flatMap((path) => (QUERIES[route] ?? ['']).map((query) => (query ? `${path}?${query}` : path)));
}

const site = createSite(service, { rateLimit: 0, adminSecret: key });
const routes = site.routes.filter(({ method, path }) => method === 'GET' && !PROBING_ROUTES.includes(path));
const requests = [
  ...routes.flatMap(({ path }) => pathsOf(path)).map((path) => [path, { method: 'GET', path }]),
  ...MCP_TOOLS.filter(({ config }) => config.annotations.readOnlyHint).flatMap(({ name }) =>
    TOOL_INPUTS[name].map((input) => [`${name} ${JSON.stringify(input)}`, toolCall(name, input)]),
  ),
];

const server = serve({
  fetch: (request) => site.fetch(request, { peer: '127.0.0.1' }),
  hostname: '127.0.0.1',
  port: 0,
});
await once(server, 'listening');
const client = new Client(`http://127.0.0.1:${server.address().port}`);
const credentials = { cookie: `lookout_session=${await startSession(service, key)}`, authorization: `Bearer ${key}` };

async function time(request) {
  // No view of a status page is served from the one before.
  forgetShared(service);
  const startedAt = performance.now();
  const { statusCode, body } = await client.request({ ...request, headers: { ...request.headers, ...credentials } });
  let bytes = 0;
  for await (const chunk of body) bytes += chunk.length;
  return { ms: performance.now() - startedAt, statusCode, bytes };
}

const row = (...cells) =>
  console.log(
    `${cells
      .slice(0, -1)
      .map((it) => String(it).padStart(9))
      .join('')}  ${cells.at(-1)}`,
  );
row('first ms', 'median', 'fastest', 'KB', 'status', `with ${MONITORS} monitors`);
for (const [name, request] of requests.filter(([text]) => text.includes(process.env.ONLY ?? ''))) {
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) runs.push(await time(request));
  const [{ ms, bytes, statusCode }] = runs;
  const shown = name.replaceAll(down.id, 'DOWN').replaceAll(drifted.id, 'DRIFTED');
  const times = runs.map((run) => run.ms);
  row(
    ...[ms, median(times), Math.min(...times)].map((it) => it.toFixed(1)),
    Math.round(bytes / 1024),
    statusCode,
    shown,
  );
}

await client.close();
server.close();
await db.close();
rmSync(dir, { recursive: true });
