import { describe, expect, test } from 'vitest';
import { check, connect, InputError } from '../../src/hosts/node/library.ts';
import { withoutOwnerDetails } from '../../src/probe/redaction/owner-only.ts';
import { checkResultSchema } from '../../src/probe/result.ts';
import { readOnlyTool, startMcpServer, textResult, tool } from '../support/mcp-server.ts';
import { probeServer, started } from './support.ts';

const TOTAL = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };
const TOOLS = [readOnlyTool('search'), readOnlyTool('count', {}, { outputSchema: TOTAL }), tool('create')];
const search = { tool: 'search', arguments: { query: 'report' } };
const onCall = (handle) => (call) => call.rpc?.method === 'tools/call' && handle(call);
const sentCalls = (server) => server.requests.filter(({ rpc }) => /\/(call|get|read)$/.test(rpc?.method));
const start = (settings = {}) => started(startMcpServer({ tools: TOOLS, prompts: [], resources: [], ...settings }));
const fails = (code, message) => () => {
  throw Object.assign(new Error(message), { code });
};

describe.each(['stateless', 'handshake'])('in the %s era', (era) => {
  test('calls are made in order after the lists, and a failure does not stop the rest', async () => {
    const onCall = ({ arguments: args }) =>
      args?.query === 'bad' ? textResult('No database', { isError: true }) : null;
    const server = await start({ era, onCall });
    const calls = [
      search,
      { tool: 'search', arguments: { query: 'bad' } },
      { prompt: 'triage', arguments: { id: '1' }, expect: { contains: 'ok' } },
      { resource: 'orders://schema?key=abc', expect: { contains: 'ok' } },
    ];
    const result = await check(server.url, { calls });
    expect(result.calls.map(({ name, ok }) => [name, ok])).toEqual([
      ['search', true],
      ['search #2', false],
      ['triage', true],
      ['orders://schema', true],
    ]);
    expect(result).toMatchObject({ status: 'degraded', toolCount: 3 });
    expect(result.error).toEqual({
      code: 'mcp_call_failed',
      message: 'The call "search #2" failed.',
      detail: 'The tool returned an error: "No database".',
    });
    expect(checkResultSchema.parse(result)).toEqual(result);
    expect(JSON.stringify(withoutOwnerDetails(result))).not.toContain('No database');
    const methods = server.calls().filter((method) => method !== 'DELETE');
    expect(methods.slice(-5)).toEqual(['resources/list', 'tools/call', 'tools/call', 'prompts/get', 'resources/read']);
    expect(server.sessions.size).toBe(0);
  });

  test('nothing is called unless it was written down', async () => {
    const server = await start({ era, prompts: [{ name: 'p' }], resources: [{ uri: 'a://b', name: 'b' }] });
    expect(await check(server.url, { thorough: true, offer_capabilities: true })).not.toHaveProperty('calls');
    await connect(server.url);
    await expect(connect(server.url, { calls: [search] })).rejects.toThrow(InputError);
    expect(sentCalls(server)).toEqual([]);
  });

  test('a call on a connection that breaks is not sent again', async () => {
    const server = await start({ era, intercept: onCall((call) => call.response.destroy()) });
    const { calls } = await check(server.url, { calls: [search] });
    expect(calls).toMatchObject([{ ok: false, message: expect.stringContaining('broke off') }]);
    expect(sentCalls(server)).toHaveLength(1);
  });

  test('a call that outlasts the check is cancelled, and the next is not sent', async () => {
    const server = await start({ era, intercept: onCall((call) => call.stream().write(': wait\n\n') || true) });
    const { calls, error } = await check(server.url, { calls: [search, search], timeout: '2s' });
    expect(error.code).toBe('mcp_call_failed');
    expect(calls.map(({ message }) => message)).toEqual([
      "No result came within the check's timeout of 2 s, so the call was cancelled.",
      "Not sent: the check's timeout was used up.",
    ]);
    const cancelled = server.requests.filter(({ rpc }) => rpc?.method === 'notifications/cancelled');
    expect(cancelled.map(({ rpc }) => rpc.params.requestId)).toEqual(
      era === 'stateless' ? [] : [sentCalls(server)[0].rpc.id],
    );
    expect(server.sessions.size).toBe(0);
  });
});

