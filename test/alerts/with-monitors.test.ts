import { expect, test } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { failing, startTarget } from '../monitors/harness.ts';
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
