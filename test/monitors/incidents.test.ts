import { describe, expect, onTestFinished, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { runHousekeeping } from '../../src/service/housekeeping.ts';
import { createCanary } from '../../src/service/monitors/watchdog.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { isStateless, SAMPLE_TOOLS, startServer, tool } from '../support/mcp-server.ts';
import { createClock } from '../support/service.ts';
import { createAuthority } from '../support/tls.ts';
import { failing, headlines, startMonitor } from './harness.ts';

const DAY = 86_400_000;
const [search, fetch] = SAMPLE_TOOLS;
const reworded = (text) => [{ ...search, description: text }, fetch];

onEveryDatabase('a monitor', ({ open }) => {
  test('alerts once on an outage, keeps its evidence, and counts its downtime from the first failed check', async () => {
    const { target, check, read, events, created, clock } = await startMonitor({ db: await open() });
    expect(created).toMatchObject({ state: 'pending', lastCheck: null, uptimePercent: null });
    const start = clock.now();
    await check(3);
    expect(await read()).toMatchObject({ state: 'up', uptimePercent: 100, lastCheck: { status: 'up', toolCount: 2 } });

    target.settings.intercept = failing;
    await check();
    const failedAt = clock.now();
    await check();
    expect(await read()).toMatchObject({ state: 'up', openIncidents: [] });
    await check(4);
    expect(await read()).toMatchObject({
      state: 'down',
      openIncidents: [{ kind: 'outage', code: 'http_server_error' }],
    });

    target.settings.intercept = null;
    await check();
    const recoveredAt = clock.now();
    await check(4);
    expect(headlines(await events())).toEqual(['incident.opened outage', 'incident.resolved outage']);
    const status = await read('/status');
    expect(status.uptimePercent).toBeCloseTo(100 - (100 * (recoveredAt - failedAt)) / (clock.now() - start), 2);
    expect(status).toMatchObject({
      checks: 14,
      incidents: [{ startedAt: new Date(failedAt).toISOString(), endedAt: new Date(recoveredAt).toISOString() }],
    });
    const [incident] = (await read('/incidents')).items;
    expect(incident.attempts.map((it) => `${it.location} ${it.status}`).join()).toBe(
      'local down,local down,local down,local up,local up',
    );
    expect((await read('/latency')).items).toMatchObject([{ checks: 8 }]);
  });

  test('reports drift, pages for an outage meanwhile, and accepts tool by tool', async () => {
    const { target, check, read, call, path, events, service, clock } = await startMonitor({ db: await open() });
    await check();
    target.settings.tools = [search, tool('extra')];
    await check(3);
    const drifted = await read();
    expect(drifted).toMatchObject({
      state: 'degraded',
      drift: { severity: 'breaking', added: ['extra'], removed: ['fetch'] },
    });
    expect((await events())[0].data).toMatchObject({ drift: { removed: ['fetch'] }, toolsHash: drifted.toolsHash });

    target.settings.intercept = failing;
    await check(3);
    expect((await read()).state).toBe('down');
    target.settings.intercept = null;
    await check(4);
    clock.advance(3_600_000);
    await runHousekeeping(service);

    const accept = (body) => call('POST', `${path}/accept`, { tools_hash: drifted.toolsHash, ...body });
    expect((await accept({ tools_hash: drifted.baselineHash })).status).toBe(409);
    expect((await accept({ tools: ['nothing'] })).status).toBe(400);
    expect((await accept({ tools: ['extra'] })).body).toMatchObject({
      state: 'degraded',
      drift: { added: [], removed: ['fetch'] },
    });
    await check(4);
    expect((await accept()).body).toMatchObject({ state: 'up', drift: null, baselineHash: drifted.toolsHash });
    await check(3);
    expect(headlines(await events())).toEqual([
      'incident.opened drift',
      'incident.opened outage',
      'incident.resolved outage',
      'incident.resolved drift',
    ]);
    expect((await read('/drift')).items).toMatchObject([{ drift: { removed: ['fetch'] } }]);
    const first = await read('/incidents?limit=1');
    const [older] = (await read(`/incidents?cursor=${first.nextCursor}`)).items;
    expect(await read(`/incidents/${older.id}`)).toMatchObject({
      resolution: 'accepted',
      drift: { removed: ['fetch'] },
    });
  });

  test('resolves its incidents when it is deleted, and leaves nothing behind', async () => {
    const { target, check, call, path, events, db, service, clock } = await startMonitor({
      db: await open(),
      input: { interval: '1h' },
    });
    await check(2);
    target.settings.tools = [search];
    await check(3);
    expect((await call('DELETE', path)).status).toBe(204);
    expect((await events()).at(-1).data.incident).toMatchObject({ resolution: 'deleted' });
    clock.advance(DAY);
    await runHousekeeping(service);
    for (const table of [
      'monitors',
      'incidents',
      'incident_rounds',
      'latencies',
      'spans',
      'snapshots',
      'pins',
      'documents',
    ]) {
      expect([table, await db.all(db.query.selectFrom(table).selectAll())]).toEqual([table, []]);
    }
  });
});

describe('drift', () => {
  test('from replicas that alternate is one incident', async () => {
    const { target, check, events, read } = await startMonitor();
    for (let i = 0; i < 21; i++) {
      target.settings.tools = i % 2 ? [search] : SAMPLE_TOOLS;
      await check();
    }
    expect(headlines(await events())).toEqual(['incident.opened drift']);
    expect((await read()).drift.removed).toEqual(['fetch']);
  });

  test('outside the scope is recorded, raises nothing, and does not spoil an accept', async () => {
    const { target, check, events, read, call, path } = await startMonitor({ input: { drift_scope: 'names' } });
    await check();
    target.settings.tools = reworded('One');
    await check(4);
    expect(await read()).toMatchObject({ state: 'up', drift: null });
    expect((await read('/drift')).items).toMatchObject([{ drift: { severity: 'cosmetic' } }]);

    const hashes = [];
    for (const text of ['Two', 'Three', 'Four', 'Five', 'Six', 'Seven']) {
      target.settings.tools = [...reworded(text), tool('extra')];
      await check();
      hashes.push((await read()).toolsHash);
    }
    expect((await call('POST', `${path}/accept`, { tools_hash: hashes[2] })).body.state).toBe('up');
    expect(headlines(await events())).toEqual(['incident.opened drift', 'incident.resolved drift']);
  });

  test('ends when the scope no longer covers it, and is found again when it does', async () => {
    const { target, check, read, call, path } = await startMonitor();
    await check();
    target.settings.tools = [search];
    await check(3);
    for (const patch of [{ drift_tools: ['s*'] }, { drift_mode: 'off' }]) {
      expect((await call('PATCH', path, patch)).body).toMatchObject({ state: 'up', drift: null });
      await check(3);
      expect((await read()).state).toBe('up');
      await call('PATCH', path, { drift_tools: null, drift_mode: null });
      await check(3);
      expect((await read()).state).toBe('degraded');
    }
  });

  test('is not read from an empty list, which is an outage', async () => {
    const { target, check, read } = await startMonitor();
    await check();
    target.settings.tools = [];
    await check(3);
    expect(await read()).toMatchObject({ drift: null, openIncidents: [{ kind: 'outage' }] });
  });

  test.each([1, 2])('takes no more checks on a server of both eras, after %i good ones', async (good) => {
    const { target, check, read } = await startMonitor({ server: { era: 'both' } });
    await check(good);
    target.settings.tools = [search];
    await check();
    expect(await read()).toMatchObject({ state: 'up', drift: { removed: ['fetch'] } });
    await check(2);
    expect((await read()).state).toBe('degraded');
    target.settings.tools = SAMPLE_TOOLS;
    await check(2);
    expect((await read()).state).toBe('up');
  });

  test('that never settles does not hide an outage of the older era', async () => {
    let serial = 0;
    const { target, check, read } = await startMonitor({ server: { era: 'both' } });
    await check();
    target.settings.edit = (result) => (result.tools ? { ...result, tools: [tool(`t${serial++}`)] } : result);
    target.settings.intercept = (call) => call.rpc?.method === 'initialize' && serial > 3 && failing(call);
    await check(12);
    expect((await read()).openIncidents.map(({ kind }) => kind)).toEqual(['outage', 'drift']);
  });

  test('is not read from the older era', async () => {
    const edit = (result, call) => (result.tools && !isStateless(call) ? { ...result, tools: [search] } : result);
    const { check, read, target } = await startMonitor({ server: { era: 'both', edit } });
    await check(8);
    expect(target.calls().filter((method) => method === 'initialize').length).toBeGreaterThan(3);
    expect(await read()).toMatchObject({ state: 'up', drift: null });
    expect((await read('/drift')).items).toEqual([]);
  });
});

describe('an outage', () => {
  test('is not one failed check, which is no downtime either', async () => {
    const { target, check, read, events } = await startMonitor();
    await check();
    target.settings.intercept = failing;
    await check();
    target.settings.intercept = null;
    await check(3);
    expect(await events()).toEqual([]);
    expect((await read()).uptimePercent).toBe(100);
  });

  test.each([0, 1, 2])('of the handshake era alone is found, after %i good checks', async (good) => {
    const { target, check, events } = await startMonitor({ server: { era: 'both' } });
    await check(good);
    target.settings.intercept = (call) =>
      !isStateless(call) && call.method === 'POST' && (call.rpc.method === 'tools/list' ? failing(call) : false);
    await check(12);
    expect(headlines(await events())).toEqual(['incident.opened outage']);
  });

  test.each([
    [{ expected_tools: 'search, gone' }, {}, 'mcp_missing_tools'],
    [{}, { capabilities: {} }, 'mcp_missing_tools'],
    [
      { protocol_version: '2025-11-25', strict_protocol_version: true },
      { era: 'handshake', revisions: ['2025-03-26'] },
      'mcp_version_mismatch',
    ],
    [{}, { token: 't' }, 'auth_required'],
    [{}, { intercept: (call) => call.send(307, '', { location: '/path-secret/new' }) }, 'redirect'],
    [{ expect_auth: true }, { token: 't' }, null],
    [{ require_tools: false }, { capabilities: {} }, null],
  ])('with %j and %j is %s', async (input, server, code) => {
    const { check, read, events } = await startMonitor({ input, server });
    await check(3);
    expect(await read()).toMatchObject({ state: code ? 'down' : 'up', openIncidents: code ? [{ code }] : [] });
    expect(JSON.stringify(await events())).not.toContain('-secret');
  });

  test('is lost coverage while the canary fails too', async () => {
    const { target, check, read, service } = await startMonitor();
    const canary = await startServer(failing);
    onTestFinished(() => canary.close());
    service.canary = createCanary(service, new URL(canary.url));
    await check(2);
    expect(canary.requests).toEqual([]);
    target.settings.intercept = failing;
    await check(5);
    expect(await read()).toMatchObject({ state: 'up', uptimePercent: 100 });

    service.canary = createCanary(service, new URL(`${target.origin}/.well-known/mistyped`));
    target.settings.intercept = (call) => call.method === 'POST' && failing(call);
    await check(3);
    expect((await read()).state).toBe('down');
  });

  test("is not the service's own downtime", async () => {
    const { check, read, clock } = await startMonitor();
    await check(2);
    clock.advance(DAY);
    await check(2);
    expect(await read('/status?days=1')).toMatchObject({ uptimePercent: 100, coveragePercent: expect.closeTo(0.2, 0) });
  });
});

test('a credential that stops working makes a monitor `blind`, with no downtime', async () => {
  const input = { headers: { Authorization: 'Bearer old' } };
  const { target, check, read, call, path } = await startMonitor({ input, server: { token: 'old' } });
  await check();
  target.settings.token = 'new';
  await check(4);
  expect(await read()).toMatchObject({
    state: 'degraded',
    uptimePercent: 100,
    lastCheck: { status: 'auth_required', error: { code: 'credential_expired' } },
    openIncidents: [{ kind: 'blind', code: 'credential_expired' }],
  });
  await call('PATCH', path, { headers: { Authorization: 'Bearer new' } });
  await check(2);
  expect((await read()).state).toBe('up');
});

test('a monitor that is throttled waits as long as it is asked to', async () => {
  const server = { intercept: (call) => call.send(429, 'Slow down', { 'retry-after': '600' }) };
  const { check, read, clock } = await startMonitor({ server });
  const start = clock.now();
  await check(3);
  expect(clock.now() - start).toBeGreaterThanOrEqual(1_200_000);
  expect(await read()).toMatchObject({ state: 'degraded', uptimePercent: null, openIncidents: [{ kind: 'blind' }] });
});

test('a certificate near its end is announced once', async () => {
  const authority = await createAuthority();
  const tls = await authority.issue({ days: 10 });
  const { check, events } = await startMonitor({
    // Read after the issue, since a moment more than ten days would count as eleven.
    clock: createClock(Date.now()),
    network: createNodeNetwork({ ca: authority.cert }),
    server: { tls },
  });
  await check(3);
  expect(await events()).toMatchObject([{ type: 'certificate.expiring', data: { certificate: { daysLeft: 10 } } }]);
});

test('turning drift off ends an incident about authorization too', async () => {
  const { check, call, path, target } = await startMonitor();
  await call('PATCH', path, { url: target.url, expect_auth: true });
  await check();
  target.settings.token = 't';
  await check(3);
  expect((await call('GET', path)).body.openIncidents).toMatchObject([{ kind: 'drift' }]);
  expect((await call('PATCH', path, { drift_mode: 'off' })).body).toMatchObject({ state: 'up', openIncidents: [] });
});

test('a change of authorization is drift that can be accepted, and a dead authorization server is an outage', async () => {
  let metadata = { code_challenge_methods_supported: ['S256'] };
  const intercept = ({ path, origin, send }) => {
    if (path.includes('oauth-protected-resource')) {
      return send(200, { resource: `${origin}/path-secret/mcp`, authorization_servers: [origin] });
    }
    const endpoints = { issuer: origin, authorization_endpoint: `${origin}/a`, token_endpoint: `${origin}/t` };
    return metadata && path.includes('oauth-authorization-server') && send(200, { ...endpoints, ...metadata });
  };
  const { check, read, call, path, events } = await startMonitor({
    input: { expect_auth: true },
    server: { token: 't', intercept },
  });
  await check(2);
  expect(await read()).toMatchObject({ state: 'up', lastCheck: { auth: { method: 'oauth', pkce: true } } });
  metadata = {};
  await check(3);
  expect((await read()).openIncidents).toMatchObject([
    { kind: 'drift', message: expect.stringContaining('without PKCE') },
  ]);
  expect((await call('POST', `${path}/accept`)).body.state).toBe('up');
  await check(3);
  metadata = null;
  await check(4);
  expect(headlines(await events())).toEqual([
    'incident.opened drift',
    'incident.resolved drift',
    'incident.opened outage',
  ]);
});
