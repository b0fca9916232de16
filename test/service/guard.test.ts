import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { countRows } from '../../src/store/queries.ts';
import { usageByDay } from '../../src/store/usage.ts';
import { startService } from '../support/service.ts';
import { PUBLIC_ADDRESS, startTarget } from './target.ts';

const BLOCKED = { status: 400, body: { error: { code: 'blocked_target' } } };

/** Look-ups get `answers` in turn. Whatever is dialled is only recorded: the connection goes to the test's own server. */
async function setUp(...answers) {
  const target = await startTarget();
  const dialled = [];
  const network = createNodeNetwork({
    resolve: async () => (answers.length > 1 ? answers.shift() : answers[0]),
    dial(addresses) {
      dialled.push(...addresses);
      return connect(target.port, '127.0.0.1');
    },
  });
  const lookout = await startService({ network });
  const check = (url, options) => lookout.request('POST', '/v1/check', { body: { url }, ...options });
  return { ...lookout, target, dialled, check };
}

test.each([
  'http://127.0.0.1/',
  'http://2130706433/',
  'http://10.0.0.1/',
  'http://100.64.0.1/',
  'http://[::1]/',
  'http://[fe80::1]/',
  'http://[::ffff:10.0.0.1]/',
  'http://[64:ff9b::a00:1]/',
  'http://intranet/',
  'http://db.internal/',
  'http://mcp.example.com:6379/',
])('%s is refused and never dialled', async (url) => {
  const { check, dialled } = await setUp([PUBLIC_ADDRESS]);
  expect(await check(url)).toMatchObject(BLOCKED);
  expect(dialled).toEqual([]);
});

test.each([[['10.0.0.1']], [[PUBLIC_ADDRESS, '10.0.0.1']]])(
  'a name that resolves to %j is never dialled, stored or charged',
  async (addresses) => {
    const { check, dialled, db } = await setUp(addresses);
    expect(await check('http://mcp.example.com/mcp')).toMatchObject(BLOCKED);
    expect(dialled).toEqual([]);
    expect(await countRows(db, 'endpoints')).toBe(0);
    expect(await usageByDay(db)).toMatchObject([{ checks: 0 }]);
  },
);

test('a name that changes its answer is dialled only at the address that was judged', async () => {
  const { check, dialled } = await setUp([PUBLIC_ADDRESS], ['10.0.0.1']);
  expect((await check('http://mcp.example.com/mcp')).body.status).toBe('up');
  expect(await check('http://mcp.example.com/mcp')).toMatchObject(BLOCKED);
  expect(dialled).toEqual([PUBLIC_ADDRESS]);
});

test('a redirect to a private address is refused, and the request before it is charged', async () => {
  const { check, dialled, target, db } = await setUp([PUBLIC_ADDRESS], ['10.0.0.1']);
  Object.assign(target, { status: 307, headers: { location: 'http://inside.example.com/mcp' } });
  expect(await check('http://mcp.example.com/mcp')).toMatchObject(BLOCKED);
  expect(dialled).toEqual([PUBLIC_ADDRESS]);
  expect(await usageByDay(db)).toMatchObject([{ checks: 1 }]);
});

test('an opened range is for trusted tenants alone, and opens nothing else', async () => {
  const { check, target, signUp, dialled } = await setUp(['127.0.0.1']);
  const refusal = await check(target.url, await signUp({ plan: 'pro', privateNetwork: false }));
  expect(refusal).toMatchObject(BLOCKED);
  expect(refusal.body.error.message).toContain('--allow-private');
  for (const trusted of [await signUp({ plan: 'unlimited', privateNetwork: false }), await signUp({ plan: 'free' })]) {
    expect((await check('http://intranet:6379/mcp', trusted)).body.status).toBe('up');
    expect(await check('http://10.0.0.1/mcp', trusted)).toMatchObject(BLOCKED);
  }
  expect(dialled).toEqual(['127.0.0.1', '127.0.0.1']);
});
