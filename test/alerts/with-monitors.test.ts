import { expect, test } from 'vitest';
import { applyConfig } from '../../src/hosts/node/config/apply.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { failing, startMonitor, startTarget } from '../monitors/harness.ts';
import { parseConfig } from '../support/config.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startReceiver } from '../support/receivers.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';

async function setUp() {
  const { service, clock, signUp } = await startService();
  const { call } = await signUp();
  const slack = await startReceiver('slack');
  const channel = (await call('POST', '/v1/channels', { type: 'slack', ...slack.address })).body;
  async function run(seconds) {
    for (let second = 0; second < seconds; second++) {
      clock.advance(1000);
      await runDue(service);
      await deliverDue(service);
    }
  }
  return { call, slack, channel, run };
}

test('monitors that fail together are reported together, though they are confirmed seconds apart', async () => {
  const { call, slack, run } = await setUp();
  const targets = await Promise.all(Array.from({ length: 8 }, () => startTarget()));
  for (const [index, { url }] of targets.entries()) {
    await call('POST', '/v1/monitors', { name: `m${index}`, url, interval: 10, confirm_for: 20 });
  }
  await run(5);
  for (const target of targets) target.settings.intercept = failing;
  await run(70);
  for (const target of targets) target.settings.intercept = undefined;
  await run(60);
  expect(slack.messages.map(({ body }) => body.text)).toEqual(['8 servers are down', '8 servers are up again']);
});

test('a monitor that fails alone is reported within seconds', async () => {
  const { call, slack, run } = await setUp();
  const [target, healthy] = [await startTarget({ intercept: failing }), await startTarget()];
  await call('POST', '/v1/monitors', { name: 'healthy', url: healthy.url, interval: 10 });
  const { id } = (await call('POST', '/v1/monitors', { name: 'docs', url: target.url, interval: 10 })).body;
  while ((await call('GET', `/v1/monitors/${id}`)).body.state !== 'down') await run(1);
  await run(3);
  expect(slack.messages.map(({ body }) => body.text)).toEqual(['docs is down']);
});

test('a channel that a monitor names cannot be renamed or deleted', async () => {
  const { call, channel } = await setUp();
  await call('POST', '/v1/monitors', { name: 'docs', url: 'https://mcp.example.com', channels: ['slack'] });
  const error = {
    code: 'conflict',
    message: 'The monitor docs still lists the channel slack. Take it off that list first.',
  };
  expect((await call('PATCH', `/v1/channels/${channel.id}`, { name: 'ops' })).body).toMatchObject({ error });
  expect((await call('DELETE', `/v1/channels/${channel.id}`)).body).toEqual({ error });
});

const typesAt = ({ messages }) => messages.map(({ body }) => body.type);

onEveryDatabase('a channel that joins during an outage', ({ open }) => {
  const elsewhere = { match: { team: 'other' } };
  test.each([
    ['is created', null, (call, { address }) => call('POST', '/v1/channels', { type: 'webhook', ...address })],
    ['takes outages', { kinds: ['drift'] }, (call, { id }) => call('PATCH', `/v1/channels/${id}`, { kinds: null })],
    ['is named', elsewhere, (call, { path }) => call('PATCH', path, { channels: ['webhook'] })],
    ['fits a new label', elsewhere, (call, { path }) => call('PATCH', path, { labels: elsewhere.match })],
  ])('hears of it once when it %s, and then of the recovery', async (_, before, join) => {
    const { call, check, events, path, read, target } = await startMonitor({ db: await open() });
    const receiver = await startReceiver('webhook');
    const { address } = receiver;
    const existing = before && (await call('POST', '/v1/channels', { type: 'webhook', ...address, ...before })).body;
    await check();
    target.settings.intercept = failing;
    await check(3);
    const [opened] = await events();
    expect(typesAt(receiver)).toEqual([]);

    expect((await join(call, { address, id: existing?.id, path })).status).toBeLessThan(300);
    await call('POST', '/v1/channels', { type: 'webhook', name: 'unrelated', ...address, match: { env: 'other' } });
    expect(await events()).toHaveLength(1);
    expect(receiver.messages).toMatchObject([
      { body: { type: 'incident.opened', data: { incident: opened.data.incident } } },
    ]);

    target.settings.intercept = undefined;
    while ((await read()).state !== 'up') await check();
    await events();
    expect(typesAt(receiver)).toEqual(['incident.opened', 'incident.resolved']);
  });
});

test('a channel that is added to the config file hears of an open incident once', async () => {
  const { service, clock } = await startService();
  const [target, receiver] = [await startTarget({ intercept: failing }), await startReceiver('webhook')];
  const apply = (channels) =>
    applyConfig(
      service,
      parseConfig(JSON.stringify({ channels, monitors: [{ url: target.url }] }), 'lookout.yaml', {}),
    );
  await apply([]);
  for (let minute = 0; minute < 5; minute++) {
    await runDue(service);
    clock.advance(60_000);
  }
  for (const _ of ['added', 'unchanged']) await apply([{ type: 'webhook', ...receiver.address }]);
  await deliverDue(service);
  expect(typesAt(receiver)).toEqual(['incident.opened']);
});
