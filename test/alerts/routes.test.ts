import { describe, expect, test } from 'vitest';
import { CHANNEL_TYPE_NAMES } from '../../src/alerts/channel-types.ts';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { outboxStatements } from '../../src/service/alerts/enqueue.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { startReceiver, TOKEN, WEBHOOK_SECRET } from '../support/receivers.ts';
import { startSite } from '../support/site.ts';

const HOOK = { type: 'webhook', url: 'https://hooks.example.com/in' };

async function setUp(options, account) {
  const started = await startSite(options);
  return { ...started, ...(await started.signUp(account)) };
}

test("an ntfy channel takes its topic from the topic's own URL", async () => {
  const { call } = await setUp();
  const { address, messages } = await startReceiver('ntfy');
  const create = (url) => call('POST', '/v1/channels', { type: 'ntfy', token: TOKEN, url });
  expect((await create(address.url)).body.error.message).toBe('topic: is required, unless url ends in it');
  await call('POST', `/v1/channels/${(await create(`${address.url}/ops`)).body.id}/test`);
  expect(messages).toMatchObject([{ body: { topic: 'ops' } }]);
});

test.each(CHANNEL_TYPE_NAMES)('a %s channel can be tested, and its address is never shown or stored', async (type) => {
  const { call, db, logs } = await setUp({ mailer: createMailer() });
  const receiver = await startReceiver(type);
  const created = await call('POST', '/v1/channels', { type, name: 'ops', ...receiver.address });
  expect(created).toMatchObject({ status: 201, body: { name: 'ops', type, status: 'active' } });
  const path = `/v1/channels/${created.body.id}`;
  expect((await call('POST', `${path}/test`)).body).toMatchObject({ delivered: true, error: null });
  expect(receiver.messages[0].text).toContain('ops');
  receiver.reply = () => ({ status: 500 });
  expect((await call('POST', `${path}/test`)).body).toMatchObject({ delivered: false, error: expect.any(String) });

  const log = await call('GET', `${path}/deliveries`);
  expect(log.body.items.map(({ status }) => status)).toEqual(['failed', 'delivered']);
  const rows = await Promise.all(
    ['channels', 'deliveries'].map((table) => db.all(db.query.selectFrom(table).selectAll())),
  );
  const visible = JSON.stringify([
    created,
    await call('GET', path),
    await call('GET', '/v1/channels'),
    log,
    rows,
    logs,
  ]);
  for (const secret of [TOKEN, WEBHOOK_SECRET]) expect(visible).not.toContain(secret);
  // The owner sees an e-mail's recipient, but it is not stored or logged in the clear.
  expect(created.body.email?.to).toBe(receiver.address.to);
  expect(JSON.stringify([rows, logs])).not.toContain('ops@example.com');
});

onEveryDatabase('channels', ({ open }) => {
  test('are created, paged, changed and deleted', async () => {
    const { call } = await setUp({ db: await open() });
    const ids = [];
    for (const name of ['c', 'a', 'b']) ids.push((await call('POST', '/v1/channels', { ...HOOK, name })).body.id);
    const first = (await call('GET', '/v1/channels?limit=2')).body;
    const second = (await call('GET', `/v1/channels?limit=2&cursor=${first.nextCursor}`)).body;
    expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['a', 'b', 'c']);
    expect(second.nextCursor).toBeNull();

    const path = `/v1/channels/${ids[0]}`;
    expect((await call('POST', '/v1/channels', { ...HOOK, name: 'a' })).body.error.message).toMatch(/^name: another/);
    expect((await call('PATCH', path, { name: 'a' })).body.error.message).toMatch(/^name: another/);
    expect((await call('PATCH', path, { name: 'd', kinds: ['drift'] })).body).toMatchObject({
      name: 'd',
      kinds: ['drift'],
    });
    expect((await call('PATCH', path, { kinds: null })).body.kinds).toEqual([
      'outage',
      'drift',
      'blind',
      'slow',
      'unstable',
      'certificate',
    ]);
    expect((await call('DELETE', path)).status).toBe(204);
    expect((await call('GET', path)).status).toBe(404);
  });
});

test("another tenant's channel does not exist", async () => {
  const { call, signUp, request } = await setUp();
  const path = `/v1/channels/${(await call('POST', '/v1/channels', HOOK)).body.id}`;
  const otherTenant = await signUp();
  for (const [method, tail] of [
    ['GET', ''],
    ['PATCH', ''],
    ['DELETE', ''],
    ['POST', '/test'],
    ['GET', '/deliveries'],
  ]) {
    expect((await otherTenant.call(method, path + tail)).status).toBe(404);
    expect((await request(method, path + tail)).status).toBe(401);
  }
  expect((await otherTenant.call('GET', '/v1/channels')).body.items).toEqual([]);
});

test('a secret that was made up is shown once, and outlives a change of URL', async () => {
  const { call } = await setUp();
  const { id, secret } = (await call('POST', '/v1/channels', HOOK)).body;
  const receiver = await startReceiver('webhook', { secret });
  expect((await call('PATCH', `/v1/channels/${id}`, { url: receiver.address.url })).body).not.toHaveProperty('secret');
  expect((await call('POST', `/v1/channels/${id}/test`)).body.delivered).toBe(true);
  expect(secret).toMatch(/^whsec_.{32}$/);
});

test('a token does not follow a channel to another origin', async () => {
  const { call } = await setUp();
  const { address } = await startReceiver('telegram');
  const { id } = (await call('POST', '/v1/channels', { type: 'telegram', ...address })).body;
  const moved = await call('PATCH', `/v1/channels/${id}`, { url: 'https://other.example.com' });
  expect(moved.body.error.message).toMatch(/^token: is not sent to another server/);
});

