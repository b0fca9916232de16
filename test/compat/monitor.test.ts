import { expect, test } from 'vitest';
import { headlines, startMonitor } from '../monitors/harness.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';

const [search, fetch] = SAMPLE_TOOLS;
const withBoolean = [search, tool('fetch', { id: true })];
/** Changes to schemas are outside this scope, so only a client can raise drift. */
const watching = (clients, server = {}) =>
  startMonitor({ server: { era: 'both', ...server }, input: { clients, drift_scope: 'names' } });

test('a change that stops a listed client opens a drift incident, and fixing it closes that', async () => {
  const { target, check, read, events } = await watching(['typescript-sdk-1', 'typescript-sdk-2']);
  await check(6);
  target.settings.tools = withBoolean;
  await check(6);
  expect(await read()).toMatchObject({ state: 'degraded', openIncidents: [{ kind: 'drift' }] });
  const [{ data }] = await events();
  expect(data.incident.message).toMatch(/^This change stops it working in TypeScript SDK 1\. .*"fetch"/);

  target.settings.tools = [search, fetch];
  await check(6);
  expect(headlines(await events())).toEqual(['incident.opened drift', 'incident.resolved drift']);
});

test('it says what is only reported, and what only costs tools', async () => {
  const { target, check, events } = await watching(['claude-code', 'vscode']);
  await check(2);
  target.settings.tools = [search, tool('fetch', { 'filter[id]': { type: 'array' } })];
  await check(6);
  const { message } = (await events())[0].data.incident;
  expect(message).toContain('This change is reported to stop tools from working in Claude Code.');
  expect(message).toContain('This change stops it working in VS Code.');
});

test('a hosted client is watched on a local URL too', async () => {
  const { target, check, events } = await watching(['claude']);
  await check(4);
  target.settings.pageSize = 1;
  await check(6);
  expect((await events())[0].data.incident.message).toMatch(
    /^This change is reported to stop tools from working in Claude\./,
  );
});

test('it sees a server drop the handshake while its tools stay the same', async () => {
  const { target, check, events } = await watching(['codex', 'claude-code']);
  await check(6);
  target.settings.era = 'stateless';
  await check(7);
  const [opened, ...rest] = await events();
  expect(opened.data.incident.message).toMatch(/^This change stops it working in Codex CLI\./);
  expect(rest).toEqual([]);
});

test('a client that copes, one that failed from the start, and a transient fault raise nothing', async () => {
  const { target, check, events } = await watching(['typescript-sdk-1', 'typescript-sdk-2'], { tools: withBoolean });
  await check(6);
  target.settings.tools = [tool('search', { query: true }), withBoolean[1]];
  await check(6);
  target.settings.tools = [search, fetch];
  await check(6);
  target.settings.tools = withBoolean;
  await check(2);
  target.settings.tools = [search, fetch];
  await check(6);
  expect(await events()).toEqual([]);

  // Once it has been fixed, the fault of the first day counts as a regression.
  target.settings.tools = withBoolean;
  await check(6);
  expect(headlines(await events())).toEqual(['incident.opened drift']);
});

test('a list that was gone before it could be judged is judged when it returns', async () => {
  const { target, check, events } = await watching(['typescript-sdk-1'], { era: 'handshake' });
  await check(4);
  target.settings.tools = withBoolean;
  await check();
  target.settings.tools = [search, fetch];
  await check(3);
  target.settings.tools = withBoolean;
  await check(6);
  expect(headlines(await events())).toEqual(['incident.opened drift']);
});

test.for(['accept', 'unlist'])('the owner can %s it', async (way) => {
  const { target, check, read, events, call, path } = await watching(['gemini-cli']);
  await check();
  target.settings.tools = withBoolean;
  await check(6);
  const { toolsHash } = (await read()).lastCheck;
  const reply = await (way === 'accept'
    ? call('POST', `${path}/accept`, { tools_hash: toolsHash })
    : call('PATCH', path, { clients: ['vscode'] }));
  expect(reply.body).toMatchObject({ state: 'up', openIncidents: [] });
  await check(6);
  expect(headlines(await events())).toEqual(['incident.opened drift', 'incident.resolved drift']);
});

test('an unchanged server gets only the requests of a routine check', async () => {
  const { target, check } = await watching(['claude-code'], { era: 'stateless' });
  await check(3);
  target.requests.length = 0;
  await check(5);
  expect(target.calls()).toEqual(Array(5).fill(['tools/list', 'server/discover']).flat());
});

test('so does one that speaks both eras, in each in turn', async () => {
  const { target, check } = await watching(['claude-code']);
  await check(8);
  target.requests.length = 0;
  await check(6);
  const sent = (method) => target.calls().filter((it) => it === method).length;
  expect(['initialize', 'server/discover', 'tools/list'].map(sent)).toEqual([3, 3, 6]);
});

test('an unknown client id is refused by name', async () => {
  const { call, path } = await watching([]);
  const { status, body } = await call('PATCH', path, { clients: ['claude-kode'] });
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(/clients.*claude-code/s)]);
});

test("a problem that only a newer release's rules see is no regression", async () => {
  const { db, check, events } = await watching(['typescript-sdk-1'], { tools: withBoolean });
  await check();
  const progress = JSON.parse((await db.first(db.query.selectFrom('monitors').select('progress'))).progress);
  progress.health.clients = { accepted: { 'typescript-sdk-1': [] }, harms: [], familiar: [], stranger: null };
  await db.write(db.query.updateTable('monitors').set({ progress: JSON.stringify(progress) }));
  await check(6);
  expect(await events()).toEqual([]);
});
