import { describe, expect, test } from 'vitest';
import { openingsOf } from '../../src/compat/clients/all.ts';
import { CLIENT_IDS } from '../../src/compat/vocabulary.ts';
import { connect } from '../../src/hosts/node/library.ts';
import { mcpServer, stdioServerPath, workspace } from '../support/cli.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { fresh, handshake, is } from '../support/wild/kit.ts';
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { PICKY_SERVERS } from './odd-servers.ts';
import { judge } from './support.ts';

/** These call from their vendor's network, so at a local URL they need setup at best. */
const HOSTED = ['claude', 'chatgpt', 'openai-api'];
const LOCAL_CLIENTS = CLIENT_IDS.filter((id) => !HOSTED.includes(id));

const withVerdict = ({ clients }, wanted) => clients.filter(({ verdict }) => verdict === wanted).map(({ id }) => id);
const findingIds = ({ findings }) => findings.map(({ id }) => id);
const clientOpenings = (server) => server.requests.filter((call) => is(call, 'initialize'));

test('each distinct opening is sent once, under our own name, and its session is closed', async () => {
  const server = await startMcpServer({ era: 'handshake' });
  const plain = await startMcpServer({ era: 'handshake' });
  const [result] = await Promise.all([judge(() => server), judge(() => plain, { openings: undefined })]);
  const handshakes = Object.values(openingsOf()).filter(({ revision }) => revision !== '2026-07-28');
  const distinct = new Set(handshakes.map(({ keepsFirstSessionId: _, ...sent }) => JSON.stringify(sent))).size;
  expect(distinct).toBeLessThan(CLIENT_IDS.length);
  expect(clientOpenings(server).length - clientOpenings(plain).length).toBe(distinct);
  expect(new Set(clientOpenings(server).map(({ rpc }) => rpc.params.clientInfo.name))).toEqual(
    new Set(['mcp-lookout']),
  );
  expect(server.requests.filter(({ headers }) => !headers['user-agent'].startsWith('mcp-lookout/'))).toEqual([]);
  expect(server.sessions.size).toBe(0);
  expect(withVerdict(result, 'works')).toEqual(LOCAL_CLIENTS);
});

test.for([
  ['no elicitation.form', ['claude-code', 'codex', 'vscode']],
  ['no title in clientInfo', ['claude-code', 'codex']],
  ['no roots', ['claude-code', 'vscode', 'gemini-cli', 'opencode']],
  ['no params in tools/list', ['codex', 'vscode', 'gemini-cli', 'python-sdk']],
  ['the version header on each request', ['gemini-cli']],
  ['one order of Accept', ['codex']],
  ['a session id that changes', ['vscode', 'gemini-cli', 'opencode', 'typescript-sdk-1']],
  ['Brotli for everyone', ['codex', 'python-sdk']],
  ['a bad tool for clients with roots', ['gemini-cli', 'opencode']],
])('a server that takes %s fails the clients that it concerns', async ([name, failing]) => {
  const result = await judge(PICKY_SERVERS[name]);
  expect([result.status, withVerdict(result, 'fails')]).toEqual(['up', failing]);
});

test('a failed opening names its step, and is only reported where its source is second hand', async () => {
  const { by } = await judge(PICKY_SERVERS['no elicitation.form']);
  expect(by.vscode.reasons[0].message).toMatch(/initialize got .*-32603.* VS Code cannot connect\.$/);
  expect([by.cursor.verdict, by.cursor.reasons[0].message]).toEqual([
    'unknown',
    expect.stringMatching(/It is reported/),
  ]);
});

test.for([
  ['a GET that gets 400', ['get-refused'], 'unknown'],
  ['a GET that gets 404', ['get-refused'], 'unknown'],
  ['a GET that gets JSON', ['get-not-a-stream'], 'works'],
  ['a GET whose headers never come', [], 'works'],
])('%s gives the findings %j', async ([name, findings, cursor]) => {
  const result = await judge(PICKY_SERVERS[name]);
  expect([findingIds(result), result.by.cursor.verdict, result.by.vscode.verdict]).toEqual([findings, cursor, 'works']);
  if (cursor === 'unknown') expect(result.by.cursor.reasons[0].message).toMatch(/reported that Cursor disconnects/);
});

test.for([
  ['stray-error-first', 'codex', 'fails opening'],
  ['stray-result-first', 'codex', 'fails opening'],
  ['stray-result-first', 'claude-code', 'works'],
  ['sse-log-first', 'codex', 'works'],
  ['sse-resumed', 'claude-code', 'works'],
  ['sse-resumed-after-a-break', 'claude-code', 'unknown cc-resume'],
  ['list-nameless-tool', 'claude-code', 'partial cc-nameless'],
  ['list-nameless-tool', 'codex', 'fails list-fails'],
  ['list-missing', 'claude-code', 'fails list-fails'],
])('on the server %s, %s gets: %s', async ([name, client, expected]) => {
  const { verdict, reasons } = (await judge(WILD_SERVERS.find(({ id }) => id === name).start)).by[client];
  expect([verdict, ...reasons.map(({ rule }) => rule)].join(' ')).toBe(expected);
});