test('a thorough check of both eras calls once', async () => {
  const server = await start({ era: 'both' });
  expect((await check(server.url, { calls: [search], thorough: true })).status).toBe('up');
  expect(sentCalls(server)).toHaveLength(1);
});

test.each([
  [{ tool: 'create' }, TOOLS, 'does not declare readOnlyHint'],
  [
    { tool: 'create' },
    [tool('create', {}, { annotations: { readOnlyHint: 'true' } })],
    'does not declare readOnlyHint',
  ],
  [{ tool: 'create' }, [readOnlyTool('create'), tool('create')], 'does not declare readOnlyHint'],
  [{ tool: 'gone', allow_side_effects: true }, TOOLS, 'does not list this tool'],
])('%j is not sent (%#)', async (call, tools, reason) => {
  const server = await start({ tools });
  const result = await check(server.url, { calls: [call] });
  expect(result).toMatchObject({ status: 'degraded', calls: [{ ok: false, latencyMs: null }] });
  expect(result.calls[0].message).toContain(reason);
  expect(sentCalls(server)).toEqual([]);
});

test('a tool that stops being read-only is no longer called, unless side effects are allowed', async () => {
  const server = await start();
  const { memory } = await probeServer(server, { calls: [search] });
  expect((await probeServer(server, { calls: [search], memory })).result.status).toBe('up');
  server.settings.tools = [tool('search')];
  await probeServer(server, { calls: [search], memory });
  expect(sentCalls(server)).toHaveLength(2);
  expect((await probeServer(server, { calls: [{ ...search, allow_side_effects: true }] })).result.status).toBe('up');
});

const structured = (value) => () => textResult('see the data', { structuredContent: value });
const TOO_LARGE = 'The result is too large to test as JSON. Choose arguments that return less than 1 MiB.';
const text = (value) => () => textResult(value);
test.each([
  [{ contains: 'Q3' }, text('Q3-report.txt'), null],
  [{ contains: 'Q3' }, structured({ files: ['"Q3"'] }), null],
  [{ contains: 'Q3' }, () => ({ content: [{ type: 'resource', resource: { uri: 'a://b', text: 'Q3' } }] }), null],
  [{ contains: 'Q3' }, text('No matches found'), 'Expected the result to contain "Q3", but got "No matches found".'],
  [{ contains: 'text' }, text('x'), 'Expected the result to contain "text", but got "x".'],
  [{ json: { total: 1 } }, structured({ total: 1, more: true }), null],
  [{ json: { total: 1 } }, text('{"total": 1}'), null],
  [{ json: { rows: [{ id: 2 }] } }, structured({ rows: [{ id: 1 }, { id: 2, name: 'b' }] }), null],
  [{ json: 42 }, text('42'), null],
  [{ json: { a: null } }, structured({}), 'Expected /a to be null, but got nothing.'],
  [{ json: { a: { total: 1 } } }, text('{"a":{"total":"1"}}'), 'Expected /a/total to be 1, but got "1".'],
  [{ json: { rows: [3] } }, structured({ rows: [1] }), 'Expected /rows to include [3], but got [1].'],
  [{ json: {} }, text('plain'), 'Expected JSON, but got "plain".'],
  [{ contains: 'a "b"' }, structured({ title: 'a "b"' }), null],
  [{ contains: 'Q3' }, text(`${'x'.repeat(2 ** 21)}Q3`), null],
  [{ json: {} }, structured({ text: 'x'.repeat(2 ** 20) }), TOO_LARGE],
  [{ json: Array(5000).fill(1) }, structured([...Array(200_000).fill(0), 1]), TOO_LARGE],
  [{ schema: TOTAL }, structured({ total: 1 }), null],
  [{ schema: TOTAL }, text('{}'), 'The result does not fit expect.schema: /total is required. It is {}.'],
  [{ error: true }, () => textResult('Denied', { isError: true }), null],
  [{ error: true, contains: 'Denied' }, fails(-32602, 'Denied'), null],
  [
    { error: true, contains: 'Denied' },
    fails(-32603, 'Boom'),
    'Expected the result to contain "Denied", but got "Boom".',
  ],
  [{ error: true }, text('done'), 'Expected a refusal, but got "done".'],
  [{ contains: 'Q3' }, () => textResult('Q3 failed', { isError: true }), 'The tool returned an error: "Q3 failed".'],
  [undefined, fails(-32603, 'No pool'), 'The server answered with JSON-RPC error -32603: "No pool".'],
  [undefined, () => ({ content: 'done' }), 'The result is malformed: {"resultType":"complete","content":"done"}.'],
  [{ within: '1m' }, text('ok'), null],
])('expectation %#', async (expectation, onCall, message) => {
  const { calls, status } = await check((await start({ onCall })).url, { calls: [{ ...search, expect: expectation }] });
  expect([calls[0].message, calls[0].ok, status]).toEqual([message, !message, message ? 'degraded' : 'up']);
});

