import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { driftChanges, usageSummary } from '../../src/drift/describe.ts';
import { narrowDrift } from '../../src/drift/summary.ts';
import { judgeUsage } from '../../src/hosts/node/usage.ts';
import { FragmentScanner } from '../../src/usage/fragments.ts';
import { nameMatcher } from '../../src/usage/names.ts';
import { Usage } from '../../src/usage/usage.ts';
import { diffSnapshots } from '../drift/diff.ts';
import { judge, readPairs, runs } from '../drift/judge.ts';
import { object, string } from '../drift/schema-cases.ts';
import { needCorpus } from '../support/needs.ts';
import { jsonLines, otlpExport, request, span, transcriptLine } from './recordings.ts';

const search = (modes, more = {}) => ({
  name: 'search',
  inputSchema: object({ query: string(), mode: { enum: modes }, ...more }, { required: ['query'] }),
});
const plain = (name) => ({ name, inputSchema: object({}) });

function server(before, after, name = 'docs') {
  const snapshots = { before: { tools: before }, after: { tools: after } };
  return { name, ...snapshots, drift: diffSnapshots(snapshots.before, snapshots.after) };
}

const docs = server(
  [search(['fast', 'deep'], { limit: { type: 'integer' } }), plain('fetch'), plain('ping')],
  [search(['fast']), plain('ping')],
);

async function driftWith(text, compared = docs) {
  const usage = new Usage([compared]);
  await usage.read('calls', [text]);
  return usage.drifts()[0];
}
const changeLines = (drift) => driftChanges(drift).map(({ label, name, message }) => `${label} ${name}: ${message}`);

describe('a drift held against recorded calls', () => {
  test('passes when no call meets a break', async () => {
    const drift = await driftWith(jsonLines([request('search', { query: 'a', mode: 'fast' }), request('ping')]));
    expect(drift.severity).toBe('compatible');
    expect(drift.modified[0].usage).toEqual({ calls: 1, broken: 0 });
    expect(changeLines(drift)).toEqual([
      'unused fetch: the tool was removed',
      'unused search: parameter limit was removed',
      'unused search: mode no longer accepts "deep"',
    ]);
    expect(usageSummary(drift)).toBe('This breaks none of your 2 recorded calls.');
  });

  test('fails for the break that a call meets, and names its line and parameter but no value', async () => {
    const calls = [request('search', { query: 'a' }), request('search', { query: 'hunter2', mode: 'deep' })];
    const drift = await driftWith(jsonLines(calls));
    expect(drift.severity).toBe('breaking');
    expect(changeLines(drift)).toContain('unused search: parameter limit was removed');
    expect(driftChanges(drift)[0]).toMatchObject({
      label: 'breaking',
      usageNote: 'breaks 1 of 2 recorded calls: calls:2 (mode)',
    });
    expect(JSON.stringify(drift)).not.toContain('hunter2');
    expect(narrowDrift(drift, (name) => name === 'fetch')).toMatchObject({
      severity: 'compatible',
      usage: { broken: 0 },
    });
  });

  test.each([
    ['a removed parameter that the new schema lets through', request('search', { query: 'a', limit: 1 }), 1],
    ['a removed tool', request('fetch', {}), 1],
    ['a call that the old schema refused too', request('search', { mode: 'deep' }), 0],
  ])('%s', async (_, call, broken) => {
    const drift = await driftWith(jsonLines([call]));
    expect([drift.usage.broken, drift.severity]).toEqual([broken, broken ? 'breaking' : 'compatible']);
  });

  test('is judged as without them when no call is to that server', async () => {
    const drift = await driftWith(jsonLines([transcriptLine('mcp__github__search', { query: 'a' })]));
    expect(drift).toEqual({ ...docs.drift, usage: { calls: 0, broken: 0, tools: [] } });
    expect(usageSummary(drift)).toMatch(/^No recorded call/);
  });

  test('keeps every input break of a tool whose arguments were not recorded', async () => {
    const drift = await driftWith(jsonLines([otlpExport([span('search'), span('search', '{"query":"cut sh')])]));
    expect(drift.modified[0]).toMatchObject({ severity: 'breaking', usage: { calls: 2, broken: 0 } });
    expect(usageSummary(drift)).toBe('This breaks none of your 2 recorded calls, and 2 could not be checked.');
  });

  test('fails on a compatible change that real callers trip over, without naming what they sent', async () => {
    const closed = { name: 'ping', inputSchema: object({}, { additionalProperties: false }) };
    const compared = server([plain('ping')], [closed]);
    const drift = await driftWith(jsonLines([request('ping', { 'pat@example.com': 1 })]), compared);
    expect([compared.drift.severity, drift.severity]).toEqual(['compatible', 'breaking']);
    expect(JSON.stringify(drift)).not.toContain('example.com');
  });

  test('never passes a broken output or an unusable schema', async () => {
    const withOutput = (type) => ({ ...plain('a'), outputSchema: object({ id: { type } }) });
    const calls = jsonLines([request('ping')]);
    for (const after of [withOutput('number'), { ...withOutput('string'), inputSchema: null }]) {
      const drift = await driftWith(calls, server([withOutput('string'), plain('ping')], [after, plain('ping')]));
      expect(drift.severity).toBe('breaking');
    }
  });

  test('finds a parameter that is gone inside an array, behind a reference', async () => {
    const tool = (fields) => ({
      name: 'edit',
      inputSchema: object(
        { edits: { type: 'array', items: { $ref: '#/$defs/Edit' } } },
        { $defs: { Edit: object(fields) } },
      ),
    });
    const compared = server([tool({ a: string(), b: string() })], [tool({ a: string() })]);
    const drift = await driftWith(jsonLines([request('edit', { edits: [{ a: '' }, { b: '' }] })]), compared);
    expect(drift.usage.tools[0].examples).toEqual([{ file: 'calls', line: 1, parameter: 'edits[].b' }]);
  });

  test('counts each real witness as broken, and passes none of their breaks', async (context) => {
    const passed = [];
    for (const { id, before, after, inputWitness } of readPairs(needCorpus(context)).filter(
      (pair) => pair.inputWitness,
    )) {
      expect(judge(before.inputSchema)(inputWitness)).toBe(true);
      const drift = await driftWith(jsonLines([request(before.name, inputWitness)]), server([before], [after]));
      if (drift.usage.broken !== 1 || !['risky', 'breaking'].includes(drift.severity)) passed.push(id);
    }
    expect(passed).toEqual([]);
  });
});