describe('a server that does not close sessions', () => {
  const keepingSessions = (era, intercept = () => false) =>
    startMcpServer({ era, intercept: (call) => (call.method === 'DELETE' ? call.send(405) : intercept(call)) });

  test('gets three openings with a session, and the other clients are unknown', async () => {
    const server = await keepingSessions('both');
    const result = await judge(() => server);
    expect(server.sessions.size).toBe(6);
    expect([withVerdict(result, 'fails'), withVerdict(result, 'works')]).toEqual([[], ['claude-code', 'python-sdk']]);
    expect(result.by.vscode.reasons.map(({ rule }) => rule)).toEqual(['opening-untried']);
  });

  test('still has three named clients judged', async () => {
    const refusesTitle = (call) => call.rpc?.params?.clientInfo?.title && call.error(200, -32603, 'Internal error');
    const { clients } = await judge(() => keepingSessions('handshake', refusesTitle), {
      clients: ['vscode', 'zed', 'codex'],
    });
    expect(clients.map(({ verdict }) => verdict)).toEqual(['works', 'works', 'fails']);
  });

  test('is not taken for one without a handshake once it is full', async () => {
    const isFull = (call) => is(call, 'initialize') && call.error(400, -32000, 'Too many sessions');
    const result = await judge(() => keepingSessions('both', isFull));
    expect([findingIds(result), withVerdict(result, 'fails')]).toEqual([['session-limit'], []]);
  });
});

describe('a failure that is not down to the client', () => {
  /** Answers the opening of the check itself, and then as `answer` says. */
  const later = (answer) =>
    fresh(() => {
      let count = 0;
      return handshake({ intercept: (call) => is(call, 'initialize') && ++count > 3 && answer(call, count) });
    });

  test.for([
    ['throttling', later((call) => call.send(429))],
    ['a limit on sessions', later((call) => call.error(400, -32000, 'Too many sessions'))],
  ])('%s leaves every opening untried', async ([, start]) => {
    const result = await judge(start);
    expect(withVerdict(result, 'unknown')).toEqual(CLIENT_IDS);
    expect(result.by.vscode.reasons.map(({ rule }) => rule)).toEqual(['opening-untried']);
  });

  test('a passing 502 fails nobody', async () => {
    const result = await judge(later((call, count) => count === 5 && call.send(502)));
    expect(withVerdict(result, 'works')).toEqual(LOCAL_CLIENTS);
  });
});

test('an enum of numbers is a caveat for Cursor, and a rule without a source says so', async () => {
  const { by } = await judge(handshake({ tools: [tool('plot', { level: { type: 'number', enum: [0.25, 0.75] } })] }));
  expect(by.cursor).toMatchObject({ verdict: 'unknown', reasons: [{ message: expect.stringContaining('Gemini') }] });
  expect(by.chatgpt.reasons[0]).toMatchObject({ strength: 'inference', message: expect.stringContaining('We infer') });
});

describe('behind a token', () => {
  const tools = [tool('tag', { ids: { type: 'array' } })];

  test('the reason is printed once, and no client works', async () => {
    const { url } = await mcpServer({ era: 'both', token: 'a-secret-token', tools });
    const { code, stdout } = await workspace().cli(['connect', url]);
    expect([code, stdout.match(/wants a token and offers no OAuth/g).length]).toEqual([1, 1]);
    expect(stdout).not.toContain('✔ works');
    expect(stdout).toMatch(/^ +Each of Claude Code, .* needs one from you\.$/m);
  });

  test('with -H the tools are judged, and the setup carries the header but not the token', async () => {
    const { url } = await mcpServer({ era: 'both', token: 'a-secret-token', tools });
    const run = await workspace().cli(['connect', url, '-H', 'Authorization: Bearer a-secret-token', '--json']);
    const by = Object.fromEntries(run.json()[0].clients.map((client) => [client.id, client]));
    expect([by.vscode.reasons[0].rule, by.chatgpt.reasons[0].rule]).toEqual(['vs-items', 'gpt-header']);
    expect(by['gemini-cli']).toMatchObject({
      verdict: 'works',
      signIn: 'token',
      setup: expect.stringContaining('$MCP_TOKEN'),
    });
    expect(run.all).not.toContain('a-secret-token');
  });
});

test('a stdio server is judged by a process for each opening, and its setup hides a secret', async () => {
  const args = [stdioServerPath, '--api-key=sk-0123456789abcdef'];
  const result = await connect(
    { command: process.execPath, args, env: { TOOLS: 'a' } },
    { clients: ['codex', 'zed', 'chatgpt'], timeout: 60_000 },
  );
  expect(result.clients.map(({ verdict }) => verdict)).toEqual(['works', 'works', 'needs_setup']);
  expect(result.clients[0].setup).toMatch(/^codex mcp add \S+ -- .*stdio-server\.js --api-key=YOUR_SECRET$/);
});
