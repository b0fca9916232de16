import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath, failingServer, mcpServer, runProgram, stdioServerPath, workspace } from '../support/cli.ts';
import { isStateless, tool } from '../support/mcp-server.ts';
import { findProgram, need } from '../support/needs.ts';
import { createAuthority } from '../support/tls.ts';

const CONTROL_CODES = /[^\P{Cc}\n]|\p{Cf}/u;

test('sums up a healthy server after two requests, without colour in a pipe', async () => {
  const server = await mcpServer();
  const { code, stdout, stderr } = await workspace().cli(['check', server.url], { env: { CI: 'true' } });
  expect([code, stderr, server.calls()]).toEqual([0, '', ['tools/list', 'server/discover']]);
  expect(stdout).toContain(`up  ${server.url}`);
  expect(stdout).toMatch(/Tools +2: search, fetch/);
  expect(stdout).not.toMatch(CONTROL_CODES);
});

test('checks concurrently, and prints JSON in the order given', async () => {
  let release = null;
  const secondWasAsked = new Promise((resolve) => {
    release = resolve;
  });
  const first = await mcpServer({ intercept: () => secondWasAsked });
  const second = await mcpServer({ intercept: () => release() });
  const { json } = await workspace().cli(['check', '--json', first.url, `other=${second.url}`]);
  expect(json()).toMatchObject([
    { endpoint: first.url, status: 'up', toolCount: 2 },
    { endpoint: second.url, status: 'up', name: 'other' },
  ]);
  expect(json()[0]).not.toHaveProperty('tools');
});

test('exits with the lowest status that is not zero', async () => {
  const [up, locked, throttled, down] = await Promise.all([
    mcpServer(),
    mcpServer({ token: 't' }),
    failingServer(429),
    failingServer(500),
  ]);
  const { cli } = workspace();
  expect((await cli(['check', up.url, locked.url, throttled.url])).code).toBe(4);
  const { code, stdout } = await cli(['check', locked.url, down.url, up.url]);
  expect(code).toBe(3);
  expect(stdout).toMatch(/^NAME +STATUS +TOOLS/);
  expect(stdout).toContain('http_server_error');
  expect(stdout).toContain('3 servers: 1 up, 1 auth_required, 1 down');
});

test('passes its flags to the check', async () => {
  const server = await mcpServer({ era: 'handshake', revisions: ['2025-03-26'] });
  const silent = await mcpServer({ intercept: () => true });
  const { cli } = workspace();
  const run = async (...args) => (await cli(['check', '--json', ...args])).json()[0];
  expect((await run(server.url, '--tools', '--expect', 'search, fetch')).tools).toHaveLength(2);
  expect((await run(server.url, '--expect', 'search,gone')).error.code).toBe('mcp_missing_tools');
  const strict = await run(server.url, '--protocol-version', '2025-06-18', '--strict-protocol-version');
  expect(strict.error.code).toBe('mcp_version_mismatch');
  expect((await run(silent.url, '--timeout', '300ms')).error.code).toBe('timeout');
});

test('takes a URL without a scheme for https, and verifies it unless told not to', async () => {
  const server = await mcpServer({ tls: await (await createAuthority()).issue() });
  const { cli } = workspace();
  const typed = `127.0.0.1:${server.port}/mcp`;
  expect((await cli(['check', typed])).stdout).toContain('tls_error');
  const { code, stdout } = await cli(['check', typed, '--insecure']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Certificate +Lookout Test CA, expires/);
});

test('shows the exchange on standard error, without secrets', async () => {
  const server = await mcpServer({ token: 'hunter2-hunter2' });
  const args = [
    'check',
    `${server.url}?key=query-secret`,
    '-H',
    'Authorization: Bearer hunter2-hunter2',
    '-v',
    '--json',
  ];
  const { json, stderr, all } = await workspace().cli(args);
  expect(json()[0].status).toBe('up');
  expect(stderr).toContain('tools/list');
  expect(all).not.toMatch(/hunter2|query-secret/);
});

test('checks a stdio server, and leaves its flags to it', async () => {
  const { json, all } = await workspace().cli([
    'check',
    '--json',
    '--',
    process.execPath,
    stdioServerPath,
    '--key',
    'arg-secret',
  ]);
  expect(json()).toMatchObject([{ name: 'stdio-server.js', status: 'up', transport: 'stdio', toolCount: 1 }]);
  expect(all).not.toContain('arg-secret');
});

test.for([[[]], [['--tools']], [['--verbose']], [['--json', '--tools']], [['--tools', '--from', '-']]])(
  'keeps remote text from controlling the terminal: %j',
  async ([flags]) => {
    const hostile = 'a\u001b[2J\u001b]0;x\u0007\u009b31m\r\u202e\u{e0041}\n::error::b ##[error]c';
    const tools = [tool(hostile, {}, { description: hostile }), tool('::error::d')];
    const edit = (result) =>
      result.serverInfo ? { ...result, serverInfo: { name: hostile, version: hostile } } : result;
    const server = await mcpServer({ era: 'handshake', tools, edit });
    const { all, json } = await workspace().cli(['check', server.url, ...flags], { input: server.url });
    expect(all).toContain('\\u001b');
    expect(all).not.toMatch(CONTROL_CODES);
    expect(all).not.toMatch(/^\s*::|##\[/m);
    if (flags.includes('--json')) expect(json()[0].tools).toEqual(tools);
  },
);

test('uses colour and shows progress on a terminal', async (context) => {
  const script = need(context, process.platform === 'linux' && findProgram('script'), "util-linux's script");
  const [up, silent] = await Promise.all([mcpServer(), mcpServer({ intercept: () => true })]);
  const { baseEnv } = workspace();
  const command = `"$NODE" "$CLI" check ${up.url} ${silent.url} --timeout 2s`;
  const env = { ...baseEnv, NODE: process.execPath, CLI: cliPath, TERM: 'xterm' };
  const { stdout } = await runProgram(script, ['-qec', command, '/dev/null'], { env });
  expect(stdout).toMatch(/[01]\/2 checking/);
  expect(stdout).toContain('\u001b[31m✖ down');
});

test('stops its stdio server when it is interrupted', async () => {
  // The server holds a connection open for as long as it lives.
  const lifeline = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void lifeline.close());
  await once(lifeline, 'listening');
  const server = `require('net').connect(${lifeline.address().port}, '127.0.0.1')`;
  const child = spawn(process.execPath, [cliPath, 'check', '--timeout', '5m', '--', process.execPath, '-e', server]);
  const [socket] = await once(lifeline, 'connection');
  child.kill('SIGINT');
  const [[code]] = await Promise.all([once(child, 'close'), once(socket.resume(), 'close')]);
  expect(code).toBe(130);
});

