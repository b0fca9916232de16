import { expect, test } from 'vitest';
import { createSite } from '../../src/hosts/site.ts';
import { readOnlyTool, textResult } from '../support/mcp-server.ts';
import { createAuthority } from '../support/tls.ts';
import { startMonitor } from './harness.ts';

test("the server's words reach only the owner, and arguments and keys reach nobody", async () => {
  const authority = await createAuthority();
  const tls = { ca: authority.cert, ...(await authority.issue({ hosts: ['monitor'] })) };
  const { service, check, call, path, read, events, target, created, signUp, logs, key } = await startMonitor({
    server: { tls: await authority.issue(), tools: [readOnlyTool('search')] },
    input: { name: 'orders', tls, calls: [{ tool: 'search', arguments: { query: 'argument-secret' } }] },
  });
  const url = `${target.origin}/path-secret/mcp?token=query-secret`;
  expect((await call('POST', '/v1/status-pages', { slug: 'main', title: 'Main', monitors: [created.id] })).status).toBe(
    201,
  );
  await check();
  target.settings.onCall = ({ arguments: { query } }) => textResult(`call-words for ${query}`, { isError: true });
  await check(3);
  target.settings.intercept = (request) => request.error(200, -32603, 'server-words');
  await check(3);

  const site = createSite(service, { rateLimit: 0 });
  const readAll = (paths, key) =>
    Promise.all(
      paths.map(async (address) => {
        const headers = { host: 'localhost', ...(key && { authorization: `Bearer ${key}` }) };
        return (await site.request(address, { headers }, { peer: '203.0.113.7' })).text();
      }),
    );
  const incident = `${path}/incidents/${(await read()).openIncidents[0].id}`;
  const byUrl = ['status', 'tools', 'drift'].map((route) => `/v1/${route}?url=${encodeURIComponent(url)}`);
  const api = [path, `${path}/failures`, incident, '/v1/monitors', '/v1/incidents', '/metrics', ...byUrl];
  const pages = ['/status/main', '/status/main/feed.atom', `/status/main/${created.id}.svg`];

  const forOwner = JSON.stringify([await readAll(api, key), await events()]);
  const forPublic = await readAll([...pages, ...api]);
  const forOthers = JSON.stringify([forPublic, await readAll(api, (await signUp()).key), logs]);
  expect(forOwner).toMatch(/call-words/);
  expect(forOwner).toMatch(/server-words/);
  expect(forPublic[0]).toContain('orders');
  expect(forOthers).not.toMatch(/(call|server)-words/);
  for (const secret of ['argument-secret', tls.key.split('\n')[1]]) expect(forOwner + forOthers).not.toContain(secret);
});

test('incidents and alerts are stored without the secrets that a server echoes', async () => {
  const { db, check, target } = await startMonitor({
    server: { tools: [readOnlyTool('search')] },
    input: { headers: { 'X-Team': 'header-secret' }, calls: [{ tool: 'search', arguments: { q: 'argument-secret' } }] },
  });
  const echo = ({ path, headers, rpc }) => `Echo of ${path} ${headers['x-team']} ${rpc?.params?.arguments?.q}`;
  await check();
  target.settings.onCall = (_, call) => textResult(`call ${echo(call)}`, { isError: true });
  await check(3);
  target.settings.intercept = (call) => call.send(500, `page ${echo(call)}`);
  await check(3);

  const tables = ['monitors', 'incidents', 'incident_rounds', 'incident_notes', 'deliveries'];
  const stored = JSON.stringify(
    await Promise.all(tables.map((table) => db.all(db.query.selectFrom(table).selectAll()))),
  );
  expect(stored).toContain('call Echo of');
  expect(stored).toContain('page Echo of');
  expect(stored).not.toMatch(/(path|query|header|argument)-secret/);
});