describe('formats', () => {
  const args = { query: 'a "quoted" } \\', mode: 'deep', limit: 5 };
  const printed = (value) => JSON.stringify(value, null, 2);

  test.each([
    [
      'requests',
      jsonLines([{ id: 1, method: 'tools/list' }, request('search', args), { id: 1, result: { content: [] } }]),
      2,
    ],
    ['a batch', jsonLines([[{ method: 'ping' }, request('search', args)]]), 1],
    ['a printed array', printed([{ method: 'prompts/get', params: { name: 'search' } }, request('search', args)]), 8],
    ['a log', `[info] "started\n[info] open { brace\n[info] from client: ${jsonLines([request('search', args)])}`, 3],
    [
      'lines after one that was cut off',
      `{"method":"ping","a":"b\n{"a":[1,\n${jsonLines([request('search', args)])}`,
      3,
    ],
    ['Windows line ends', jsonLines([{}, request('search', args)]).replaceAll('\n', '\r\n'), 2],
    ['escaped slashes', jsonLines([request('search', args)]).replaceAll('/', '\\/'), 1],
    ['a transcript', jsonLines([transcriptLine('search', args), transcriptLine('mcp__docs__search', args)]), 2],
    ['a resumed transcript', jsonLines([1, 2].map(() => transcriptLine('mcp__docs__search', args, 'toolu_1'))), 1],
    [
      'OTLP with JSON text',
      jsonLines([otlpExport([]), otlpExport([{ name: 'GET' }, span('search', JSON.stringify(args))])]),
      2,
    ],
    ['printed OTLP with structured values', printed(otlpExport([span('search', args)])), 20],
    [
      "a client's span and its server's",
      jsonLines(
        [span('search', undefined, { spanId: 'a' }), span('search', args, { spanId: 'b', parentSpanId: 'a' })].map(
          (one) => otlpExport([one]),
        ),
      ),
      2,
    ],
    [
      "a server's span and then its client's",
      jsonLines([
        otlpExport([span('search', args, { spanId: 'b', parentSpanId: 'a' }), span('search', args, { spanId: 'a' })]),
      ]),
      1,
    ],
  ])('%s hold one broken call', async (_, text, line) => {
    const { usage } = await driftWith(text);
    expect(usage).toMatchObject({ calls: 1, broken: 1 });
    expect(usage.tools[1]).toMatchObject({ unchecked: 0, examples: [{ line, parameter: 'limit' }] });
  });

  test('two calls under one parent span are two calls', async () => {
    const spans = ['a', 'b'].map((spanId) => span('search', args, { spanId, parentSpanId: 'agent' }));
    expect((await driftWith(jsonLines([otlpExport(spans)]))).usage.calls).toBe(2);
  });

  const call = request('search', args);
  const harmless = request('ping');
  const progress = (message) => ({ type: 'progress', data: { type: 'agent_progress', message } });
  const subAgentCall = transcriptLine('mcp__docs__search', args, 'toolu_1');

  test.each([
    ['a wrapper', jsonLines([{ level: 'info', message: call }])],
    ['a wrapper that repeats the method', jsonLines([{ method: 'tools/call', request: call, result: 'ok' }])],
    ['a list in a wrapper', jsonLines([{ log: { entries: [{ sent: call }] } }])],
    ["a sub-agent's progress record", jsonLines([progress(subAgentCall)])],
    ['a progress record and the transcript of its sub-agent', jsonLines([progress(subAgentCall), subAgentCall])],
    ['a string', jsonLines([{ log: `from client: ${JSON.stringify(call)}\n` }])],
    ['a string in a string', jsonLines([{ log: JSON.stringify({ body: JSON.stringify(call) }) }])],
    [
      'a string as .NET escapes it',
      `{"log":"${JSON.stringify(subAgentCall).replaceAll('\\', '\\\\').replaceAll('"', '\\u0022')}"}`,
    ],
    ['a logfmt line', `level=info msg=${JSON.stringify(`got ${JSON.stringify(call)}`)} took=1ms\n`],
    ['a wrapper that is not JSON', `Request{id=1, body=${JSON.stringify(call)}}\n`],
    ['a wrapper that was cut off', `{"message":${JSON.stringify(call)},"at":"20\n`],
  ])('a call inside %s counts once', async (_, text) => {
    const { usage, severity } = await driftWith(jsonLines([harmless]) + text);
    expect(severity).toBe('breaking');
    expect(usage).toMatchObject({ calls: 2, broken: 1 });
    expect(usage.tools[1]).toMatchObject({ unchecked: 0, examples: [{ line: 2, parameter: 'limit' }] });
  });

  test('the calls inside a wrapper that is too long to hold all count', async () => {
    const text = JSON.stringify({ log: { entries: [call, { image: 'a'.repeat(2 ** 24 + 2 ** 21) }, call] } });
    const usage = new Usage([docs]);
    const counts = await usage.read('calls', text.match(/.{1,1000000}/g));
    expect([counts.calls, counts.unreadable, usage.drifts()[0].usage.broken]).toEqual([2, 0, 2]);
  });

  test.each([
    ['the arguments of a call', request('other', { call })],
    ['a response', { jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text: JSON.stringify(call) }] } }],
    ["a file that Claude Code's own tool writes", progress(transcriptLine('Write', { text: JSON.stringify(call) }))],
    ['a file that it reads', { message: { role: 'user', content: [] }, toolUseResult: JSON.stringify(call) }],
  ])('a call that is quoted in %s was not made', async (_, record) => {
    expect((await driftWith(jsonLines([record]))).usage.calls).toBe(0);
  });

  test.each([
    ['was cut off', JSON.stringify(call).slice(0, -20)],
    ['was cut off in a string', JSON.stringify({ log: JSON.stringify(call) }).slice(0, -20)],
    ['was cut off in a span', JSON.stringify(otlpExport([span('search', args)])).slice(0, -30)],
    ['is not JSON', inspect(call, { depth: 3 })],
    [
      'is nested too deeply',
      JSON.stringify(request('search', 0)).replace('0}', '{"a":'.repeat(9999) + '}'.repeat(1e4)),
    ],
  ])('a call that %s keeps the breaks of its tool', async (_, text) => {
    const drift = await driftWith(`${text}\n${jsonLines([harmless])}`);
    expect(drift.severity).toBe('breaking');
    expect(drift.usage.tools[1]).toMatchObject({ calls: 1, broken: 0, unchecked: 1 });
  });

  test('objects are the same wherever the stream is cut', () => {
    const record = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 4 });
    const property = fc.property(
      fc.array(record, { maxLength: 5 }),
      fc.integer({ min: 1, max: 40 }),
      fc.constantFrom(0, 2),
      (records, size, indent) => {
        const texts = records.map((one) => JSON.stringify(one, null, indent));
        const text = texts.join('\n');
        const found = [];
        const scanner = new FragmentScanner(({ start, end }) => found.push(scanner.text(start, end)));
        for (let at = 0; at < text.length; at += size) scanner.write(text.slice(at, at + size));
        scanner.end();
        expect(found).toEqual(texts);
      },
    );
    fc.assert(property, runs(300));
  });
});

