import { describe, expect, test, vi } from 'vitest';
import { resolveMonitor } from '../../src/service/endpoints/monitored.ts';
import { monitorFacts } from '../../src/service/monitors/facts.ts';
import { listTenantIncidents } from '../../src/service/monitors/incidents.ts';
import { planMonitorSync } from '../../src/service/monitors/sync.ts';
import { monitorOverview } from '../../src/service/monitors/views.ts';
import { compile } from '../../src/store/database.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startService } from '../support/service.ts';
import { failing, headlines, startMonitor } from './harness.ts';

// Nothing runs the checks of monitors with this URL.
const url = 'https://127.0.0.1/mcp';

onEveryDatabase('on call', ({ open }) => {
  test('labels pick monitors and incidents', async () => {
    const input = { name: 'pay', labels: { team: 'payments', tier: '1' } };
    const { call, check, path, service, tenant, target } = await startMonitor({ db: await open(), input });
    for (const [intercept, checks] of [
      [failing, 3],
      [null, 4],
      [failing, 3],
    ]) {
      target.settings.intercept = intercept;
      await check(checks);
    }
    await call('POST', '/v1/monitors', { url, name: 'docs', labels: { team: 'pay', url: 'a:b' }, paused: true });
    await call('POST', '/v1/monitors', { url, name: 'bare', paused: true });
    const list = async (route) => (await call('GET', route)).body;
    const names = async (label) => (await list(`/v1/monitors?label=${label}`)).items.map(({ name }) => name).join();
    const filters = ['team:payments', 'team', 'team:pay,tier:1', 'team:payments,tier:1', 'url:a:b', 'none'];
    expect(await Promise.all(filters.map(names))).toEqual(['pay', 'docs,pay', '', 'pay', 'docs', '']);
    const { counts } = await monitorOverview(service, tenant, { label: 'team', limit: 1 });
    expect(counts).toMatchObject({ down: 1, paused: 1 });
    expect((await monitorFacts(service, tenant)).at(-1).labels).toEqual(input.labels);

    const first = await list('/v1/incidents?limit=1&label=tier:1');
    expect(first.items).toMatchObject([{ monitorName: 'pay', endedAt: null }]);
    expect(await list(`/v1/incidents?cursor=${first.nextCursor}`)).toMatchObject({
      items: [{ resolution: 'recovered' }],
      nextCursor: null,
    });
    expect((await list('/v1/incidents?open=true')).items).toEqual(first.items);
    expect((await list('/v1/incidents?open=false')).items).toMatchObject([{ resolution: 'recovered' }]);
    expect((await list('/v1/incidents?kind=drift')).items).toEqual([]);

    await call('PATCH', path, { labels: { team: 'core' } });
    expect([await names('team:core'), await names('tier')]).toEqual(['pay', '']);
    expect((await list('/v1/incidents?label=tier:1')).items).toEqual([]);
    await call('DELETE', path);
    expect((await list('/v1/incidents')).items).toEqual([]);
  });

  test('a silence holds alerts back, and the overview still says that the server fails', async () => {
    const { call, check, path, read, events, target, service, tenant } = await startMonitor({ db: await open() });
    const failingSilently = async () => (await monitorOverview(service, tenant, { limit: 1 })).failingInMaintenance;
    await check();
    const { body } = await call('POST', `${path}/silence`, { for: '10m' });
    expect(body).toMatchObject({ inMaintenance: true, config: { maintenance: [] } });
    expect(Date.parse(body.silencedUntil) - service.now()).toBe(600_000);
    target.settings.intercept = failing;
    await check(9);
    expect([await events(), await failingSilently()]).toEqual([[], 1]);
    await check(5);
    expect([headlines(await events()), await failingSilently()]).toEqual([['incident.opened outage'], 0]);
    expect(await read()).toMatchObject({ inMaintenance: false, silencedUntil: null });
  });

  test('an unstable server has one incident, its failed checks are downtime, and the last 20 are listed', async () => {
    const { check, read, events, target } = await startMonitor({ db: await open() });
    for (let turn = 0; turn < 11; turn++) {
      target.settings.intercept = (call) => call.send(502, 'Bad gateway');
      await check(2);
      target.settings.intercept = null;
      await check();
    }
    expect(headlines(await events())).toEqual(['incident.opened unstable']);
    const { state, successPercent, uptimePercent } = await read();
    expect([state, successPercent, (await read('/status')).successPercent]).toEqual(['degraded', 33.333, 33.333]);
    expect(uptimePercent).toBeLessThan(90);
    const { items } = await read('/failures');
    expect(items).toHaveLength(20);
    expect(items[0]).toMatchObject({ status: 'down', code: 'http_server_error' });
    expect(items[0].checkedAt > items[1].checkedAt).toBe(true);
  });
});

