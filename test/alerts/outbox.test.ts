import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startOutbox } from '../../src/hosts/node/jobs/outbox-loop.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { LEASE_MS } from '../../src/service/alerts/deliver-to-channel.ts';
import { pruneDeliveries } from '../../src/service/alerts/delivery-log.ts';
import { monitorWebhook } from '../../src/service/alerts/monitor-channels.ts';
import { retireChannel } from '../../src/store/channels.ts';
import { required } from '../../src/store/database.ts';
import { claimChannel } from '../../src/store/outbox.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { eventually } from '../support/eventually.ts';
import { startReceiver } from '../support/receivers.ts';
import { eventsIn, failing, incidentRow, setUp } from './harness.ts';

const HOUR = 3_600_000;
const idsOf = (messages) => new Set(messages.map(({ headers }) => headers['webhook-id']));

test('sends a grouped message although the clock moves during each query', async () => {
  const { service, clock, addChannel, emit, run } = await setUp();
  const chat = await addChannel('slack');
  await emit(incidentEvent('docs'));
  service.now = () => {
    clock.advance(1);
    return clock.now();
  };
  await run(5000);
  expect(chat.messages).toHaveLength(1);
});

onEveryDatabase('the outbox', ({ open }) => {
  test('keeps an event only with the batch that holds it', async () => {
    const { service, statements, addChannel, emit, run } = await setUp(await open());
    const hook = await addChannel();
    const lostLease = required(service.db.query.deleteFrom('settings').where('name', '=', 'none'));
    expect(await service.db.attempt([...statements([incidentEvent('undone')]), lostLease])).toBeNull();
    await emit(incidentEvent('kept'));
    await run(2000);
    expect(eventsIn(hook.attempts)).toEqual(['kept opened']);
    expect(await hook.log()).toMatchObject([{ status: 'delivered', attempts: 1, subject: { name: 'kept' } }]);
  });

  test("picks channels by tenant, name and kind, and always the monitor's own", async () => {
    const { service, tenant, signUp, statements, addChannel, run } = await setUp(await open());
    const named = await addChannel('webhook', { name: 'named' });
    const unnamed = await addChannel('webhook', { name: 'unnamed' });
    const pager = await addChannel('pagerduty');
    const [own, otherTenants] = [await startReceiver('webhook', { secret: null }), await startReceiver('webhook')];
    await (await signUp()).call('POST', '/v1/channels', { type: 'webhook', name: 'named', ...otherTenants.address });
    await service.db.batch((await monitorWebhook(service, tenant, 'mon_a', own.address.url)).statements);

    await service.db.batch([
      ...statements([incidentEvent('a', 'opened', { drift: {} })], ['named', 'pagerduty']),
      ...statements([incidentEvent('b')], ['pagerduty']),
      // A channel that was notified of an incident is notified of its end, whatever the monitor now lists.
      ...statements([incidentEvent('a', 'resolved', { drift: {} })], []),
      ...(await monitorWebhook(service, tenant, 'mon_a', null)).statements,
    ]);
    await run(1000);
    expect([named, own, unnamed, otherTenants].map(({ messages }) => eventsIn(messages))).toEqual([
      ['a opened', 'a resolved'],
      ['a opened', 'a resolved'],
      [],
      [],
    ]);
    expect(pager.messages.map(({ body }) => body.dedup_key)).toEqual(['inc_b_outage']);
  });

  test('retries under the same id, in order, soon after a short outage', async () => {
    const { addChannel, emit, run } = await setUp(await open());
    const hook = await addChannel();
    hook.reply = failing;
    await emit(incidentEvent('a'), incidentEvent('a', 'resolved'));
    await run(30_000);
    expect(idsOf(hook.attempts).size).toBe(1);
    expect((await hook.log())[1]).toMatchObject({ status: 'pending', error: 'The receiver answered HTTP 503.' });
    hook.reply = () => {};
    await run(7000);
    expect(eventsIn(hook.messages)).toEqual(['a opened', 'a resolved']);
    expect(idsOf(hook.attempts).size).toBe(2);
  });

  test('sends each event once when several nodes look at the same time', async () => {
    const { service, addChannel, emit } = await setUp(await open());
    const hooks = [await addChannel('webhook', { name: 'a' }), await addChannel('webhook', { name: 'b' })];
    await emit(...Array.from({ length: 12 }, (_, index) => incidentEvent(`m${index}`)));
    await Promise.all([1, 2, 3].map(() => deliverDue(service)));
    expect(hooks.map(({ attempts }) => [attempts.length, idsOf(attempts).size])).toEqual([
      [12, 12],
      [12, 12],
    ]);
  });

  test('takes over from a node that died, and ignores what a node writes after losing its lease', async () => {
    const { service, clock, addChannel, emit, run } = await setUp(await open());
    const hook = await addChannel();
    await emit(incidentEvent('a'));
    hook.reply = async () => {
      const later = clock.now() + LEASE_MS;
      await claimChannel(service.db, { channelId: hook.id, token: 'a node that dies' }, later, later);
    };
    await run();
    expect(await hook.log()).toMatchObject([{ status: 'pending', attempts: 0 }]);
    hook.reply = () => {};
    await run(LEASE_MS - 1000);
    expect(hook.attempts).toHaveLength(1);
    await run(1000);
    expect([hook.attempts.length, idsOf(hook.attempts).size]).toEqual([2, 1]);
    expect(await hook.log()).toMatchObject([{ status: 'delivered' }]);
  });

  test('groups what fails together into one chat message, and keeps it whole through a failure', async () => {
    const { addChannel, emit, run } = await setUp(await open());
    const slack = await addChannel('slack');
    slack.reply = () => (slack.attempts.length === 1 ? failing() : undefined);
    for (let wave = 0; wave < 3; wave++) {
      await emit(...Array.from({ length: 40 }, (_, index) => incidentEvent(`m${wave}-${index}`)));
      await run(2000);
    }
    await run(5000);
    expect(slack.messages.map(({ body }) => body.text)).toEqual(['120 servers are down']);
    expect(new Set((await slack.log()).map(({ status }) => status))).toEqual(new Set(['delivered']));
  });

  test('notifies a removed channel of the end of an incident, however long it lasted, and of nothing new', async () => {
    const { service, clock, addChannel, emit, run } = await setUp(await open());
    const { db } = service;
    const hook = await addChannel();
    const opened = incidentEvent('a');
    await db.write(incidentRow(db, opened));
    await emit(opened);
    await run();
    await db.write(retireChannel(db, hook.id));
    clock.advance(31 * 24 * HOUR);
    await pruneDeliveries(service);
    await emit(incidentEvent('b'), incidentEvent('b', 'resolved'), incidentEvent('a', 'resolved'));
    await run();
    expect(eventsIn(hook.messages)).toEqual(['a opened', 'a resolved']);
  });

  test('forgets old deliveries and removed channels, but nothing that is pending', async () => {
    const { service, tenant, clock, addChannel, emit, run } = await setUp(await open());
    const hook = await addChannel();
    await service.db.batch((await monitorWebhook(service, tenant, 'mon_old', hook.address.url.concat('x'))).statements);
    await service.db.batch((await monitorWebhook(service, tenant, 'mon_old', null)).statements);
    await emit(incidentEvent('sent'));
    await run();
    await emit(incidentEvent('waiting'));
    clock.advance(31 * 24 * HOUR);
    await pruneDeliveries(service);
    expect(await hook.log()).toMatchObject([{ subject: { name: 'waiting' } }]);
    expect(await service.db.all(service.db.query.selectFrom('channels').select('id'))).toEqual([{ id: hook.id }]);
  });
});

