import { expect, test } from 'vitest';
import { mcpServer, workspace } from '../support/cli.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';

const TOOLS = [readOnlyTool('search'), tool('create')];
const callsTo = ({ requests }) =>
  requests.flatMap(({ rpc }) => (rpc?.method === 'tools/call' ? [[rpc.params.name, rpc.params.arguments]] : []));

test("--call proves that a tool works, and a failure is status 3 in the server's words", async () => {
  const server = await mcpServer({ tools: TOOLS });
  const check = () => workspace().cli(['check', server.url, '--call', 'search={"query":"a=b"}']);
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/✔ call search +\d+ ms/) });
  expect(callsTo(server)).toEqual([['search', { query: 'a=b' }]]);
  server.settings.onCall = () => textResult('database is down', { isError: true });
  expect(await check()).toMatchObject({ code: 3, stdout: expect.stringMatching(/✖ call search .*database is down/) });
});

test('a tool that is not read-only is called only with --allow-side-effects', async () => {
  const server = await mcpServer({ tools: TOOLS });
  const check = (...flags) => workspace().cli(['check', server.url, '--call', 'create', ...flags]);
  expect(await check()).toMatchObject({ code: 3, stdout: expect.stringContaining('not sent') });
  expect(callsTo(server)).toEqual([]);
  expect((await check('--allow-side-effects')).code).toBe(0);
  expect(callsTo(server)).toEqual([['create', {}]]);
});

test('among the servers of a config, a call goes only to the one that it names', async () => {
  const [docs, wiki] = [await mcpServer({ tools: TOOLS }), await mcpServer({ tools: TOOLS })];
  const { cli, write } = workspace();
  const from = ['check', '--json', '--from', write('urls.txt', `docs=${docs.url}\nwiki=${wiki.url}`)];
  expect(await cli([...from, '--call', 'search'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('SERVER:TOOL'),
  });
  const { json } = await cli([...from, '--call', 'wiki:{"tool":"search","expect":{"contains":"Q3"}}']);
  expect(json().map(({ status }) => status)).toEqual(['up', 'degraded']);
  expect([callsTo(docs).length, callsTo(wiki).length]).toEqual([0, 1]);
});

test("check and verify make a config's calls once, and lock and diff make none", async () => {
  const server = await mcpServer({ era: 'both', tools: TOOLS, onCall: () => textResult('Q3-report.txt') });
  const { cli, write, read } = workspace();
  const calls = [{ tool: 'search', arguments: { query: 'private-words' }, expect: { contains: 'Q3' } }];
  const config = write('mcp-lookout.yaml', { monitors: [{ name: 'docs', url: server.url, calls }] });
  await cli(['lock', '--from', config]);
  await cli(['diff', server.url, server.url]);
  expect(callsTo(server)).toEqual([]);
  expect(read('mcp-lookout.lock.json')).not.toContain('private-words');
  expect((await cli(['check', '--from', config])).code).toBe(0);
  expect((await cli(['verify'])).stdout).toContain('✔ docs: no changes; 1 call passed');
  expect(callsTo(server)).toHaveLength(2);

  server.settings.onCall = () => textResult('No matches found');
  const [text, junit] = await Promise.all([cli(['verify']), cli(['verify', '--format', 'junit'])]);
  expect([text.code, text.stdout]).toEqual([3, expect.stringMatching(/call search: .*Q3.*No matches found/)]);
  expect(junit.stdout).toMatch(/name="call search"><error/);
});

test.for([
  [['--call', 'search={query:hunter2}'], 'must be a JSON object'],
  [['--call', 'search {"a":"hunter2"}'], 'then = and its arguments'],
  [['--call', '{"tool":"search","expect":{"has":"hunter2"}}'], 'Call 1, expect'],
  [['--allow-side-effects'], 'needs --call'],
])('refuses %j before any request, without quoting it', async ([args, cause]) => {
  const server = await mcpServer();
  const { code, stderr } = await workspace().cli(['check', server.url, ...args]);
  expect([code, stderr, server.requests]).toEqual([2, expect.stringContaining(cause), []]);
  expect(stderr).not.toContain('hunter2');
});
