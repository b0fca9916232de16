import { expect, onTestFinished, test } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { addOptout, removeOptout } from '../../src/service/directory/optouts.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { SAMPLE_TOOLS, startServer, tool } from '../support/mcp-server.ts';
import { DAY, HOUR, requireOAuth, startCrawl } from './harness.ts';

/** A watched server. `visits(n)` lets the crawler come n times, and gives the events that a webhook then got. */
async function startWatch(watchFields = {}, options = {}) {
  const started = await startCrawl(options);
  const receiver = await startServer((call) => call.send(200));
  onTestFinished(() => receiver.close());
  const server = await started.listed('com.example/shop');
  await started.crawl();
  const { call } = await started.signUp();
  await call('POST', '/v1/channels', { name: 'ops', type: 'webhook', url: receiver.url });
  const watch = (await call('POST', '/v1/watches', { url: server.url, ...watchFields })).body;
  async function visits(count, before = () => {}) {
    for (let visit = 0; visit < count; visit++) {
      before();
      expect(await started.crawl(7 * DAY)).toHaveLength(1);
    }
    for (let round = 0; round < 2; round++) await deliverDue(started.service);
    return receiver.requests.splice(0).map(({ rpc }) => rpc);
  }
  return { ...started, server, call, watch, visits, receiver };
}

onEveryDatabase('watches', ({ open }) => {
  test('a change to the tools is notified once, at the third visit that sees it', async () => {
    const { server, watch, visits } = await startWatch({}, { db: await open() });
    server.settings.tools = SAMPLE_TOOLS.slice(0, 1);
    expect(await visits(2)).toEqual([]);
    expect(await visits(1)).toMatchObject([
      {
        type: 'tools.changed',
        data: {
          watch: { id: watch.id, name: 'com.example/shop', host: '127.0.0.1' },
          drift: { removed: ['fetch'], severity: 'breaking' },
        },
      },
    ]);
    expect(await visits(3)).toEqual([]);
  });

  test('a watcher is told once each time that visits stop, whatever events it asked for', async () => {
    const started = await startWatch({ events: ['auth.changed'] }, { db: await open() });
    const { service, registry, server, crawl, visits, watch } = started;
    const stopped = (reason) => [{ type: 'watch.stopped', data: { watch: { id: watch.id }, reason } }];
    registry.setStatus('com.example/shop', 'deleted');
    await crawl(DAY);
    expect(await visits(0)).toMatchObject(stopped('delisted'));
    await crawl(DAY);
    registry.publish('com.example/shop', server.url);
    expect(await visits(1)).toEqual([]);
    for (let time = 0; time < 2; time++) {
      await addOptout(service, '127.0.0.1');
      await crawl(DAY);
      expect(await visits(0)).toMatchObject(stopped('opted_out'));
      await removeOptout(service, '127.0.0.1');
    }
  });

  test('a watch is read, changed and deleted', async () => {
    const { server, watch, call, visits } = await startWatch({}, { db: await open() });
    expect(watch).toMatchObject({
      endpoint: server.url,
      listed: true,
      entry: { status: 'up' },
      config: { channels: null },
    });
    expect((await call('POST', '/v1/watches', { endpoint_id: watch.entry.id })).status).toBe(409);
    const path = `/v1/watches/${watch.id}`;
    await call('PATCH', path, { name: 'shop', channels: ['ops'] });
    expect((await call('PATCH', path, { name: null })).body).toMatchObject({
      name: 'com.example/shop',
      config: { channels: ['ops'] },
    });
    const [channel] = (await call('GET', '/v1/channels')).body.items;
    expect((await call('DELETE', `/v1/channels/${channel.id}`)).status).toBe(409);
    expect((await call('DELETE', path)).status).toBe(204);
    server.settings.tools = [tool('other')];
    expect(await visits(3)).toEqual([]);
  });
});

test('a blip, a throttle and an empty list send no event', async () => {
  const { server, visits } = await startWatch();
  const blips = [
    [2, { tools: [tool('other')] }],
    [2, { intercept: (call) => call.send(500) }],
    [2, { intercept: requireOAuth() }],
    [2, { tools: [] }],
    [5, { intercept: (call) => call.send(429) }],
  ];
  for (const [count, settings] of blips) {
    Object.assign(server.settings, settings);
    expect(await visits(count)).toEqual([]);
    Object.assign(server.settings, { tools: SAMPLE_TOOLS, intercept: undefined });
    expect(await visits(1)).toEqual([]);
  }
});

test('an outage is notified after three visits, and its end after two', async () => {
  const { server, visits } = await startWatch();
  server.settings.intercept = (call) => call.send(503);
  expect(await visits(3)).toMatchObject([
    { type: 'status.changed', data: { from: 'up', to: 'down', code: 'http_server_error' } },
  ]);
  server.settings.intercept = undefined;
  expect(await visits(1)).toEqual([]);
  expect(await visits(1)).toMatchObject([{ type: 'status.changed', data: { from: 'down', to: 'up', code: null } }]);
});