test.each([
  ['search', '0 search, 1 search, 2 search'],
  ['mcp__docs__search', '0 search'],
  ['mcp__docs-v2__search', '1 search'],
  ['mcp__docs_v2__search', '1 search'],
  ['mcp__docs__files_read', '0 files.read'],
  ['mcp__docs__get-page', '0 get-page'],
  ['mcp__docs__retired', '0 retired'],
  ['mcp__plugin_acme_docs__search', '0 search'],
  ['mcp__claude_ai_Docs__search', '0 search'],
  ['mcp_docs_search', '0 search'],
  ['docs_v2_search', '1 search'],
  ['docs.search', '0 search'],
  ['mcp__mydocs__search', '2 search'],
  ['mcp__other__unknown', ''],
  ['docs_unknown', ''],
])('the name %s belongs to "%s"', (recorded, expected) => {
  const match = nameMatcher([
    { name: 'docs', toolNames: ['search', 'files.read', 'get-page', 'get_page'] },
    { name: 'docs-v2', toolNames: ['search'] },
    { toolNames: ['search'] },
  ]);
  expect(
    match(recorded)
      .map(({ server, tool }) => `${server} ${tool}`)
      .join(', '),
  ).toBe(expected);
});

describe('files', () => {
  function folderWith(files) {
    const folder = mkdtempSync(join(tmpdir(), 'usage-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    mkdirSync(join(folder, 'below'));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    return folder;
  }
  const call = jsonLines([request('fetch', { city: 'Zürich' })]);

  test('a folder means every file below it, in any encoding that Windows writes', async () => {
    const folder = folderWith({
      'a.jsonl': `\ufeff${call}`,
      'below/b.jsonl': Buffer.from(`\ufeff${call}`, 'utf16le'),
      'notes.txt': 'No calls.',
    });
    const { drifts, notices } = await judgeUsage([docs], [folder]);
    expect([drifts[0].usage.broken, notices]).toEqual([2, []]);
  });

  test('a call that cannot be read is reported', async () => {
    const file = join(folderWith({ a: call + call.slice(0, -9) }), 'a');
    expect((await judgeUsage([docs], [file])).notices).toEqual([`${file}:2: 1 call could not be read as JSON`]);
  });

  test('a path with no call is an error', async () => {
    const folder = folderWith({ good: call, own: jsonLines([transcriptLine('Read', { file_path: 'a' })]) });
    const paths = (name) => [join(folder, 'good'), join(folder, name)];
    await expect(judgeUsage([docs], paths('own'))).rejects.toThrow(/own holds no MCP tool call/);
    await expect(judgeUsage([docs], paths('below'))).rejects.toThrow(/below holds no MCP tool call/);
    await expect(judgeUsage([docs], paths('missing'))).rejects.toThrow(/Cannot read .*missing: no such file/);
  });
});