test.each([{ type: 'int' }, { type: 5 }, { properties: { total: { type: 'int' } } }, { $ref: '#/$defs/gone' }])(
  'the expected schema %j is refused before anything is sent',
  async (schema) => {
    const { url, requests } = await start({ onCall: text('1') });
    await expect(check(url, { calls: [{ ...search, expect: { schema } }] })).rejects.toThrow(
      'Call 1, expect.schema: must be a valid JSON Schema',
    );
    expect(requests).toEqual([]);
  },
);

test('what a call returned is kept only on request', async () => {
  const server = await start({ onCall: text('{"total":1}') });
  const calls = [search, { tool: 'create' }];
  expect(JSON.stringify(await probeServer(server, { calls }))).not.toContain('total');
  const { callOutputs } = await probeServer(server, { calls, keepCallOutputs: true });
  expect(callOutputs).toEqual([{ text: '{"total":1}', json: { total: 1 } }, null]);
});

test('a late result fails `within`', async () => {
  const server = await start({ onCall: () => new Promise((resolve) => setTimeout(resolve, 300)) });
  const { calls } = await check(server.url, { calls: [{ ...search, expect: { within: '5ms' } }] });
  expect(calls[0].message).toBe(`Expected a result within 5 ms, but it took ${calls[0].latencyMs} ms.`);
});

test.each([
  [structured({ total: 1 }), null],
  [text('{"total":1}'), 'returned no structuredContent'],
  [structured({ total: 'one' }), "does not fit the tool's outputSchema: /total must be a number"],
])('a result must fit the outputSchema (%#)', async (onCall, fault) => {
  const { calls } = await check((await start({ onCall })).url, { calls: [{ tool: 'count' }] });
  expect(calls[0].message).toEqual(fault && expect.stringContaining(fault));
});

test.each([401, 502])('HTTP %i is a failure, and not the refusal that `error: true` expects', async (status) => {
  const server = await start({ intercept: onCall((call) => call.error(status, -32000, 'No')) });
  const result = await check(server.url, { calls: [{ ...search, expect: { error: true } }] });
  expect(result).toMatchObject({ status: 'degraded', calls: [{ message: `tools/call got HTTP ${status}: "No".` }] });
});

test('a throttled call is inconclusive, and ends the calls', async () => {
  const server = await start({ intercept: onCall((call) => call.send(429, '', { 'retry-after': '7' })) });
  const { result, retryAfterMs } = await probeServer(server, { calls: [search, search] });
  expect([result.status, result.error.code, retryAfterMs]).toEqual(['inconclusive', 'rate_limited', 7000]);
  expect(sentCalls(server)).toHaveLength(1);
});

test('a call follows no redirect, and is not sent where the lists were redirected to another origin', async () => {
  const other = await start();
  const redirect = (call) => call.send(307, '', { location: other.url });
  const server = await start({ intercept: onCall(redirect) });
  const firstCall = async () =>
    (await probeServer({ ...server, bystander: other }, { calls: [search] })).result.calls[0];
  expect((await firstCall()).message).toBe('tools/call got HTTP 307.');
  server.settings.intercept = redirect;
  expect((await firstCall()).message).toContain('Not sent: the URL redirects to another origin');
  expect(sentCalls(other)).toEqual([]);

  server.settings.intercept = (call) => call.path === '/mcp' && call.send(307, '', { location: '/mcp/' });
  expect((await firstCall()).ok).toBe(true);
});

