import { expect, test } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { outboxStatements } from '../../src/service/alerts/enqueue.ts';
import { dropOutdated } from '../../src/store/outbox.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { eventually } from '../support/eventually.ts';
import { eventsIn, failing, incidentRow, setUp, titlesIn } from './harness.ts';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(`m${index}`));

onEveryDatabase('a mass outage', ({ open }) => {
  test('reaches a slow webhook 64 at a time, in order for each monitor', async () => {
    const { service, addChannel, emit } = await setUp(await open());
    const hook = await addChannel();
    const held = new Map();
    let overtaken = 0;
    hook.reply = ({ body }) => {
      const { name } = body.data.monitor;
      if (held.has(name)) overtaken++;
      return new Promise((resolve) => held.set(name, resolve));
    };
    await emit(...many(130, (name) => [incidentEvent(name), incidentEvent(name, 'resolved')]).flat());
    const delivering = deliverDue(service);
    // Each round stands for the time that the receiver takes to answer.
    for (const inFlight of [4, 8, 16, 32, 64, 64]) {
      await eventually(() => expect(held.size).toBe(inFlight));
      const answers = [...held.values()];
      held.clear();
      if (hook.attempts.length > 150) hook.reply = () => {};
      for (const answer of answers) answer();
    }
    await delivering;
    expect([overtaken, hook.attempts.length]).toEqual([0, 260]);
    const arrived = eventsIn(hook.messages);
    expect(
      many(130, (name) => name).filter(
        (name) => arrived.indexOf(`${name} opened`) > arrived.indexOf(`${name} resolved`),
      ),
    ).toEqual([]);
  });

  test('is one chat message with the true count, and a later one gives the total', async () => {
    const { service, addChannel, statements, run } = await setUp(await open());
    const slack = await addChannel('slack');
    const events = many(2300, incidentEvent);
    for (const part of [events.slice(0, 2100), events.slice(2100)]) {
      await service.db.batch([...part.map((event) => incidentRow(service.db, event)), ...statements(part)]);
      await run(5000);
    }
    expect(titlesIn(slack.messages)).toEqual(['2100 servers are down', '200 servers are down (2300 in all)']);
    expect(slack.messages[0].text).toContain('2100 of them: No answer within 15 s. (timeout)');
    expect(slack.messages[0].text).toContain('http://localhost/incidents?open=true');
  });
});

test('a request that hangs delays no other monitor on the same webhook', async () => {
  const { service, addChannel, emit } = await setUp();
  const hook = await addChannel();
  let answer = null;
  const stuck = new Promise((resolve) => {
    answer = resolve;
  });
  hook.reply = ({ body }) => (body.data.monitor.name === 'stuck' ? stuck : undefined);
  await emit(incidentEvent('stuck'));
  const delivering = deliverDue(service);
  await eventually(() => expect(hook.attempts).toHaveLength(1));
  await emit(incidentEvent('stuck', 'resolved'), incidentEvent('other'));
  await eventually(() => expect(eventsIn(hook.messages)).toEqual(['other opened']));
  answer();
  await delivering;
  expect(eventsIn(hook.messages)).toEqual(['other opened', 'stuck opened', 'stuck resolved']);
});

test('a webhook that is down gets four requests a second, however many alerts wait', async () => {
  const { addChannel, emit, run } = await setUp();
  const hook = await addChannel();
  hook.reply = failing;
  await emit(...many(100, incidentEvent));
  await run(2000);
  expect(hook.attempts).toHaveLength(12);
});

test('monitors of one name are counted apart', async () => {
  const { addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  const events = many(3, incidentEvent);
  for (const { data } of events) data.monitor.name = 'gateway';
  await emit(...events);
  await run(4000);
  expect(titlesIn(slack.messages)).toEqual(['3 servers are down']);
});

test('grouping does not make an outage later than it is promised', async () => {
  const { service, tenant, clock, addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  const event = incidentEvent('hangs', 'opened', { startedAt: new Date(clock.now() - 45_000).toISOString() });
  await service.db.batch(
    outboxStatements(service, { tenantId: tenant.id, channels: null, confirmWithinMs: 60_000 }, [event]),
  );
  for (let index = 0; index < 7; index++) {
    await emit(incidentEvent(`m${index}`));
    await run(2000);
  }
  expect(titlesIn(slack.messages)).toEqual(['8 servers are down']);
});

test('monitors that become overdue over a whole interval are one message, which names the cause', async () => {
  const { addChannel, emit, run } = await setUp();
  const slack = await addChannel('slack');
  const overdue = { kind: 'blind', status: 'degraded', code: 'checks_overdue', message: 'The host is crowded.' };
  for (let sweep = 0; sweep < 12; sweep++) {
    await emit(...many(20, (name) => incidentEvent(`${name}_${sweep}`, 'opened', overdue)));
    await run(5000);
  }
  await run(10_000);
  expect(titlesIn(slack.messages)).toEqual(['240 servers cannot be checked']);
  expect(slack.messages[0].text).toContain('240 of them: The host is crowded. (checks_overdue)');
});

test('storing an attempt does not read the whole queue', async () => {
  const { db } = (await setUp()).service;
  // SQLite plans the statement's search like that of a select with the same condition.
  const { sql, parameters } = dropOutdated(db, { channelId: 'chn_1' });
  const select = `explain query plan select 1 from deliveries ${sql.slice(sql.indexOf(' where '))}`;
  const [search] = await db.all({ sql: select, parameters: parameters.slice(-1) });
  expect(search.detail).toContain('deliveries_to_resend');
});
