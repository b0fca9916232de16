import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { failing, startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { awayFromMidnight } from '../support/midnight.ts';
import { startRegistry } from '../support/registry.ts';
import { errorsOf, monitorsOf, startHook, withPostgres } from './harness.ts';

const setUp = withPostgres();

test('nodes that start at once on an empty database share the config, the outbox, quotas and the crawl', async () => {
  const { startNodes, config, createKey, sql } = await setUp();
  const [target, hook, registry] = [
    await startTarget({ intercept: failing }),
    await startHook(),
    await startRegistry(),
  ];
  onTestFinished(() => registry.close());
  // No name resolves for these nodes, so a visit reaches nothing and is recorded all the same.
  for (let i = 0; i < 30; i++) registry.publish(`com.example/${i}`, `https://mcp${i}.example.com/mcp`);
  const monitors = monitorsOf(target, 30);
  const nodes = await startNodes(3, [
    ...config('lookout.yaml', { defaults: { interval: 30, confirm_for: 0 }, monitors, channels: [hook.channel] }),
    ...['--crawl', '--contact', 'crawler@example.com', '--registry', registry.origin],
  ]);
  const logged = (message) =>
    nodes.flatMap((node) => node.output().split('\n')).filter((line) => line.includes(message));
  expect(logged('the config file was applied')).toHaveLength(1);
  expect(await sql('select count(*)::int from monitors')).toEqual([{ count: 30 }]);

  await eventually(() => expect(new Set(hook.heard.map(({ monitor }) => monitor)).size).toBe(30));
  for (const { name } of monitors) expect(hook.typesFor(name)).toEqual(['incident.opened']);

  const visits = () => logged('visited listed endpoints').reduce((sum, line) => sum + JSON.parse(line).down, 0);
  await eventually(() => expect(visits()).toBe(30));

  const key = await createKey('small', 'free');
  const body = { url: 'https://mcp.example.com/mcp' };
  await awayFromMidnight();
  const replies = await Promise.all(
    Array.from({ length: 45 }, (_, i) => nodes[i % 3].request('POST', '/v1/check', { key, body })),
  );
  const count = (status) => replies.filter((reply) => reply.status === status).length;
  expect([count(200), count(429)]).toEqual([20, 25]);

  expect(await Promise.all(nodes.map((node) => node.stop()))).toEqual([0, 0, 0]);
  expect([visits(), errorsOf(...nodes)]).toEqual([30, []]);
});

test('nodes that all look for overdue monitors announce each one once', async () => {
  const { startNodes, config, sql } = await setUp();
  const [target, hook] = [await startTarget(), await startHook()];
  const monitors = monitorsOf(target, 20);
  const nodes = await startNodes(
    2,
    config('lookout.yaml', { defaults: { interval: '7d' }, monitors, channels: [hook.channel] }),
  );
  await eventually(async () => expect(await sql('select id from monitors where brief is null')).toEqual([]));

  await sql(`update running_clock set running_ms = running_ms + ${22 * DAY_MS}`);
  await eventually(() => expect(new Set(hook.heard.map(({ monitor }) => monitor)).size).toBe(20));
  expect(await sql('select code, count(*)::int from incidents group by code')).toEqual([
    { code: 'checks_overdue', count: 20 },
  ]);
  expect(errorsOf(...nodes)).toEqual([]);
});

test('the locations of one node’s file serve a node that has none, with real location processes', async () => {
  const { startNode, listen, config, createKey, sql, run } = await setUp();
  const secret = 'a-location-secret-for-tests';
  expect(await run(['location'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('LOOKOUT_LOCATION_SECRET'),
  });
  const startLocation = async (name, args) => ({
    name,
    secret,
    url: (await listen('location', args, { LOOKOUT_LOCATION_SECRET: secret })).url,
  });
  const [target, plain, ...locations] = await Promise.all([
    startTarget(),
    startNode(),
    startLocation('open', ['--allow-private', '127.0.0.0/8']),
    startLocation('closed', []),
    startLocation('shut', []),
  ]);
  await (await startNode(config('lookout.yaml', { locations }))).stop();
  expect(JSON.stringify(await sql('select * from settings'))).not.toContain(secret);

  const key = await createKey();
  async function create(names) {
    const body = { url: target.url, interval: 30, confirm_for: 0, locations: names };
    const created = await plain.request('POST', '/v1/monitors', { key, body });
    expect(created.status).toBe(201);
    return async (below = '') => (await plain.request('GET', `/v1/monitors/${created.body.id}${below}`, { key })).body;
  }
  const oneMayEnter = await eventually(() => create(['open', 'closed', 'shut']));
  const noneMay = await create(['closed', 'shut']);
  await eventually(async () => expect([(await oneMayEnter()).state, (await noneMay()).state]).toEqual(['up', 'down']));
  expect((await noneMay('/incidents')).items[0].attempts).toContainEqual(
    expect.objectContaining({ location: 'shut', code: 'blocked_target' }),
  );
});
