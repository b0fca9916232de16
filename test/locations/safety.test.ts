import { expect, test } from 'vitest';
import { parseRanges } from '../../src/net/address.ts';
import { LOCATION_PATH } from '../../src/service/locations/protocol.ts';
import { locationGuard } from '../../src/service/locations/table.ts';
import { startTarget } from '../monitors/harness.ts';
import { tool } from '../support/mcp-server.ts';
import { SECRET, startFrom, startLocation } from './harness.ts';

async function ask(location, target, { secret = SECRET, ...more } = {}) {
  const request = { target: { timeoutMs: 10_000, ...target }, trusted: true, knownHash: null, withOlderList: false };
  const response = await location.app.request(LOCATION_PATH, {
    method: 'POST',
    headers: secret ? { authorization: `Bearer ${secret}` } : {},
    body: JSON.stringify({ ...request, ...more }),
  });
  return { status: response.status, body: await response.json() };
}

test('a location checks nothing without its secret, or for a request that is malformed or too large', async () => {
  const [location, target] = [await startLocation('oslo'), await startTarget()];
  const { url } = target;
  for (const secret of [null, SECRET.slice(0, -1), `${SECRET}x`]) {
    expect((await ask(location, { url }, { secret })).status).toBe(401);
  }
  expect((await ask(location, { url, timeoutMs: 1e9 })).body.error.message).toMatch(/^target\.timeoutMs/);
  expect((await ask(location, { url, memory: { eras: 7 } })).status).toBe(400);
  expect((await ask(location, { url, headers: { big: 'x'.repeat(2 ** 20) } })).status).toBe(413);
  expect(target.requests).toEqual([]);
  expect((await ask(location, { url })).body.result.status).toBe('up');
});

test('a location enters a private range only if it opened that itself, and only for a trusted tenant', async () => {
  const target = await startTarget();
  const responses = [
    await ask(await startLocation('closed', { privateRanges: [] }), { url: target.url }),
    await ask(await startLocation('open'), { url: target.url }, { trusted: false }),
  ];
  expect(responses.map(({ body }) => body.result.error.code)).toEqual(['blocked_target', 'blocked_target']);
  expect(target.connections()).toBe(0);
});

test('a location that cannot honour a setting has no vote', async () => {
  const { check, read, target } = await startFrom(['oslo'], { location: { declines: () => 'Not here.' } });
  await check(3);
  expect([(await read()).state, target.requests]).toEqual(['pending', []]);
});

test.each([
  ['https://oslo.example.com', '10.0.0.1', '', true],
  ['http://localhost:8788', null, '', true],
  ['http://localhost:8788', '::1', '', true],
  ['http://oslo:8788', '10.0.0.1', '10.0.0.0/8', true],
  ['http://oslo.example.com', null, '', false],
  ['http://oslo:8788', '192.168.0.1', '10.0.0.0/8', false],
  ['http://oslo.example.com', '203.0.113.9', '10.0.0.0/8', false],
])('%s at %s with "%s" opened may be sent credentials: %s', (url, address, ranges, allowed) => {
  expect(locationGuard({ privateRanges: parseRanges(ranges) })(new URL(url), address) === null).toBe(allowed);
});

test("a monitor's headers reach its target, and no redirect takes them from the location", async () => {
  const input = { headers: { authorization: 'Bearer sesame' } };
  const { locations, check, read, logs } = await startFrom(['oslo'], { input, server: { token: 'sesame' } });
  await check();
  expect((await read()).state).toBe('up');
  const elsewhere = await startTarget();
  locations[0].intercept = (call) => call.send(307, '', { location: elsewhere.url });
  await check();
  expect(elsewhere.requests).toEqual([]);
  expect(JSON.stringify(logs)).not.toMatch(new RegExp(`sesame|path-secret|${SECRET}`));
});

test.each([
  ['a list that is not the one hashed', (response) => Object.assign(response.snapshot.tools[0], tool('planted'))],
  ['a new list left out', (response) => Object.assign(response, { snapshot: 'omitted' })],
  ['a list without a snapshot', (response) => Object.assign(response, { snapshot: null })],
  ['instructions that are not the ones hashed', (response) => Object.assign(response.snapshot, { instructions: 'x' })],
  ['a tool without a name', (response) => response.snapshot.tools.push({})],
  ['a failure without an error', (response) => Object.assign(response.result, { status: 'down' })],
  ['an unknown status', (response) => Object.assign(response.result, { status: 'splendid' })],
  ['a negative latency', (response) => Object.assign(response.result, { latencyMs: -1 })],
  ['a date that is none', (response) => Object.assign(response.result, { tls: { issuer: 'x', expiresAt: 'soon' } })],
  ['deep nesting', (response) => Object.assign(response, { more: JSON.parse('['.repeat(500) + ']'.repeat(500)) })],
  ['too many bytes', (response) => Object.assign(response, { more: 'x'.repeat(33 * 2 ** 20) })],
])('a response with %s has no vote', async (_, edit) => {
  const { locations, check, read } = await startFrom(['oslo']);
  locations[0].edit = edit;
  await check();
  expect(await read()).toMatchObject({ state: 'pending', lastCheck: null });
  locations[0].edit = null;
  await check();
  expect((await read()).state).toBe('up');
});

test('a monitor may name only known locations, but can still be changed once one is gone', async () => {
  const { service, call, path, check, read } = await startFrom(['oslo', 'lima']);
  const { body } = await call('PATCH', path, { locations: ['oslo', 'rome'] });
  expect(body.error.message).toBe('locations: there is no location named rome, only local, oslo, lima');
  service.locations = service.locations.slice(0, 1);
  expect((await call('PATCH', path, { name: 'renamed' })).status).toBe(200);
  await check();
  expect((await read()).state).toBe('up');
});
