// Runs the API reference's commands as a reader would. With UPDATE_EXAMPLES=1 it records the replies that the reference
// shows: do that, and format the file, after adding a route or a key to a reply.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '@hono/node-server';
import { expect, onTestFinished, test } from 'vitest';
import { exampleOf } from '../../src/api/examples/example.ts';
import REPLIES from '../../src/api/examples/replies.json' with { type: 'json' };
import { EXAMPLE_REQUESTS } from '../../src/api/examples/requests.ts';
import { ROUTES } from '../../src/api/routes.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { mock, startCrawl } from '../crawl/harness.ts';
import { authorize, startGuardedServer, startProvider } from '../oauth/provider.ts';
import { tool } from '../support/mcp-server.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';
import { startReceiver } from '../support/receivers.ts';
import { runDue } from '../support/run-due.ts';
import { ADMIN_SECRET } from '../support/service.ts';

const PUBLIC_URL = 'https://lookout.example.com';
const isUpdating = process.env.UPDATE_EXAMPLES === '1';
const routeOf = (id) => ROUTES.find((route) => route.id === id);

async function setUp(context) {
  need(context, findProgram('curl'), 'curl');
  const site = await startCrawl({ publicUrl: PUBLIC_URL });
  const fetch = (request) => site.app.fetch(request, { peer: '127.0.0.1' });
  const server = serve({ fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = { LOOKOUT_KEY: (await site.signUp({ name: 'default' })).key, LOOKOUT_ADMIN_SECRET: ADMIN_SECRET };
  const replies = {};

  /** Runs the examples in turn, and gives the last reply. */
  async function run(...ids) {
    for (const id of ids) {
      const { response, status = 200 } = routeOf(id);
      const { command, variables } = exampleOf(routeOf(id), `http://127.0.0.1:${server.address().port}`);
      // The shell has only the variables that the reference lists, and `set -u` stops at any other.
      const listed = Object.fromEntries(variables.map(([name]) => [name, env[name]]));
      const script = `set -u; curl() { command curl -q -sS -w '%{http_code}' "$@"; }\n${command}`;
      const { stdout } = await promisify(execFile)('sh', ['-c', script], {
        env: { PATH: process.env.PATH, ...listed },
      });
      const text = stdout.slice(0, -3);
      expect(Number(stdout.slice(-3)), `${id}: ${text}`).toBe(response ? status : 204);
      replies[id] = typeof response === 'object' ? JSON.parse(text) : text || null;
    }
    return replies[ids.at(-1)];
  }

  async function check(times) {
    for (let index = 0; index < times; index++) {
      site.clock.advance(60_000);
      await runDue(site.service);
      await deliverDue(site.service);
    }
  }
  return { ...site, env, replies, run, check };
}

async function monitorsAndChannels({ env, run, check }, server) {
  const receiver = await startReceiver('webhook', { secret: null });
  Object.assign(env, { MCP_URL: server.url, WEBHOOK_URL: receiver.address.url });
  expect(await run('connectEndpoint', 'checkEndpoint')).toMatchObject({ status: 'up' });
  env.CHANNEL_ID = (await run('createChannel')).id;
  expect(await run('updateChannel', 'testChannel')).toMatchObject({ delivered: true });
  env.MONITOR_ID = (await run('createMonitor')).id;
  await run('checkMonitor', 'updateMonitor', 'getMonitor', 'listMonitors', 'getChannel', 'listChannels');
  await run('silenceMonitor', 'endSilence', 'getMetrics', 'probeTarget', 'getMonitorTools', 'getKnownTools');

  server.settings.intercept = (call) => call.send(503, 'Unavailable');
  await check(1);
  server.settings.intercept = undefined;
  server.settings.tools = [tool('search')];
  receiver.reply = () => ({ status: 410 });
  await check(4);
  env.INCIDENT_ID = (await run('listAllIncidents')).items[0].id;
  await run('listFailedChecks', 'listIncidents', 'getIncident', 'getMonitorStatus', 'getMonitorLatency');
  await run('getEndpointStatus', 'listEndpointChanges');
  env.SNAPSHOT_HASH = (await run('listMonitorChanges')).items[0].snapshotHash;
  env.DELIVERY_ID = (await run('listDeliveries')).items[0].id;
  await run('resendDelivery');
  expect(await run('acceptDrift')).toMatchObject({ openIncidents: [] });

  env.STATUS_PAGE_ID = (await run('createStatusPage')).id;
  await run('updateStatusPage', 'getStatusPage', 'listStatusPages', 'deleteStatusPage');
  await run('deleteMonitor', 'deleteChannel');
}

async function authorization({ env, run, request, clock }) {
  const server = await startGuardedServer(await startProvider({ now: clock.now }), 'v2');
  const body = { name: 'crm', url: server.url };
  env.MONITOR_ID = (await request('POST', '/v1/monitors', { key: env.LOOKOUT_KEY, body })).body.id;
  const { authorizationUrl } = await run('proposeAuthorization', 'startAuthorization');
  env.CALLBACK_URL = (await authorize(authorizationUrl)).href;
  await run('finishAuthorization', 'signOut', 'getClientMetadata');
}

async function directory({ env, run, listed, crawl }) {
  await listed('com.example/search');
  await crawl();
  env.ENDPOINT_ID = (await run('searchDirectory')).items[0].id;
  env.WATCH_ID = (await run('getDirectoryTotals', 'getDirectoryEntry', 'createWatch')).id;
  await run('updateWatch', 'getWatch', 'listWatches', 'deleteWatch');
}

async function administration({ env, run }) {
  env.KEY_ID = (await run('createTenant', 'updateTenant', 'createKey')).id;
  await run('getTenant', 'listTenants', 'revokeKey', 'getStats', 'getHealth');
  await run('addOptout', 'listOptouts', 'removeOptout');
}

/** The replies in the order of the routes, with example hosts, and without anything that looks like a secret. */
function forPublication(replies) {
  const ordered = Object.fromEntries(ROUTES.map(({ id }) => [id, replies[id]]));
  return JSON.stringify(ordered, null, 2)
    .replace(/http:\/\/127\.0\.0\.1:\d+(?=\/mcp)/g, 'https://mcp.example.com')
    .replace(/http:\/\/127\.0\.0\.1:\d+/g, 'https://login.example.com')
    .replace(/http%3A%2F%2F127\.0\.0\.1%3A\d+/g, 'https%3A%2F%2Fmcp.example.com')
    .replace(/127\.0\.0\.1(:\d+)?/g, 'mcp.example.com')
    .replace(/("(?:key|secret)": "[a-z]+_)[^"]+/g, '$1…');
}

test('every route has an example, and every example a route', () => {
  expect(Object.keys(EXAMPLE_REQUESTS).sort()).toEqual(ROUTES.map(({ id }) => id).sort());
});

test('every example works when pasted into a shell, and gets a reply like the one shown', async (context) => {
  const site = await setUp(context);
  await monitorsAndChannels(site, await mock());
  await authorization(site);
  await directory(site);
  await administration(site);

  const { replies } = site;
  expect(Object.keys(replies).sort()).toEqual(ROUTES.map(({ id }) => id).sort());
  if (isUpdating) writeFileSync(join(projectRoot, 'src/api/examples/replies.json'), `${forPublication(replies)}\n`);
  const shown = isUpdating ? replies : REPLIES;
  for (const { id, response } of ROUTES) {
    if (typeof response !== 'object') {
      expect(typeof shown[id], id).toBe(typeof replies[id]);
      continue;
    }
    // Parsing drops the keys that a schema does not declare.
    for (const reply of [replies[id], shown[id]])
      expect.soft(response.safeParse(reply), id).toEqual({ success: true, data: reply });
    expect.soft(Object.keys(shown[id]).sort(), id).toEqual(Object.keys(replies[id]).sort());
  }
}, 120_000);