test('Retry-After holds the whole channel back', async () => {
  const { addChannel, emit, run } = await setUp();
  const hook = await addChannel();
  hook.reply = () => (hook.attempts.length === 1 ? hook.throttle(20) : undefined);
  await emit(incidentEvent('a'));
  await run();
  await emit(incidentEvent('b'));
  await run(19_000);
  expect(hook.attempts).toHaveLength(1);
  await run(1000);
  expect(eventsIn(hook.messages).sort()).toEqual(['a opened', 'b opened']);
});

test('an event that its receiver chokes on holds up no other monitor', async () => {
  const { addChannel, emit, run } = await setUp();
  const hook = await addChannel();
  hook.reply = ({ body }) => (body.data.monitor.name === 'bad' ? failing() : undefined);
  await emit(incidentEvent('bad'));
  await run(60_000);
  await emit(incidentEvent('good'), incidentEvent('bad', 'resolved'));
  await run(1000);
  expect(eventsIn(hook.messages)).toEqual(['good opened']);
  expect(eventsIn(hook.attempts)).not.toContain('bad resolved');
});

test.each(['webhook', 'slack'])(
  'a dead %s shows as a failure after three days, and still gets an open incident',
  async (type) => {
    const { addChannel, emit, run, call, logs } = await setUp();
    const dead = await addChannel(type);
    dead.reply = failing;
    await emit(incidentEvent('a'));
    await run(71 * HOUR, HOUR);
    expect(await dead.log()).toMatchObject([{ status: 'pending' }]);
    await run(3 * HOUR, HOUR);
    expect(await dead.log()).toMatchObject([{ status: 'failed', error: expect.stringMatching(/503/) }]);
    expect((await call('GET', `/v1/channels/${dead.id}`)).body.lastError).toContain('503');
    expect(logs.filter(({ level }) => level === 'error')).toMatchObject([{ message: 'alerts were not delivered' }]);
    dead.reply = () => {};
    await run(HOUR, HOUR);
    expect(await dead.log()).toMatchObject([{ status: 'delivered', error: null }]);
  },
);