test('an optional token is kept, refused or removed, but never dropped silently', async () => {
  const { call } = await setUp();
  const { id } = (await call('POST', '/v1/channels', { type: 'ntfy', topic: 'ops', token: 'tk_1' })).body;
  const patch = async (changes) => (await call('PATCH', `/v1/channels/${id}`, changes)).body;
  expect((await patch({ topic: 'other' })).addressKeys).toEqual(['topic', 'token']);
  const url = 'https://ntfy.example.com';
  expect(Object.keys((await patch({ url })).error.fields)).toEqual(['token']);
  expect((await patch({ url, token: null })).addressKeys).toEqual(['topic', 'url']);
});

test.each([
  [{ type: 'irc' }, 'invalid_request', 'type: must be one of webhook'],
  [{ type: 'slack' }, 'invalid_request', 'url: '],
  [{ ...HOOK, url: 'ftp://example.com' }, 'invalid_request', 'url: must be an http'],
  [{ ...HOOK, secret: 'whsec_!' }, 'invalid_request', 'secret: must be base64'],
  [{ type: 'ntfy', topic: 'ops', token: '***' }, 'invalid_request', 'token: must be entered whole'],
  [{ ...HOOK, match: { 'a b': 'c' } }, 'invalid_request', 'match.a b: must start with a letter'],
  [{ ...HOOK, kinds: ['fire'] }, 'invalid_request', 'kinds.0: '],
  [{ ...HOOK, topic: 'x' }, 'invalid_request', 'topic: is not a known field'],
  [{ type: 'email', to: 'a@example.com, b@example.com' }, 'invalid_request', 'to: must be one e-mail address'],
  [{ type: 'email', to: 'a@example.com' }, 'invalid_request', 'url: is required'],
  [{ ...HOOK, url: 'http://127.0.0.1:8080' }, 'blocked_target', '--allow-private'],
  [{ ...HOOK, url: 'https://a:b@example.com' }, 'blocked_target', 'credentials'],
  [{ type: 'email', to: 'a@example.com', url: 'smtp://127.0.0.1' }, 'blocked_target', '--allow-private'],
])('%j is refused', async (body, code, message) => {
  const { call } = await setUp({ mailer: createMailer() }, { plan: 'pro', privateNetwork: false });
  const error = { code, message: expect.stringContaining(message) };
  expect(await call('POST', '/v1/channels', body)).toMatchObject({ status: 400, body: { error } });
});

test('plans below unlimited have a limit of channels', async () => {
  const { call } = await setUp({}, { plan: 'pro' });
  for (let index = 0; index < 25; index++) await call('POST', '/v1/channels', { ...HOOK, name: `c${index}` });
  expect((await call('POST', '/v1/channels', HOOK)).body.error.code).toBe('plan_limit');
});

describe('an e-mail address outside unlimited', () => {
  async function withRelay() {
    const inbox = await startReceiver('email');
    const mailer = createMailer({ relay: { url: new URL(inbox.address.url), from: 'operator@example.com' } });
    const started = await setUp({ mailer }, { plan: 'free', privateNetwork: false });
    const { service, tenant, clock, call } = started;
    const channel = { type: 'email', name: 'Buy pills', to: 'a@example.com', from: 'ceo@example.com' };
    const created = (await call('POST', '/v1/channels', channel)).body;
    async function alert(name) {
      await service.db.batch(outboxStatements(service, { tenantId: tenant.id, channels: null }, [incidentEvent(name)]));
      clock.advance(5000);
      await deliverDue(service);
    }
    return { ...started, inbox, created, alert, link: /\/v1\/channels\/\S+/.exec(inbox.messages[0].text)[0] };
  }

  test('gets alerts, and the incidents that are open, only once its owner confirms', async () => {
    const { inbox, created, alert, link, visitor } = await withRelay();
    const { get, post } = visitor();
    expect(created.status).toBe('unconfirmed');
    expect(inbox.messages[0].text).not.toContain('pills');
    const { html } = await get(link);
    expect(html).toContain(`<form method="post" action="${link}">`);
    expect(html).toContain('href="/assets/lookout.css');
    expect(html).not.toContain('pills');
    for (const reply of [await post(`${link}x`), await get(`${link}x`), await get(link.split('?')[0])]) {
      expect(reply).toMatchObject({ status: 404, html: expect.stringContaining('This link is incomplete') });
    }
    await alert('early');
    expect(inbox.messages).toHaveLength(1);
    for (const send of [post, get]) expect((await send(link)).html).toContain('Your address is confirmed');
    await alert('late');
    expect(inbox.messages.slice(1)).toMatchObject([
      {
        sender: 'operator@example.com',
        recipients: ['a@example.com'],
        text: expect.stringMatching(/\] 2 servers are down\nearly is down\r?\n.*late is down/s),
      },
    ]);
  });

  test('must confirm again when it changes, but not when the channel is renamed', async () => {
    const { created, link, visitor, call } = await withRelay();
    const path = `/v1/channels/${created.id}`;
    await visitor().post(link);
    expect((await call('PATCH', path, { name: 'mail' })).body.status).toBe('active');
    expect((await call('PATCH', path, { to: 'b@example.com' })).body.status).toBe('unconfirmed');
    expect((await visitor().post(link)).status).toBe(404);
  });

  test('cannot be flooded with requests to confirm', async () => {
    const { inbox, created, call } = await withRelay();
    const statuses = [];
    for (let index = 0; index < 20; index++)
      statuses.push((await call('POST', `/v1/channels/${created.id}/test`)).status);
    expect([statuses.at(-2), statuses.at(-1), inbox.messages.length]).toEqual([200, 429, 20]);
  });
});