test('2026-07-28 mirrors the name and the marked parameters in headers', async () => {
  const mirrored = (name, type = 'string') => ({ type, 'x-mcp-header': name });
  const properties = {
    region: mirrored('Region'),
    greeting: mirrored('Greeting'),
    padded: mirrored('Text'),
    literal: mirrored('Val'),
    none: mirrored('None'),
    page: { type: 'object', properties: { size: mirrored('Size', 'integer'), all: mirrored('All', 'boolean') } },
  };
  const server = await start({ tools: [readOnlyTool('sql', properties)] });
  const args = {
    region: 'us-west1',
    greeting: 'Hello, 世界',
    padded: ' padded ',
    literal: '=?base64?literal?=',
    none: null,
  };
  await check(server.url, { calls: [{ tool: 'sql', arguments: { ...args, page: { size: -7, all: false } } }] });
  const headers = Object.entries(sentCalls(server)[0].headers).filter(([name]) => /^mcp-(name|param)/.test(name));
  expect(Object.fromEntries(headers)).toEqual({
    'mcp-name': 'sql',
    'mcp-param-region': 'us-west1',
    'mcp-param-greeting': '=?base64?SGVsbG8sIOS4lueVjA==?=',
    'mcp-param-text': '=?base64?IHBhZGRlZCA=?=',
    'mcp-param-val': '=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=',
    'mcp-param-size': '-7',
    'mcp-param-all': 'false',
  });
});

test('a result that asks for more input fails, and the call is not repeated', async () => {
  const inputRequests = { name: { method: 'elicitation/create', params: {} } };
  const server = await start({ onCall: () => ({ resultType: 'input_required', inputRequests, requestState: 's' }) });
  const { calls } = await check(server.url, { calls: [search] });
  expect(calls[0].message).toBe('The server asked for more input ("elicitation/create"), which a check cannot give.');
  expect(sentCalls(server)).toHaveLength(1);
});

test('a task is awaited, and cancelled if it outlasts the check', async () => {
  const server = await start({
    era: 'handshake',
    capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } },
    tools: [readOnlyTool('search', undefined, { execution: { taskSupport: 'required' } })],
    onCall: ({ task }) => (task ? { task: { taskId: 't1', status: 'working' } } : fails(-32601, 'Needs a task')()),
    intercept: (call) => call.rpc?.method === 'tasks/result' && call.result(textResult('Q3')),
  });
  expect((await check(server.url, { calls: [{ ...search, expect: { contains: 'Q3' } }] })).status).toBe('up');
  expect(server.calls()).not.toContain('tasks/cancel');

  server.settings.intercept = (call) => call.rpc?.method === 'tasks/result';
  expect((await check(server.url, { calls: [search], timeout: '2s' })).calls[0].message).toContain('cancelled');
  expect(server.requests.find(({ rpc }) => rpc?.method === 'tasks/cancel').rpc.params).toEqual({ taskId: 't1' });
});

test('an excerpt is short, printable, and without arguments or credentials', async () => {
  const words = `\x1b[2J No row for jane.doe-account with opensesame at postgres://app:hunter2@db\n${'more '.repeat(999)}`;
  const server = await start({ onCall: fails(-32603, words) });
  const calls = [{ tool: 'search', arguments: { who: ['jane.doe-account'] } }];
  const [{ message }] = (await check(server.url, { calls, headers: { 'x-tenant': 'opensesame' } })).calls;
  expect(message).toContain('"\ufffd[2J No row for *** with *** at postgres://app:***@db more');
  expect(message.length).toBeLessThan(400);
});

test('a huge list of resources does not fail the calls', async () => {
  const server = await start({ resources: [{ uri: 'a://b', name: 'x'.repeat(17 * 2 ** 20) }] });
  const result = await check(server.url, { calls: [search], timeout: '1m' });
  expect(result).toMatchObject({ status: 'up', unreadable: ['resources'], calls: [{ ok: true }] });
});

test.each([
  [[{}], 'Call 1: needs exactly one of tool, prompt and resource.'],
  [[search, { tool: 'a', args: {} }], 'Call 2: Unrecognized key: "args".'],
  [[{ prompt: 'p', arguments: { id: 1 } }], 'Call 1, arguments.id: must be text'],
  [[{ tool: 'a', expect: { within: 'soon' } }], 'Call 1, expect.within: must be a duration'],
  [Array(21).fill(search), 'at most 20'],
])('a bad call is refused before anything is sent (%#)', async (calls, message) => {
  const server = await start();
  await expect(check(server.url, { calls })).rejects.toThrow(message);
  expect(server.requests).toEqual([]);
});