test('a webhook that is gone gets nothing more until a test works', async () => {
  const { addChannel, emit, run, call } = await setUp();
  const hook = await addChannel();
  hook.reply = () => ({ status: 410 });
  await emit(incidentEvent('a'), incidentEvent('a', 'resolved'));
  await run(3000);
  expect(hook.attempts).toHaveLength(1);
  expect((await hook.log()).map(({ status }) => status)).toEqual(['failed', 'failed']);
  expect((await call('GET', `/v1/channels/${hook.id}`)).body.status).toBe('disabled');
  hook.reply = () => {};
  await call('POST', `/v1/channels/${hook.id}/test`);
  await emit(incidentEvent('b'));
  await run();
  expect(hook.messages.map(({ body }) => body.type)).toEqual(['channel.test', 'incident.opened']);
});

test('fixing an address sends what was waiting at once', async () => {
  const { addChannel, emit, run, call } = await setUp();
  const [hook, fixed] = [await addChannel(), await startReceiver('webhook')];
  hook.reply = () => hook.throttle(7200);
  await emit(incidentEvent('a'));
  await run();
  await call('PATCH', `/v1/channels/${hook.id}`, { url: fixed.address.url });
  await run(1000);
  expect(eventsIn(fixed.messages)).toEqual(['a opened']);
});

test('a steady trickle of alerts does not keep a chat message waiting for ever', async () => {
  const { addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  for (let index = 0; index < 20; index++) {
    await emit(incidentEvent(`m${index}`));
    await run(2000);
  }
  expect(slack.messages.map(({ body }) => body.text)).toEqual(['15 servers are down']);
});

test('a receiver that hangs holds up no other channel', async () => {
  const { service, addChannel, emit } = await setUp();
  const [hanging, healthy] = [await addChannel('webhook', { name: 'a' }), await addChannel('webhook', { name: 'b' })];
  const never = new Promise(() => {});
  hanging.reply = () => never;
  const loop = startOutbox(service);
  await emit(...Array.from({ length: 10 }, (_, index) => incidentEvent(`m${index}`)));
  await eventually(() => expect(hanging.attempts).toHaveLength(4));
  await emit(incidentEvent('later'));
  await eventually(() => expect(healthy.messages).toHaveLength(11));
  expect((await hanging.log()).every(({ attempts }) => attempts === 0)).toBe(true);
  hanging.close();
  await loop.stop();
});

test('a slow receiver keeps its lease renewed, so that no other node sends the same event', async () => {
  const { service, clock, addChannel, emit, run } = await setUp();
  const hook = await addChannel();
  const leaseEnd = async () => (await service.db.first(service.db.query.selectFrom('channels').selectAll())).busy_until;
  hook.reply = async () => {
    hook.reply = () => {};
    clock.advance(LEASE_MS - 1);
    await eventually(async () => expect(await leaseEnd()).toBe(clock.now() + LEASE_MS));
    await run(2000);
  };
  await emit(incidentEvent('a'));
  await run();
  expect([hook.attempts.length, (await hook.log())[0].status]).toEqual([1, 'delivered']);
});

test('whatever the receiver does, every event arrives, and in order for its monitor', async () => {
  const steps = fc.array(fc.record({ monitor: fc.nat(2), wait: fc.nat(2) }), { minLength: 1, maxLength: 12 });
  const replies = fc.array(fc.constantFrom(0, 0, 500, 404, 429), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(steps, replies, async (plan, statuses) => {
      const { addChannel, emit, run } = await setUp();
      const hook = await addChannel();
      hook.reply = () =>
        statuses[hook.attempts.length - 1] ? { status: statuses[hook.attempts.length - 1] } : undefined;
      for (const [index, { monitor, wait }] of plan.entries()) {
        await emit(incidentEvent(`m${monitor}`, 'updated', { message: String(index) }));
        await run(wait * 1000);
      }
      await run(120_000, 10_000);
      for (const monitor of [0, 1, 2]) {
        const arrived = hook.messages
          .map(({ body }) => body.data)
          .filter((data) => data.monitor.name === `m${monitor}`);
        const sent = plan.flatMap((step, index) => (step.monitor === monitor ? [String(index)] : []));
        expect(arrived.map(({ incident }) => incident.message)).toEqual(sent);
      }
    }),
    { seed: 7, numRuns: 25 },
  );
});
