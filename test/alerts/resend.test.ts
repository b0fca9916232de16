import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { audienceOf } from '../../src/service/alerts/audience.ts';
import { pruneDeliveries } from '../../src/service/alerts/delivery-log.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { startReceiver } from '../support/receivers.ts';
import { eventsIn, failing, incidentRow, setUp, titlesIn } from './harness.ts';

const DAY = 86_400_000;
const forbidden = () => ({ status: 403, body: 'action_prohibited' });
const working = () => {};
const again = (stage) => incidentEvent('docs', stage, { id: 'inc_second' });

test('alerts that waited together end in the true state', async () => {
  const { addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  slack.reply = failing;
  for (const event of [incidentEvent('docs'), incidentEvent('docs', 'resolved'), again('opened')]) {
    await emit(event);
    await run(5000);
  }
  slack.reply = working;
  await run(10_000);
  expect(titlesIn(slack.messages)).toEqual(['docs is down']);
  expect(slack.messages[0].text).toMatch(/Earlier: The outage incident \(timeout\) began .* lasted 12 min/);
  expect(slack.messages[0].text).toContain('http://localhost/monitors/mon_docs/incidents/inc_second');
});

onEveryDatabase('a channel that refuses alerts', ({ open }) => {
  test.each(['slack', 'email', 'pagerduty'])('%s gets an open incident once it works again', async (type) => {
    const { addChannel, emit, run } = await setUp(await open(), { mailer: createMailer() });
    const channel = await addChannel(type);
    channel.reply = forbidden;
    await emit(incidentEvent('docs'));
    await run(20_000, 4000);
    expect(await channel.log()).toMatchObject([{ status: 'failed', kind: 'outage', canResend: true }]);
    channel.reply = working;
    await run(16_000, 4000);
    expect(channel.messages.map(({ text }) => text)).toEqual([expect.stringContaining('docs is down')]);
    expect(await channel.log()).toMatchObject([{ status: 'delivered', canResend: false, error: null }]);
  });

  test.each([
    ['is open', [again('opened')], ['trigger inc_second']],
    ['came and went unheard', [again('opened'), again('resolved')], []],
  ])('PagerDuty gets the end of an incident while the next one %s', async (_, later, alsoSent) => {
    const { addChannel, emit, run } = await setUp(await open());
    const pager = await addChannel('pagerduty');
    const first = incidentEvent('docs');
    await emit(first);
    await run(1000);
    pager.reply = forbidden;
    await emit(incidentEvent('docs', 'resolved'), ...later);
    await run(3000);
    pager.reply = working;
    await run(20_000, 2000);
    const { id } = first.data.incident;
    expect(pager.messages.map(({ body }) => `${body.event_action} ${body.dedup_key}`)).toEqual([
      `trigger ${id}`,
      `resolve ${id}`,
      ...alsoSent,
    ]);
  });

  test('is not told that a server is down once it is up again', async () => {
    const { addChannel, emit, run, call } = await setUp(await open());
    const slack = await addChannel('slack');
    slack.reply = forbidden;
    await emit(incidentEvent('docs'));
    await run(4000);
    slack.reply = working;
    await emit(incidentEvent('docs', 'resolved'));
    await run(60_000, 5000);
    expect(titlesIn(slack.messages)).toEqual(['docs is up again']);
    const [, opened] = await slack.log();
    expect(opened).toMatchObject({ status: 'failed', canResend: false, nextAttemptAt: null });
    const resent = await call('POST', `/v1/channels/${slack.id}/deliveries/${opened.id}/resend`);
    expect(resent).toMatchObject({ status: 409, body: { error: { message: expect.stringContaining('replaced') } } });
  });

  test('resends a failed alert on request, once, and only for its owner', async () => {
    const { addChannel, emit, run, call, signUp } = await setUp(await open());
    const slack = await addChannel('slack');
    slack.reply = forbidden;
    await emit(incidentEvent('docs'), incidentEvent('docs', 'resolved'));
    await run(4000);
    slack.reply = working;
    await run(60_000, 10_000);
    expect(slack.messages).toEqual([]);
    const path = `/v1/channels/${slack.id}/deliveries/${(await slack.log())[0].id}/resend`;
    expect((await (await signUp()).call('POST', path)).status).toBe(404);
    expect(await call('POST', path)).toMatchObject({ status: 202, body: { status: 'pending' } });
    expect((await call('POST', path)).status).toBe(409);
    await run();
    expect(titlesIn(slack.messages)).toEqual(['docs is up again']);
  });
});

test('the end of an incident that was announced is resent for three days', async () => {
  const { addChannel, emit, run } = await setUp();
  const [soon, late] = [await addChannel('slack', { name: 'a' }), await addChannel('slack', { name: 'b' })];
  await emit(incidentEvent('docs'));
  await run(4000);
  soon.reply = late.reply = forbidden;
  await emit(incidentEvent('docs', 'resolved'));
  await run(2 * DAY, DAY);
  soon.reply = working;
  await run(2 * DAY, DAY);
  expect(titlesIn(soon.messages)).toEqual(['docs is down', 'docs is up again']);
  expect((await late.log())[0]).toMatchObject({ status: 'failed', nextAttemptAt: null, canResend: true });
});

test('the end of an incident that lasted longer than the log is kept is resent too', async () => {
  const { addChannel, emit, run, service, clock } = await setUp();
  const slack = await addChannel('slack');
  await emit(incidentEvent('docs'));
  await run(4000);
  clock.advance(40 * DAY);
  slack.reply = forbidden;
  const resolved = incidentEvent('docs', 'resolved', { endedAt: new Date(clock.now()).toISOString() });
  await service.db.write(incidentRow(service.db, resolved));
  await emit(resolved);
  await pruneDeliveries(service);
  await run(4000);
  slack.reply = working;
  await run(20_000, 5000);
  expect(titlesIn(slack.messages)).toEqual(['docs is down', 'docs is up again']);
});

test('an alert that a chat refuses takes no later one with it', async () => {
  const { addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  slack.reply = ({ raw }) => (raw.includes('refused-name') ? { status: 400, body: 'invalid_payload' } : undefined);
  await emit(incidentEvent('refused-name'));
  await run(4000);
  await emit(incidentEvent('docs'));
  await run(6000);
  expect(titlesIn(slack.messages)).toEqual(['docs is down']);
});

test('a new address is untested, and gets the open incidents at once', async () => {
  const { addChannel, emit, run, call } = await setUp();
  const [hook, fixed] = [await addChannel(), await startReceiver('webhook')];
  hook.reply = () => ({ status: 410 });
  await emit(incidentEvent('over'), incidentEvent('over', 'resolved'), incidentEvent('open'));
  await run(3000);
  const changed = await call('PATCH', `/v1/channels/${hook.id}`, { url: fixed.address.url });
  expect(changed.body).toMatchObject({ status: 'active', lastAttemptAt: null, lastError: null });
  await run();
  expect(eventsIn(fixed.messages)).toEqual(['open opened']);
});

test('whatever a chat answers, its last word on a server is true once it works', async () => {
  const steps = fc.array(fc.record({ status: fc.constantFrom(0, 403, 503), wait: fc.nat(3) }), {
    minLength: 1,
    maxLength: 7,
  });
  await fc.assert(
    fc.asyncProperty(steps, async (plan) => {
      const { addChannel, emit, run } = await setUp();
      const slack = await addChannel('slack');
      for (const [index, { status, wait }] of plan.entries()) {
        const isDown = index % 2 === 0;
        const before = slack.messages.length;
        slack.reply = () => (status ? { status } : undefined);
        await emit(incidentEvent('docs', isDown ? 'opened' : 'resolved', { id: `inc_${index >> 1}` }));
        await run(wait * 4000, 4000);
        expect(titlesIn(slack.messages.slice(before))).not.toContain(isDown ? 'docs is up again' : 'docs is down');
      }
      slack.reply = working;
      await run(120_000, 30_000);
      expect(titlesIn(slack.messages).at(-1) === 'docs is down').toBe(plan.length % 2 === 1);
    }),
    { seed: 11, numRuns: 40 },
  );
});

onEveryDatabase('routing by label', ({ open }) => {
  test('a channel with `match` gets the monitors that have all of its labels, or that name it', async () => {
    const { service, tenant, addChannel, statements, run } = await setUp(await open());
    const all = await addChannel('webhook', { name: 'all' });
    const pay = await addChannel('webhook', { name: 'pay', match: { team: 'payments', env: 'prod' } });
    const both = { team: 'payments', env: 'prod', tier: '1' };
    const monitors = {
      matches: [null, both, ['all', 'pay']],
      half: [null, { team: 'payments' }, ['all']],
      prefix: [null, { ...both, team: 'payments2' }, ['all']],
      names: [['pay'], {}, ['pay']],
      other: [['all'], both, ['all', 'pay']],
      muted: [[], both, []],
    };
    for (const [name, [channels, labels, expected]] of Object.entries(monitors)) {
      await service.db.batch(statements([incidentEvent(name)], channels, labels));
      await run();
      const reached = Object.entries({ all, pay }).filter(([, { messages }]) =>
        eventsIn(messages).includes(`${name} opened`),
      );
      const audience = await audienceOf(service, tenant, { id: `mon_${name}`, config: { channels, labels } });
      expect([name, reached.map(([channel]) => channel), audience.map((it) => it.name)]).toEqual([
        name,
        expected,
        expected,
      ]);
    }
  });
});
