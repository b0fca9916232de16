import { mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { CONFIG_LEASE_MS, ConfigFile } from '../../src/hosts/node/config/watch.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { outboxStatements } from '../../src/service/alerts/enqueue.ts';
import { pruneAsOf } from '../../src/service/housekeeping.ts';
import { storedLocations } from '../../src/service/locations/table.ts';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { storedPlans } from '../../src/service/stored-plans.ts';
import { startTarget } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { startServer, tool } from '../support/mcp-server.ts';
import { startReceiver, WEBHOOK_SECRET } from '../support/receivers.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';

const monitor = (name, more = '') => `  - { name: ${name}, url: "https://${name}.example.com/mcp"${more} }\n`;
const channel = (name, url = 'https://hooks.example.com/in') => `  - { name: ${name}, type: slack, url: "${url}" }\n`;
const FIRST = `monitors:\n${monitor('a')}${monitor('b', ', channels: [ops]')}channels:\n${channel('ops')}`;

async function setUp(text, db) {
  const started = await startService({ db });
  const { call, tenant } = await started.signUp({ name: 'default' });
  const folder = mkdtempSync(join(tmpdir(), 'lookout-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  async function startNode(name, content) {
    const path = join(folder, `${name}.yaml`);
    writeFileSync(path, content);
    const file = new ConfigFile(started.service, path, name);
    await file.start();
    const settle = () => file.poll().then(() => file.poll());
    /** Saves as editors do: another file is renamed over it. */
    function save(next) {
      writeFileSync(`${path}~`, next);
      renameSync(`${path}~`, path);
      return settle();
    }
    return { file, path, settle, save };
  }

  const list = async (what) => (await call('GET', `/v1/${what}`)).body.items;
  const names = async (what = 'monitors') => (await list(what)).map(({ name }) => name);
  const errors = () => started.logs.filter(({ level }) => level === 'error').map(({ message }) => message);
  return { ...started, ...(await startNode('one', text)), call, tenant, startNode, list, names, errors };
}

onEveryDatabase('the config file', ({ open }) => {
  test('is matched by name, and leaves alone what the API made', async () => {
    const { call, save, list, names, errors } = await setUp(FIRST, await open());
    await call('POST', '/v1/monitors', { name: 'own', url: 'https://own.example.com' });
    await call('POST', '/v1/channels', { name: 'own', type: 'slack', url: 'https://hooks.example.com/own' });
    const [a] = await list('monitors');
    const [ops] = await list('channels');
    expect((await call('DELETE', `/v1/channels/${ops.id}`)).status).toBe(409);

    await save(
      `monitors:\n${monitor('a', ', interval: 5m, channels: [own, new]')}${monitor('c')}channels:\n${channel('new')}`,
    );
    expect(errors()).toEqual([]);
    expect([await names(), await names('channels')]).toEqual([
      ['a', 'c', 'own'],
      ['new', 'own'],
    ]);
    expect((await list('monitors'))[0]).toMatchObject({ id: a.id, managed: true, config: { interval: 300 } });
    await save(FIRST);
    expect(await names('channels')).toEqual(['ops', 'own']);
  });

  /** One monitor of the file, whose server has drifted from its baseline. */
  async function setUpDrifted() {
    const target = await startTarget();
    const file = (name) =>
      `monitors:\n  - { name: ${name}, url: "${target.url}", confirm_for: 0, webhook_url: "${target.origin}" }`;
    const started = await setUp(file('docs'), await open());
    const [{ id }] = await started.list('monitors');
    const check = async () => (await started.call('POST', `/v1/monitors/${id}/check`)).body.monitor;
    await check();
    target.settings.tools = [tool('search')];
    for (let i = 0; i < 3; i++) {
      started.clock.advance(1000);
      await check();
    }
    return { ...started, id, file, check };
  }

  test('keeps the baseline and the open incident of a monitor that is renamed', async () => {
    const { id, file, save, list } = await setUpDrifted();
    await save(file('manual'));
    expect(await list('monitors')).toMatchObject([{ id, name: 'manual', openIncidents: [{ kind: 'drift' }] }]);
  });

  test.each(['docs', 'manual'])('gives a monitor that returns as %s its baseline and history', async (name) => {
    const { id, file, save, list, check, call, clock, service, errors } = await setUpDrifted();
    await save('monitors: []');
    expect([await list('monitors'), await list('channels'), await runDue(service)]).toEqual([[], [], []]);
    clock.advance(6 * DAY_MS);
    await pruneAsOf(service, clock.now());
    await save(file(name));
    expect([errors(), await list('channels'), await runDue(service)]).toMatchObject([
      [],
      [{ monitorId: id }],
      ['stored'],
    ]);
    expect(await check()).toMatchObject({ id, name, managed: true, drift: { removed: ['fetch'] } });
    expect((await call('GET', `/v1/monitors/${id}/incidents`)).body.items).toMatchObject([{ resolution: 'deleted' }]);
  });

  test('forgets a monitor a week after it left', async () => {
    const { id, file, save, list, clock, service } = await setUpDrifted();
    await save('monitors: []');
    clock.advance(7 * DAY_MS + 1);
    await pruneAsOf(service, clock.now());
    for (const table of ['removed_monitors', 'incidents', 'pins', 'spans', 'snapshots'])
      expect(await service.db.all(service.db.query.selectFrom(table).selectAll())).toEqual([]);
    await save(file('docs'));
    expect((await list('monitors'))[0].id).not.toBe(id);
  });

  test('declares locations, and keeps one that a monitor names', async () => {
    const oslo = (url) => `locations:\n  - { name: oslo, url: "${url}", secret: a-location-secret-for-tests }\n`;
    const monitors = `monitors:\n${monitor('a', ', locations: [local, oslo]')}`;
    const { service, save, errors } = await setUp(monitors + oslo('https://oslo.example.com'), await open());
    await save(monitors);
    await save(monitors + oslo('http://203.0.113.9'));
    expect(errors()).toEqual([
      expect.stringMatching(/locations.*there is no location named oslo/),
      expect.stringMatching(/url.*may use http only on loopback/),
    ]);
    expect(await storedLocations(service)).toMatchObject([{ name: 'oslo', url: 'https://oslo.example.com' }]);
  });

  test('is applied again by an owner that was paused while another came and went', async () => {
    const first = await setUp(FIRST, await open());
    first.clock.advance(CONFIG_LEASE_MS);
    const second = await first.startNode('two', `monitors:\n${monitor('x')}`);
    expect(await first.names()).toEqual(['x']);
    await second.file.releaseLease();
    await first.file.renewLease().then(first.settle);
    expect(await first.names()).toEqual(['a', 'b']);
  });

  test('has one owner among nodes, until that one stops or dies', async () => {
    const first = await setUp(FIRST, await open());
    const second = await first.startNode('two', `monitors:\n${monitor('x')}`);
    const tick = ({ file, settle }) => file.renewLease().then(settle);
    await second.save(`monitors:\n${monitor('y')}`);
    first.clock.advance(CONFIG_LEASE_MS - 1);
    await tick(second);
    expect(await first.names()).toEqual(['a', 'b']);

    first.clock.advance(1);
    await tick(second);
    await tick(first);
    await first.file.releaseLease();
    await tick(first);
    expect(await first.names()).toEqual(['y']);

    await second.file.releaseLease();
    await tick(first);
    expect(await first.names()).toEqual(['a', 'b']);
  });
});

const SOUND = `plans: { free: { monitors: 9 } }\nchannels:\n${channel('other')}monitors:\n${monitor('c')}`;

test.each([
  ['', 'one.yaml is empty'],
  [`${SOUND}  - { name: d`, 'one.yaml:6: not valid YAML'],
  [SOUND + monitor('d', ', channels: [ops]'), 'one.yaml:6: monitors[1].channels: there is no channel named "ops"'],
  [SOUND + monitor('d', ', interval: 4s'), 'one.yaml:6: monitors[1].interval: the fastest'],
  [`${SOUND}defaults:\n  locations: [mars]`, 'one.yaml:7: defaults.locations: there is no location named mars'],
  [`${SOUND}  - url: https://192.0.2.1/mcp`, 'one.yaml:6: monitors[1].url: Refused to connect'],
  [SOUND + monitor('d', ', webhook_url: "https://192.0.2.1"'), 'one.yaml:6: monitors[1].webhook_url: Refused'],
  [`channels:\n${channel('new')}${channel('ops', 'https://192.0.2.1')}`, 'one.yaml:3: channels[1].url: Refused'],
  ['plans:\n  pro:\n    monitors: many', 'one.yaml:3: plans.pro.monitors: must be a whole number or unlimited'],
])('a bad file changes nothing, and says why once: %#', async (text, message) => {
  const { save, settle, names, errors, service } = await setUp(FIRST);
  await save(text);
  await settle();
  expect(errors()).toEqual([expect.stringContaining(message)]);
  expect([await names(), await names('channels'), service.plans]).toEqual([['a', 'b'], ['ops'], DEFAULT_PLANS]);
  await save(SOUND);
  expect(await names()).toEqual(['c']);
});

test('a file that is being written is not read, nor is one that is missing', async () => {
  const { file, path, settle, names, errors } = await setUp(FIRST);
  writeFileSync(path, `monitors:\n${monitor('a')}`);
  await file.poll();
  expect(await names()).toEqual(['a', 'b']);
  rmSync(path);
  await settle();
  expect([await names(), errors()]).toEqual([['a', 'b'], [expect.stringContaining('Cannot read')]]);
  writeFileSync(`${path}.real`, `monitors:\n${monitor('linked')}`);
  symlinkSync(`${path}.real`, path);
  await settle();
  expect(await names()).toEqual(['linked']);
});

test('a change that met a failing database is tried again', async () => {
  const { service, save, settle, names } = await setUp(FIRST);
  const { batch } = service.db;
  service.db.batch = () => Promise.reject(new Error('The disk is full.'));
  await expect(save(SOUND)).rejects.toThrow('disk');
  service.db.batch = batch;
  await settle();
  expect(await names()).toEqual(['c']);
});

test('a channel that leaves the file still sends its queued alerts', async () => {
  const slack = await startReceiver('slack');
  const { service, tenant, clock, save } = await setUp(`channels:\n${channel('ops', slack.address.url)}`);
  await service.db.batch(outboxStatements(service, { tenantId: tenant.id, channels: null }, [incidentEvent('docs')]));
  await save(`channels:\n${channel('other', `${slack.address.url}/other`)}`);
  clock.advance(5000);
  await deliverDue(service);
  expect(slack.messages.map(({ body }) => body.text)).toEqual(['docs is down']);
});

test('a webhook is signed only with a secret that its owner knows', async () => {
  const [plain, signed, adopted] = await Promise.all(
    [1, 2, 3].map(async () => {
      const receiver = await startServer((request) => request.send(204));
      onTestFinished(() => receiver.close());
      return receiver;
    }),
  );
  const hook = (name, { origin }, more = '') => `  - { name: ${name}, type: webhook, url: "${origin}"${more} }\n`;
  const first = `channels:\n${hook('plain', plain)}${hook('signed', signed, `, secret: ${WEBHOOK_SECRET}`)}`;
  const { service, tenant, call, save } = await setUp(first);
  const { secret } = (await call('POST', '/v1/channels', { name: 'adopted', type: 'webhook', url: adopted.origin }))
    .body;
  await save(first + hook('adopted', adopted));
  await service.db.batch(outboxStatements(service, { tenantId: tenant.id, channels: null }, [incidentEvent('docs')]));
  await deliverDue(service);

  expect(plain.requests[0].headers).not.toHaveProperty('webhook-signature');
  for (const [receiver, key] of [
    [signed, WEBHOOK_SECRET],
    [adopted, secret],
  ]) {
    const { headers, rpc } = receiver.requests[0];
    const sentAt = new Date(headers['webhook-timestamp'] * 1000);
    expect(headers['webhook-signature']).toBe(
      new Webhook(key).sign(headers['webhook-id'], sentAt, JSON.stringify(rpc)),
    );
  }
});

test('a channel that is renamed stays the same channel', async () => {
  const { save, list } = await setUp(`channels:\n${channel('ops')}`);
  const [{ id }] = await list('channels');
  await save(`channels:\n${channel('elsewhere', 'https://hooks.example.com/else')}${channel('team')}`);
  expect((await list('channels')).map((it) => [it.name, it.id === id])).toEqual([
    ['elsewhere', false],
    ['team', true],
  ]);
});

test('a channel that a monitor of the API names cannot leave the file', async () => {
  const { call, save, errors } = await setUp(FIRST);
  await call('POST', '/v1/monitors', { name: 'own', url: 'https://own.example.com', channels: ['ops'] });
  await save(SOUND);
  expect(errors()).toEqual([
    expect.stringContaining('one.yaml:2: channels: The monitor own still lists the channel ops'),
  ]);
});

test('plans change the limits on every node, and return to their defaults', async () => {
  const plans =
    'plans:\n  free: { monitors: 0 }\n  team: { checks_per_day: unlimited, fastest_interval: 10s, stored_mib: 2 }';
  const { service, signUp, save } = await setUp(plans);
  const team = { ...DEFAULT_PLANS.free, checksPerDay: Infinity, fastestIntervalMs: 10_000, storedBytes: 2 ** 21 };
  expect(await storedPlans(service.db)).toMatchObject({ team, pro: DEFAULT_PLANS.pro });
  const create = async (plan) =>
    (await (await signUp({ plan })).call('POST', '/v1/monitors', { url: 'https://a.example.com' })).status;
  expect([await create('free'), await create('team')]).toEqual([403, 201]);
  await save('monitors: []');
  expect([service.plans, await storedPlans(service.db)]).toEqual([DEFAULT_PLANS, DEFAULT_PLANS]);
});
