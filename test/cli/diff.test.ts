import { expect, test } from 'vitest';
import { failingServer, mcpServer, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';

const search = (modes, rest) => tool('search', { mode: { enum: modes } }, rest);
const BEFORE = [search(['fast', 'deep']), tool('fetch')];
const NARROWED = [search(['fast']), tool('fetch')];

function diffOf(before, after) {
  const { cli, write, ...rest } = workspace();
  write('before.json', before);
  write('after.json', after);
  return Object.assign((...flags) => cli(['diff', 'before.json', 'after.json', ...flags]), rest);
}

test('prints a break with the arguments that prove it', async () => {
  const diff = diffOf(BEFORE, NARROWED);
  const { code, stdout } = await diff();
  expect(code).toBe(1);
  expect(stdout).toMatch(/breaking +search: .*"deep"\n +the new schema refuses: \{"mode":"deep"\}/);
  expect((await diff('--json')).json()).toMatchObject([
    { changed: true, severity: 'breaking', modified: [{ name: 'search', changes: [{ witness: { mode: 'deep' } }] }] },
  ]);
});

test('reads every form of a list alike', async () => {
  const server = await mcpServer({ tools: BEFORE });
  const { cli, write } = workspace();
  const sides = [
    server.url,
    '-',
    write('wrapped.json', { tools: BEFORE.toReversed() }),
    write('reply', { jsonrpc: '2.0', id: 1, result: { tools: BEFORE } }),
    write('saved.json', (await cli(['check', server.url, '--json', '--tools'])).stdout),
    write('powershell.json', Buffer.from(`\ufeff${JSON.stringify(BEFORE)}\r\n`, 'utf16le')),
  ];
  write('bare.json', BEFORE);
  for (const side of sides) {
    const { code, json } = await cli(['diff', side, 'bare.json', '--json'], { input: JSON.stringify(BEFORE) });
    expect([side, code, json()[0].changed]).toEqual([side, 0, false]);
  }
});

test.for([
  ['cosmetic', [search(['fast', 'deep'], { description: 'does  SEARCH' }), tool('fetch')], [1, 0, 0, 0]],
  ['compatible', [search(['fast', 'deep', 'exact']), tool('fetch')], [1, 1, 0, 0]],
  ['text', [search(['fast', 'deep'], { description: 'Finds.' }), tool('fetch')], [1, 1, 1, 0]],
  ['risky', [...BEFORE, tool('wipe', {}, { annotations: { destructiveHint: true } })], [1, 1, 1, 0]],
  ['breaking', [], [1, 1, 1, 1]],
])('gates a %s change by --fail-on', async ([, after, codes]) => {
  const diff = diffOf(BEFORE, after);
  const thresholds = [['--fail-on', 'cosmetic'], ['--fail-on', 'compatible'], [], ['--fail-on', 'breaking']];
  const runs = await Promise.all(thresholds.map((flags) => diff(...flags)));
  expect(runs.map(({ code }) => code)).toEqual(codes);
});

test('never takes a failed, partial or suddenly empty list for drift', async () => {
  const secondPageFails = (call) => call.rpc?.params?.cursor && call.send(500);
  const cases = [
    [await failingServer(500), 3],
    [await mcpServer({ token: 't' }), 4],
    [await mcpServer({ tools: [] }), 3],
    [await mcpServer({ tools: BEFORE, pageSize: 1, intercept: secondPageFails }), 3],
  ];
  const { cli, write } = workspace();
  for (const [server, status] of cases) {
    const { code, json } = await cli(['diff', write('before.json', BEFORE), server.url, '--json']);
    expect([code, json()[0].drift]).toEqual([status, null]);
  }
});

test.for(
  [
    [{ tools: BEFORE, nextCursor: 'b' }, 'only one page'],
    [{ jsonrpc: '2.0', id: 1, error: { code: -1, message: 'no' } }, 'JSON-RPC error'],
    [{ status: 'up', toolsHash: 'abc' }, 'without --tools'],
    [{ status: 'down', toolsHash: null }, 'no whole list'],
    [{ hello: 1 }, 'holds no tool list'],
    [[{ description: 'x' }], 'tools has no name in entry 1'],
    ['{"name":"a","tools":[]}\n{"name":"b","tools":[]}\n', 'several servers'],
    [{ lockVersion: 2, servers: {} }, 'is a lock file'],
    [{ tools: [], instructions: 1 }, 'instructions must be a string'],
    ['{"tools": [', 'not valid JSON'],
    [`[{"name":"a","x":${'['.repeat(5000)}${']'.repeat(5000)}}]`, 'nested more than 100 deep'],
  ].map(([after, cause]) => ({ after, cause })),
)('refuses a file: $cause', async ({ after, cause }) => {
  const { code, stdout, stderr } = await diffOf(BEFORE, after)();
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(new RegExp(`after.json.*${cause}`));
});

test('reads a parameter named __proto__ from a file with comments', async () => {
  const list = '[{"name":"a","inputSchema":{"type":"object","properties":{"__proto__":{"type":"string"}}}}]';
  expect((await diffOf(list, `// saved by hand\n${list}`)('--json')).json()[0].changed).toBe(false);
});

test('takes a missing file for a file', async () => {
  const { code, stderr } = await workspace().cli(['diff', 'old.json', 'old.json']);
  expect([code, stderr]).toEqual([2, 'error: Cannot read old.json: no such file or directory.\n']);
});

test('reports in Markdown, GitHub annotations and JUnit', async () => {
  const diff = diffOf(BEFORE, [...NARROWED, tool('more')]);
  const markdown = await diff('--format', 'markdown');
  expect(markdown.stdout).toMatch(/- \*\*breaking\*\* `search`: .*<br>the new schema refuses: `\{"mode":"deep"\}`/);

  const github = await diff('--format', 'github', '--summary', 'summary.md');
  expect(github.stdout).toMatch(
    /^::error file=after.json,title=breaking change.*::search: .*%0Athe new schema refuses.*\n::error .*title=text changes.*::more: .*\n::notice .*1 compatible/,
  );
  expect(diff.read('summary.md').trim()).toBe(markdown.stdout.trim());

  const junit = await diff('--format', 'junit');
  expect(junit.stdout).toContain('tests="3" failures="2" errors="0"');
  expect(junit.stdout).toMatch(/name="search"><failure type="breaking"/);
  expect([markdown.code, github.code, junit.code]).toEqual([1, 1, 1]);
});

test('keeps remote text inert in every format', async () => {
  const hostile =
    '`|<img src=x>]]>&[a](http://evil.invalid) @team #1 **b**\u001b[2J\u0000\ud800\r\n::error::x %0A ##[error]y';
  const before = [tool(hostile), tool('b', { [hostile]: { enum: [hostile, 1] } }), tool('::warning::z')];
  const diff = diffOf(before, [tool('b', { [hostile]: { enum: [1] } }, { description: `Does ${hostile}` })]);
  const formats = ['text', 'json', 'markdown', 'github', 'junit'];
  const outputs = await Promise.all(formats.map(async (format) => (await diff('--format', format)).stdout));
  const [text, json, markdown, github, junit] = outputs;

  for (const output of outputs) expect(output).not.toMatch(/[^\P{Cc}\n]|\ufffd|##\[/u);
  for (const output of [text, json, markdown, junit]) expect(output).not.toMatch(/^\s*::/m);
  expect(JSON.parse(json).removed).toContain(hostile);
  expect(markdown.replace(/(?<!\\)`[^`<]*`/g, '')).not.toMatch(/<img|\]\(|http:\/\/|@team|#1|\*\*b\*\*|(?<!\\)[`|]/);
  expect(github).toContain('%250A');
  for (const line of github.split('\n').filter((line) => /^\s*::/.test(line)))
    expect(line).toMatch(/^::\w+ file=after.json,title=[^:,]+::/);
  const withoutOwnTags = junit.replace(
    /<\/?(\?xml|testsuites?|testcase|failure|system-out)( \w+="[^"<]*")*[/?]?>/g,
    '',
  );
  expect(withoutOwnTags).not.toMatch(/[<>]|&(?!amp;|lt;|gt;|quot;)/);
});

test('keeps Markdown short enough for a pull request comment', async () => {
  const many = Array.from({ length: 3000 }, (_, index) => tool(`tool_${index}`));
  const reworded = many.map((one, index) => ({ ...one, description: `Now does thing ${index}.` }));
  const { stdout } = await diffOf(many, reworded)('--format', 'markdown');
  expect(stdout.length).toBeLessThan(65_536);
  expect(stdout).toMatch(/3000 text changes[\s\S]*and \d+ more changes/);
});
