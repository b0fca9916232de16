import { expect, test } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';

const node = (script) => ({ command: process.execPath, args: ['--input-type=module', '-e', script] });

/** A handshake server with its pid as its version. `onUnknown` is the code that runs for any other request. */
const oldServer = (onUnknown, prelude = '') =>
  node(`${prelude}
  for await (const line of (await import('node:readline')).createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    const answer = (outcome) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
    const serverInfo = { name: 'old', version: String(process.pid) };
    if (method === 'initialize') answer({ result: { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo } });
    else if (method === 'tools/list') answer({ result: { tools: [] } });
    else if (id) { ${onUnknown} }
  }`);

const REFUSE = "answer({ error: { code: -32601, message: 'Method not found' } })";

const newServer = (prelude = '') =>
  node(`import { McpServer } from '@modelcontextprotocol/server';
    import { serveStdio } from '@modelcontextprotocol/server/stdio';
    ${prelude}
    serveStdio(() => {
      const server = new McpServer({ name: 'new', version: '1' });
      server.registerTool('hello', {}, () => ({ content: [] }));
      return server;
    });`);

test('a server on SDK v2 is checked statelessly', async () => {
  expect(await check(newServer(), { timeout: '50s' })).toMatchObject({
    status: 'up',
    protocolVersion: '2026-07-28',
    server: { name: 'new' },
    toolCount: 1,
  });
});

test('only a line feed ends a message', async () => {
  const prelude = `const log = console.log; console.log = (line) => log(line.replace('old', 'a\\u2028b').replace(',', ',\\r'));`;
  expect(await check(oldServer(REFUSE, prelude), { timeout: '50s' })).toMatchObject({ status: 'up' });
});

test('a byte order mark before the first message is a fault', async () => {
  const { status, toolCount, findings } = await check(oldServer(REFUSE, `process.stdout.write('\\ufeff');`), {
    timeout: '50s',
  });
  expect([status, toolCount, findings[0].id]).toEqual(['degraded', 0, 'stream-message-wrapped']);
});

const HANG = 'setInterval(() => {}, 1000); await new Promise(() => {})';

test.concurrent('a server on SDK v2 that is slow to start is up', async () => {
  const server = newServer('await new Promise((resolve) => setTimeout(resolve, 4100));');
  expect(await check(server, { timeout: '12s', thorough: true })).toMatchObject({
    status: 'up',
    toolCount: 1,
    findings: [{ id: 'slow-first-response' }],
  });
});

test.concurrent('an error without an id is passed over where the reply follows', async () => {
  const prelude = `const log = console.log;
    console.log = (line) => log('{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"x"}}\\n' + line);`;
  expect(await check(oldServer(REFUSE, prelude), { timeout: '50s' })).toMatchObject({ status: 'up', toolCount: 0 });
});

test.concurrent.each([
  ['refuses without an id', "answer({ id: null, error: { code: -32600, message: 'Invalid request' } })"],
  ['refuses', REFUSE],
  ['ignores', ''],
  ['exits on', 'process.exit(1)'],
  ['hangs for good on', HANG],
  ['refuses and then hangs on', `${REFUSE}; ${HANG}`],
  ['refuses and then exits on', `${REFUSE}; process.exit(1)`],
  ['hangs until its next line after', "process.stdin.prependListener('data', () => process.exit(1))"],
])('a server that %s server/discover is up', async (_how, onUnknown) => {
  expect(await check(oldServer(onUnknown), { timeout: '9s' })).toMatchObject({
    status: 'up',
    protocolVersion: '2024-11-05',
    toolCount: 0,
  });
});

test.each(['id: null, error: { code: -32601, message: "Method not found" }', 'result: {}', 'id: 0, result: null'])(
  'a reply to the notification is passed over: %s',
  async (reply) => {
    const prelude = `process.stdin.on('data', (lines) => {
    if (lines.includes('notifications/')) console.log(JSON.stringify({ jsonrpc: '2.0', ${reply} }));
  });`;
    expect(await check(oldServer(REFUSE, prelude), { timeout: '50s' })).toMatchObject({
      status: 'up',
      toolCount: 0,
      findings: expect.arrayContaining([expect.objectContaining({ id: 'notification-answered' })]),
    });
  },
);

test('noise is a finding, and a server that will not stop is killed', async () => {
  const prelude = "console.log('Starting'); process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);";
  const result = await check(oldServer(REFUSE, prelude));
  expect(result).toMatchObject({ status: 'up', findings: [{ id: 'stdout-noise' }, { id: 'no-tools-listed' }] });
  await expect
    .poll(() => {
      try {
        return process.kill(Number(result.server.version), 0);
      } catch {
        return false;
      }
    })
    .toBe(false);
});

test.concurrent.each([
  [{ command: 'node', args: ['secret\0'] }, 'connection_error', 'could not be started'],
  [{ command: 'no-such-command-anywhere', args: ['secret'] }, 'connection_error', 'not found'],
  [node('process.exit(7)'), 'connection_error', 'status 7'],
  [node('setInterval(() => {}, 1000)'), 'timeout', '4 s'],
  [node("const more = () => process.stdout.write('x'.repeat(1e6), more); more()"), 'limit_exceeded', '16 MiB'],
])('a failing command is down and says why (%#)', async (target, code, cause) => {
  const result = await check(target, { timeout: code === 'timeout' ? '4s' : '40s' });
  expect(result).toMatchObject({ status: 'down', error: { code, message: expect.stringContaining(cause) } });
  expect(JSON.stringify(result)).not.toContain('secret');
});