test('a change of authorization is notified, but not another order of scopes or documents that cannot be read', async () => {
  const { server, visits } = await startWatch({ events: ['auth.changed'] });
  server.settings.intercept = requireOAuth({ scopes: ['a', 'b'] });
  expect(await visits(3)).toMatchObject([{ type: 'auth.changed', data: { from: null, to: { method: 'oauth' } } }]);
  server.settings.intercept = requireOAuth({ scopes: ['b', 'a'] });
  expect(await visits(3)).toEqual([]);
  server.settings.intercept = (call) => call.send(call.method === 'GET' ? 503 : 401);
  expect(await visits(3)).toEqual([]);
  server.settings.intercept = requireOAuth({ scopes: ['a'] });
  expect(await visits(3)).toMatchObject([{ data: { from: { scopes: ['a', 'b'] }, to: { scopes: ['a'] } } }]);
});

test('wording that differs at every visit sends no event, and hides no real change', async () => {
  const { server, visits, clock } = await startWatch();
  const stamped = (tools) => () => {
    server.settings.tools = tools.map((each) => ({ ...each, description: `As of ${clock.now()}.` }));
  };
  expect(await visits(4, stamped(SAMPLE_TOOLS))).toEqual([]);
  expect(await visits(3, stamped(SAMPLE_TOOLS.slice(1)))).toMatchObject([
    { data: { drift: { removed: ['search'], modified: [] } } },
  ]);
});

test.each([
  [
    'another tool',
    (growing) => [tool('fetch'), tool('pick', growing)],
    (growing) => [tool('pick', growing)],
    { removed: ['fetch'], modified: [] },
  ],
  [
    'the same tool',
    (growing) => [tool('pick', { ...growing, id: { type: 'string' } })],
    (growing) => [tool('pick', { ...growing, id: { type: 'integer' } })],
    { modified: [{ name: 'pick', severity: 'breaking' }] },
  ],
])('a break is confirmed by itself while an enum of %s grows before each visit', async (_, before, after, drift) => {
  const { server, visits } = await startWatch({ drift_scope: 'breaking' });
  const values = ['first'];
  const growing = () => ({ day: { enum: [...values] } });
  server.settings.tools = before(growing());
  await visits(3);
  const grow = (toolsWith) => () => {
    values.push(`day ${values.length}`);
    server.settings.tools = toolsWith(growing());
  };
  expect(await visits(2, grow(before))).toEqual([]);
  expect(await visits(2, grow(after))).toEqual([]);
  expect(await visits(1, grow(after))).toMatchObject([{ type: 'tools.changed', data: { drift } }]);
  expect(await visits(4, grow(after))).toEqual([]);
});

test.each([503, 500, 404])('a watcher hears within a day and a half that a server answers %i', async (status) => {
  const { server, visit, visits, clock } = await startWatch();
  server.settings.intercept = (call) => call.send(status);
  for (let hour = 0; hour < 32; hour++) {
    clock.advance(HOUR);
    await visit();
  }
  expect(await visits(0)).toMatchObject([{ type: 'status.changed', data: { from: 'up', to: 'down' } }]);
});

test('one failed visit gets an early second look, and the time until then is unknown', async () => {
  const { server, crawl, directory, request, clock, visits } = await startWatch();
  server.settings.intercept = (call) => call.send(502);
  expect(await crawl(DAY)).toEqual(['down']);
  const failedAt = clock.now();
  server.settings.intercept = undefined;
  expect(await crawl(HOUR)).toEqual(['up']);
  expect(await directory()).toMatchObject([{ status: 'up' }]);
  expect((await request('GET', `/v1/status?url=${server.url}`)).body).toMatchObject({
    uptimePercent: 99.931,
    incidents: [{ endedAt: new Date(failedAt + 60_000).toISOString() }],
  });
  expect(await visits(0)).toEqual([]);
});

test('a watch can have a webhook of its own', async () => {
  const { server, call, watch, visits, receiver } = await startWatch({ channels: [] });
  const { body } = await call('PATCH', `/v1/watches/${watch.id}`, { webhook_url: receiver.url });
  expect(body.webhookSecret).toMatch(/^whsec_/);
  server.settings.tools = [tool('other')];
  expect(await visits(3)).toMatchObject([{ type: 'tools.changed' }]);
});

test("the page of a watch's webhook leads to the watch", async () => {
  const { signIn, server, receiver } = await startWatch();
  const { call, get } = await signIn();
  const watch = (await call('POST', '/v1/watches', { url: server.url, webhook_url: receiver.url })).body;
  const [channel] = (await call('GET', '/v1/channels')).body.items;
  expect((await get(`/channels/${channel.id}`)).html).toContain(`href="/watches/${watch.id}"`);
});

test('what cannot be watched is refused by its field', async () => {
  const { call, server, registry, crawl, directory } = await startWatch();
  registry.publish('com.example/template', 'https://{tenant}.test/mcp');
  await crawl(DAY);
  const [template] = await directory('status=template');
  for (const [body, field] of [
    [{}, 'url'],
    [{ url: `${server.url}/unlisted` }, 'url'],
    [{ endpoint_id: template.id }, 'endpoint_id'],
    [{ url: server.url, channels: ['nowhere'] }, 'channels'],
    [{ url: server.url, events: ['incident.opened'] }, 'events.0'],
  ]) {
    const reply = await call('POST', '/v1/watches', body);
    expect([reply.status, Object.keys(reply.body.error.fields)]).toEqual([400, [field]]);
  }
});
