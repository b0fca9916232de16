import { expect, test } from 'vitest';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { isSyncDue } from '../../src/service/directory/registry-sync.ts';
import { dueHosts, sweep } from '../../src/service/directory/sweep.ts';
import { runHousekeeping } from '../../src/service/housekeeping.ts';
import { isStateless, tool } from '../support/mcp-server.ts';
import { DAY, flightCounter, HOUR, mock, requireOAuth, startCrawl } from './harness.ts';

const gapsOf = (hours) => hours.slice(1).map((hour, index) => hour - hours[index]);
const every = (gap, from = 0, until = 1440) =>
  Array.from({ length: Math.ceil((until - from) / gap) }, (_, index) => from + index * gap);

test('over 60 days, two nodes follow every cadence rule and send nothing but a routine check', async () => {
  const { service, clock, registry, sync, settings, request } = await startCrawl();
  const startedAt = clock.now();
  const hour = () => (clock.now() - startedAt) / HOUR;
  const servers = {};
  const visits = {};

  async function listed(name, { intercept, ...rest } = {}, remote = {}) {
    visits[name] = new Set();
    servers[name] = await mock({
      host: `127.0.3.${Object.keys(servers).length + 1}`,
      ...rest,
      intercept: (call) => visits[name].add(hour()) && intercept?.(call),
    });
    registry.publish(`com.example/${name}`, { type: 'streamable-http', url: servers[name].url, ...remote });
  }
  const hangUp = (call) => Boolean(call.response.socket.destroy());

  await listed('steady', {}, { headers: [{ name: 'Authorization', value: 'Bearer published', isSecret: true }] });
  await listed('session', { era: 'handshake' });
  await listed('oauth', { intercept: requireOAuth() });
  await listed('changing');
  await listed('locking', { intercept: (call) => hour() >= 240 && requireOAuth()(call) });
  await listed('silent', { intercept: hangUp });
  await listed('recovering', { intercept: (call) => hour() >= 48 && hour() < 100 && hangUp(call) });
  await listed('website', { intercept: (call) => call.send(200, '<html>', { 'content-type': 'text/html' }) });
  await listed('failing', { intercept: (call) => call.send(500) });
  await listed('gateway', { intercept: (call) => call.send(502) });
  await listed('throttling', { intercept: (call) => call.send(429) });
  await listed('asking', { intercept: (call) => call.send(429, '', { 'retry-after': String((10 * DAY) / 1000) }) });
  await listed('deleted');
  await listed('template');
  registry.publish('com.example/template', `${servers.template.origin}/{tenant}/mcp`);
  registry.publish('com.example/twin', servers.steady.url);
  const flights = flightCounter(2);
  await listed('crowded', { era: 'handshake', intercept: flights.intercept });
  for (let index = 0; index < 5; index++)
    registry.publish(`com.example/crowded-${index}`, `${servers.crowded.origin}/${index}`);

  const nodes = [service, { ...service, semaphore: new HostSemaphore(6) }];
  for (; hour() < 1440; clock.advance(HOUR)) {
    if (hour() === 230) servers.changing.settings.tools = [tool('other')];
    if (hour() === 100) registry.setStatus('com.example/deleted', 'deleted');
    if (hour() % 24 === 12) await runHousekeeping(service);
    if (await isSyncDue(service)) await sync();
    const hosts = (await dueHosts(service)).map(({ host }) => host);
    await Promise.all(nodes.map((node) => sweep(node, settings, hosts, { hostsAtOnce: 4 })));
  }

  const hours = (name) => [...visits[name]];
  for (const name of ['steady', 'session', 'oauth', 'crowded']) expect(hours(name), name).toEqual(every(24));
  for (const name of ['changing', 'locking'])
    expect(hours(name), name).toEqual([...every(24, 0, 240), ...every(6, 240, 312), ...every(24, 312)]);
  for (const name of ['silent', 'gateway'])
    expect(gapsOf(hours(name)), name).toEqual([6, 12, 24, 48, 96, ...Array(7).fill(168)]);
  expect(hours('recovering')).toEqual([0, 24, 48, 49, 55, 79, ...every(24, 127)]);
  for (const name of ['website', 'failing', 'throttling']) expect(hours(name), name).toEqual(every(72));
  expect(hours('asking')).toEqual(every(240));
  expect(hours('deleted')).toEqual(every(24, 0, 100));
  expect(hours('template')).toEqual([]);
  expect(servers.steady.requests).toHaveLength(60);
  expect(flights.peak).toBe(2);

  const requests = Object.values(servers).flatMap((server) => server.requests);
  const kindOf = ({ method, path, rpc }) =>
    rpc?.method ?? `${method} ${/^\/\.well-known\/[\w-]+/.exec(path) ?? 'endpoint'}`;
  expect([...new Set(requests.map(kindOf))].sort()).toEqual([
    'DELETE endpoint',
    'GET /.well-known/oauth-authorization-server',
    'GET /.well-known/oauth-protected-resource',
    'GET endpoint',
    'initialize',
    'notifications/initialized',
    'tools/list',
  ]);
  expect(requests.filter(({ path }) => /register|authorize$|token/.test(path))).toEqual([]);
  expect(requests.filter(({ headers }) => headers.authorization || headers.cookie)).toEqual([]);
  expect(new Set(requests.map(({ headers }) => headers['user-agent']))).toEqual(
    new Set([expect.stringContaining('crawler@example.com; +http://localhost/bot')]),
  );
  expect(servers.session.sessions.size + servers.crowded.sessions.size).toBe(0);
  expect(servers.steady.requests.every(isStateless)).toBe(true);

  const status = async (name) => (await request('GET', `/v1/status?url=${servers[name].url}`)).body;
  expect(await status('steady')).toMatchObject({ uptimePercent: 100, coveragePercent: 100, checks: 30 });
  expect(await status('silent')).toMatchObject({ uptimePercent: 0, coveragePercent: 100 });
  expect(await status('throttling')).toMatchObject({ uptimePercent: null });
});
