import { expect, test, vi } from 'vitest';
import { clientAddress } from '../../src/api/client-address.ts';
import { startService } from '../support/service.ts';

const STATUS = '/v1/status?url=https://mcp.example.com/mcp';

test('a flood without a valid key stops before the database', async () => {
  const { db, request, clock } = await startService({ app: { rateLimit: 5 } });
  const reads = vi.spyOn(db, 'all');
  const writes = vi.spyOn(db, 'batch');
  const flood = (key) =>
    Promise.all(Array.from({ length: 50 }, () => request('GET', '/v1/drift?url=a.example', { key })));

  const replies = await flood('lk_guess');
  expect(replies.filter(({ status }) => status === 401)).toHaveLength(5);
  expect(replies.at(-1)).toMatchObject({ status: 429, body: { error: { code: 'rate_limited' } } });
  expect(replies.at(-1).headers.get('retry-after')).toBe('60');
  expect(reads).toHaveBeenCalledTimes(5);

  clock.advance(60_000);
  expect((await flood())[0].status).toBe(401);
  expect(reads).toHaveBeenCalledTimes(5);
  expect(writes).not.toHaveBeenCalled();
});

test.each([
  [0, 429],
  [1, 200],
])('with %i trusted proxies a new X-Forwarded-For gets %i', async (trustProxy, status) => {
  const { request } = await startService({ app: { rateLimit: 1, trustProxy } });
  await request('GET', STATUS, { headers: { 'x-forwarded-for': '198.51.100.1' } });
  expect((await request('GET', STATUS, { headers: { 'x-forwarded-for': '198.51.100.2' } })).status).toBe(status);
});

test.each([
  ['::ffff:198.51.100.1', undefined, 0, '198.51.100.1'],
  ['2001:db8:1:2:3:4:5:6', undefined, 0, '2001:db8:1:2::/64'],
  ['10.0.0.1', '192.0.2.66, 198.51.100.1', 1, '198.51.100.1'],
  ['10.0.0.1', '192.0.2.66, 198.51.100.1:4711, 10.0.0.2', 2, '198.51.100.1'],
  ['10.0.0.1', '[2001:DB8::7]:443', 1, '2001:db8::/64'],
  ['10.0.0.1', 'nonsense', 1, '10.0.0.1'],
  ['10.0.0.1', undefined, 1, '10.0.0.1'],
])('peer %s forwarding for %s through %i hops counts as %s', (peer, forwardedFor, hops, expected) => {
  expect(clientAddress(peer, forwardedFor, hops)).toBe(expected);
});

test.each(['/v1/check', '/mcp'])('%s stops reading a body at 1 MiB', async (path) => {
  const { app } = await startService();
  let sent = 0;
  const endless = new ReadableStream({
    pull(controller) {
      sent += 65_536;
      controller.enqueue(new Uint8Array(65_536));
    },
  });
  const response = await app.request(path, { method: 'POST', body: endless, duplex: 'half' }, { peer: '192.0.2.1' });
  expect([response.status, (await response.json()).error.code]).toEqual([413, 'too_large']);
  expect(sent).toBeLessThan(2 * 2 ** 20);
});

test.each([
  [{}, 'url: is required'],
  [{ url: 5 }, 'url: must be text'],
  [{ url: null }, 'url: is required'],
  [{ url: 'ftp://example.com' }, 'url: The URL must be http or https'],
  [{ url: 'https://a.example', includeTools: true }, 'includeTools: is not a known field'],
  [{ url: 'https://a.example', since: 'yesterday' }, 'since: '],
  [{ url: 'https://a.example', headers: { a: 'b\r\nc: d' } }, 'headers: '],
  ['{"url":', 'body: is not valid JSON'],
  ['[]', 'body: '],
])('the body %j is refused by name', async (body, message) => {
  const { request } = await startService();
  expect(await request('POST', '/v1/check', { body })).toMatchObject({
    status: 400,
    body: { error: { code: 'invalid_request', message: expect.stringContaining(message) } },
  });
});

test('null in a new object is a field left out', async () => {
  const { call } = await (await startService()).signUp();
  const input = { url: 'https://a.example.com', paused: true, name: null, headers: null, interval: null };
  expect((await call('POST', '/v1/monitors', input)).body.config).toMatchObject({
    name: 'a.example.com',
    interval: 60,
  });
});

test.each(['0', '31', 'x', '1.5'])('days=%s is refused', async (days) => {
  const { request } = await startService();
  expect((await request('GET', `${STATUS}&days=${days}`)).body.error.message).toMatch(/^days: /);
});

test('a bad key is refused even where none is needed', async () => {
  const { request } = await startService();
  expect((await request('GET', STATUS, { key: 'lk_wrong' })).status).toBe(401);
});