test.for([
  ['check', 'tools/list', 'SIGINT', 130],
  ['lock', 'notifications/initialized', 'SIGTERM', 143],
  ['connect', 'tools/list', 'SIGINT', 130],
])('%s closes its session when it is interrupted at %s', async ([command, method, signal, status]) => {
  const intercept = (call) => call.rpc?.method === method && !isStateless(call) && child.kill(signal);
  const server = await mcpServer({ era: 'handshake', intercept });
  const child = spawn(process.execPath, [cliPath, command, '--timeout', '5m', server.url], { cwd: workspace().dir });
  const [stdout, stderr, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, 'close'),
  ]);
  expect([code, stdout, stderr]).toEqual([status, [], []]);
  expect([server.calls().at(-1), server.sessions.size]).toEqual(['DELETE', 0]);
});

test.for(['?k=hunter2', '?k=hunter2%2Fa+b%3Dc', '?a=1&hunter2hunter2'])(
  'masks %s where a server echoes it',
  async (query) => {
    const server = await mcpServer({ intercept: (call) => call.send(404, `No route for ${call.path}`) });
    const { all } = await workspace().cli(['check', '--verbose', server.url + query]);
    expect(all).toContain('No route for /mcp?***');
    expect(all).not.toContain('hunter2');
  },
);

test('keeps the order of URLs and files', async () => {
  const { url } = await mcpServer();
  const { cli, write } = workspace();
  const [b, d] = [write('b.txt', `b=${url}`), write('d.txt', `d=${url}`)];
  const { json } = await cli(['check', '--json', `a=${url}`, '--from', b, `c=${url}`, `--from=${d}`, `e=${url}`]);
  expect(json().map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('ends quietly, and closes its session, when the reader goes away', async () => {
  const server = await mcpServer({ era: 'handshake' });
  const child = spawn(process.execPath, [cliPath, 'check', '--json', server.url, server.url]);
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect([code, stderr, server.sessions.size]).toEqual([0, [], 0]);
});

test.for([
  [[], 'Give a URL'],
  [['URL', '--nope'], '--nope'],
  [['URL', 'ftp://127.0.0.1/'], 'http or https'],
  [['URL', 'mcp.json'], '--from mcp.json'],
  [['URL', '--timeout', 'soon'], '--timeout'],
  [['URL', '--timeout', '5'], '5s'],
  [['URL', '--protocol-version', '2020-01-01'], '2025-06-18'],
  [['URL', '--strict-protocol-version'], 'needs --protocol-version'],
  [['URL', '-H', 'Bearer topsecret'], 'Name: value'],
  [['URL', '-H', 'A: topsecret\nB: c'], 'line break'],
  [['URL', '--from', 'absent.txt'], 'Cannot read absent.txt: no such file'],
  [['URL', '--from', '.'], 'directory'],
])('refuses %j before any request', async ([args, cause]) => {
  const server = await mcpServer();
  const { code, stdout, stderr } = await workspace().cli([
    'check',
    ...args.map((arg) => (arg === 'URL' ? server.url : arg)),
  ]);
  expect([code, stdout, server.requests]).toEqual([2, '', []]);
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/topsecret|\n +at /);
});

test.for(['', 'check', 'diff', 'lock', 'verify', 'silence', 'incidents'])('%s --help has examples', async (command) => {
  const { code, stdout } = await workspace().cli([command, '--help'].filter(Boolean));
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`Examples:\\n.*\\n +mcp-lookout ${command}`));
});

test('suggests the command that was meant', async () => {
  const { code, stderr } = await workspace().cli(['chek']);
  expect(code).toBe(2);
  expect(stderr).toContain('Did you mean check?');
});

test('loads no validator, YAML parser or drift engine to check a URL', async () => {
  const server = await mcpServer();
  const { cli, write, read, dir } = workspace();
  write(
    'hooks.mjs',
    `import { appendFileSync } from 'node:fs';
    export const load = (url, context, next) => (appendFileSync('loaded', url + '\\n'), next(url, context));`,
  );
  write('register.mjs', "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);");
  await cli(['check', server.url], { env: { NODE_OPTIONS: `--import ${join(dir, 'register.mjs')}` } });
  const files = read('loaded')
    .split('\n')
    .filter((url) => url.includes(dirname(cliPath)));
  const code = files.map((url) => readFileSync(new URL(url), 'utf8')).join('\n');
  expect(code).toContain('tools/list');
  expect(code.match(/ZodError|YAMLParseError|RE2JS/)?.[0]).toBeUndefined();
});