describe('a silence', () => {
  test('can be ended early, and is noted on an open incident', async () => {
    const { call, check, path, read } = await startMonitor({ server: { intercept: failing } });
    await check(3);
    await call('POST', `${path}/silence`, { for: '1h' });
    for (const _ of [1, 2]) expect((await call('DELETE', `${path}/silence`)).body.inMaintenance).toBe(false);
    const { updates } = await read(`/incidents/${(await read()).openIncidents[0].id}`);
    expect(updates.map(({ type }) => type)).toEqual(['opened', 'silenced', 'silenced']);
  });

  test.each([{}, { for: 'soon' }, { for: 0 }, { for: '31d' }, { for: -5 }])('of %j is refused', async (body) => {
    const { call, path } = await startMonitor();
    expect((await call('POST', `${path}/silence`, body)).body.error.fields).toHaveProperty('for');
  });

  test('of a monitor from the config file outlasts a change to the file', async () => {
    const { service, signUp } = await startService();
    const { tenant, call } = await signUp();
    const sync = async (input) =>
      (await planMonitorSync(service, tenant, [{ name: 'a', ...input }], new Set())).apply();
    await sync({ url });
    const [{ id }] = (await call('GET', '/v1/monitors')).body.items;
    await call('POST', `/v1/monitors/${id}/silence`, { for: '30m' });
    await sync({ url: `${url}/v2`, labels: { team: 'a' } });
    expect((await call('GET', '/v1/monitors?label=team:a')).body.items).toMatchObject([{ id, inMaintenance: true }]);
  });
});

test('monitors of one name are numbered, and a default name follows its host', async () => {
  const { call } = await (await startService()).signUp();
  const made = [];
  for (const name of [undefined, undefined, undefined, 'docs'])
    made.push((await call('POST', '/v1/monitors', { url, name })).body);
  expect(made.map(({ name }) => name)).toEqual(['127.0.0.1', '127.0.0.1 (2)', '127.0.0.1 (3)', 'docs']);
  const patched = async (index, patch) => (await call('PATCH', `/v1/monitors/${made[index].id}`, patch)).body.name;
  expect(await patched(0, { name: 'docs' })).toBe('docs (2)');
  expect(await patched(1, { interval: 120 })).toBe('127.0.0.1 (2)');
  expect(await patched(2, { url: 'https://127.0.0.2/mcp' })).toBe('127.0.0.2');
});

test("the overview's counts, filtered incidents and a monitor's name or URL are found by their own indexes", async () => {
  const { service, db, signUp } = await startService();
  const { tenant } = await signUp();
  const all = vi.spyOn(db, 'all');
  await monitorOverview(service, tenant, { limit: 1 });
  await listTenantIncidents(service, tenant, { monitor: 'mon_a', limit: 1 });
  await listTenantIncidents(service, tenant, { kind: 'slow', limit: 1 });
  await expect(resolveMonitor(service, tenant, 'https://mcp.example.com')).rejects.toThrow('no monitor');
  const plans = all.mock.calls.map(([statement]) => {
    const { sql, parameters } = compile(statement);
    return db.all({ sql: `explain query plan ${sql}`, parameters });
  });
  const details = JSON.stringify(await Promise.all(plans));
  for (const index of ['monitors_failing_silently', 'incidents_open', 'incidents_by_monitor', 'incidents_by_kind'])
    expect(details).toContain(index);
  for (const search of ['(tenant_id=? AND name=?)', '(tenant_id=? AND url_hash=?)']) expect(details).toContain(search);
});

test.each(['stateless', 'handshake'])(
  'a %s server that answers every fifth request with 502 is one incident',
  async (era) => {
    const { check, read, events, target } = await startMonitor({ server: { era } });
    await check(2);
    let requests = 0;
    target.settings.intercept = (call) => ++requests % 5 === 0 && call.send(502, 'Bad gateway');
    await check(40);
    expect((await events()).map(({ type }) => type)).toEqual(['incident.opened']);
    expect((await read()).successPercent).toBeLessThan(90);
  },
);
