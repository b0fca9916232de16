import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/hosts/node/sha256.ts';
import { failing, headlines } from '../monitors/harness.ts';
import { hashTools } from '../support/hash.ts';
import { isStateless, SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';
import { startSite } from '../support/site.ts';
import { startFrom } from './harness.ts';

const THREE = ['oslo', 'lima', 'pune'];
const seen = (attempts) => attempts.map(({ location, status }) => `${location} ${status}`);

test('one location that alone cannot reach the target opens no incident, and two do', async () => {
  const { locations, check, read, events, clock } = await startFrom(THREE);
  await check();
  locations[0].cutOff = true;
  await check(6);
  expect(await read()).toMatchObject({ state: 'up', uptimePercent: 100, lastCheck: { status: 'up' } });
  expect(Date.parse((await read()).lastCheck.checkedAt)).toBe(clock.now());
  expect(await events()).toEqual([]);

  locations[1].cutOff = true;
  await check(3);
  expect(await read()).toMatchObject({ state: 'down', lastCheck: { error: { code: 'connection_error' } } });
  const [{ attempts }] = (await read('/incidents')).items;
  expect(seen(attempts)).toEqual(Array(3).fill(['oslo down', 'lima down', 'pune up']).flat());

  locations[1].cutOff = false;
  await check(4);
  expect(headlines(await events())).toEqual(['incident.opened outage', 'incident.resolved outage']);
});

test('a dead location neither opens an incident nor holds one back', async () => {
  const { locations, target, check, read, events, logs } = await startFrom(THREE);
  await locations[0].close();
  await check(4);
  expect(await read()).toMatchObject({ state: 'up', uptimePercent: 100 });
  expect(logs).toContainEqual(expect.objectContaining({ level: 'warn', location: 'oslo' }));
  locations[1].cutOff = true;
  await check(4);
  expect(await events()).toEqual([]);

  locations[1].cutOff = false;
  target.settings.intercept = failing;
  await check(3);
  const [{ attempts }] = (await read('/incidents')).items;
  expect(seen(attempts).slice(0, 3)).toEqual(['oslo unreachable', 'lima down', 'pune down']);
  expect(headlines(await events())).toEqual(['incident.opened outage']);
});

test('"Why this alert" shows what each location saw', async () => {
  const { locations, target, check, read, service, created, key } = await startFrom(THREE);
  await locations[0].close();
  target.settings.intercept = failing;
  await check(3);
  const browser = (await startSite({ db: service.db, now: service.now })).visitor();
  await browser.post('/sign-in', { key });
  const { html } = await browser.get(`/monitors/${created.id}/incidents/${(await read('/incidents')).items[0].id}`);
  expect(html.replace(/<[^>]+>/g, ' ')).toMatch(/oslo.*did not answer.*lima.*503.*pune.*503/s);
});

test('with every location dead, coverage is lost and uptime is not', async () => {
  const { locations, check, read, call, path, events } = await startFrom(['oslo']);
  await check(2);
  await locations[0].close();
  await check(6);
  expect(await read('/status')).toMatchObject({ uptimePercent: 100 });
  expect(await events()).toEqual([]);
  expect((await call('POST', `${path}/check`)).status).toBe(503);
});

test('a silent location is not waited out, and one that waits for a slow target is', async () => {
  const { locations, target, check, read } = await startFrom(['oslo', 'lima'], { input: { timeout: '50s' } });
  await check();
  locations[0].intercept = () => {};
  target.settings.intercept = async (call) => (await sleep(4500)) ?? failing(call);
  await check();
  expect((await read()).lastCheck.error.code).toBe('http_server_error');
  expect(locations[0].calls().slice(-2)).toEqual(['POST', 'GET']);
});

test('a location whose own network is out has no vote', async () => {
  const { locations, check, read } = await startFrom(THREE, { location: { canary: async () => false } });
  locations[0].cutOff = locations[1].cutOff = true;
  await check(4);
  expect(await read()).toMatchObject({ state: 'up', lastCheck: { status: 'up' } });
});

test('locations that may not enter a private range have no vote on it, unless none may', async () => {
  const closed = { location: { privateRanges: [] } };
  const mixed = await startFrom(['oslo', 'lima'], { ...closed, input: { locations: ['oslo', 'lima', 'local'] } });
  await mixed.check(4);
  expect(await mixed.read()).toMatchObject({ state: 'up', lastCheck: { status: 'up' } });
  expect(mixed.logs).toContainEqual(expect.objectContaining({ level: 'warn', location: 'oslo' }));

  const alone = await startFrom(['oslo', 'lima'], closed);
  await alone.check(4);
  expect(await alone.read()).toMatchObject({ state: 'down', lastCheck: { error: { code: 'blocked_target' } } });
});

test('a list travels when it is new, and drift is confirmed from it', async () => {
  const { locations, target, check, read, call, path, events } = await startFrom(THREE);
  const sent = () => locations[2].responses.splice(0).map(({ snapshot }) => snapshot.tools?.length ?? null);
  await check(3);
  expect(sent()).toEqual([2, null, null]);
  target.settings.tools = [SAMPLE_TOOLS[0]];
  await check(4);
  expect(sent()).toEqual([1, null, null, null]);
  expect(await read()).toMatchObject({ state: 'degraded', drift: { removed: ['fetch'] } });

  await call('PATCH', path, { drift_mode: 'off' });
  await check();
  await call('PATCH', path, { drift_mode: 'alert_on_change' });
  await check(3);
  expect(sent()).toEqual([null, null, null, null]);
  expect(headlines(await events()).at(-1)).toBe('incident.opened drift');
});

test('the baseline and the last check are what most locations see, wherever the odd one is listed', async () => {
  const { locations, check, read, events } = await startFrom(THREE);
  const tools = [tool('regional')];
  const hash = hashTools(tools, sha256);
  locations[0].edit = (response) => {
    Object.assign(response, { list: { hash, count: 1 }, snapshot: { tools } });
    Object.assign(response.result, { toolsHash: hash, snapshotHash: hash, toolCount: 1 });
  };
  await check(5);
  expect(await read()).toMatchObject({ state: 'up', lastCheck: { toolCount: 2 } });
  expect(await events()).toEqual([]);
});

test('locations take the eras of a server in the same turn, even after one has missed a check', async () => {
  const edit = (result, call) => (result.tools && !isStateless(call) ? { tools: [tool('older')] } : result);
  const { locations, check, events } = await startFrom(THREE, { server: { era: 'both', edit } });
  await check(2);
  locations[0].intercept = failing;
  await check();
  locations[0].intercept = null;
  await check(5);
  const [oslo, lima] = locations.map(({ responses }) => responses.slice(-4));
  expect(oslo.map(({ olderEra }) => olderEra)).toEqual(lima.map(({ olderEra }) => olderEra));
  expect(oslo.filter(({ olderEra }) => olderEra)).toHaveLength(2);
  expect(oslo.map(({ snapshot }) => snapshot)).toEqual(Array(4).fill('omitted'));
  expect(await events()).toEqual([]);
});
