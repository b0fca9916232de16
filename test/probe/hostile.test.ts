import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { is } from '../support/wild/kit.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const reply = (call, tools) => `{"jsonrpc":"2.0","id":${call.rpc.id},"result":{"tools":[${tools}]}}`;
const toolWith = (value, name = 'a') => `{"name":"${name}","inputSchema":{"type":"object","default":${value}}}`;
const several = (count, make) => Array.from({ length: count }, (_, index) => make(`t${index}`)).join();
const sendTools = (tools) => (call) => call.send(200, reply(call, tools()), JSON_TYPE);

function pour(response, piece) {
  const more = () => {
    while (!response.destroyed && response.write(piece));
  };
  response.on('drain', more);
  more();
}

function drip(response) {
  const timer = setInterval(() => response.write(' '), 50);
  response.on('close', () => clearInterval(timer));
}

const CASES = {
  'an endless JSON body': [
    (call) => pour(call.response.writeHead(200, JSON_TYPE), `[${'1,'.repeat(30_000)}`),
    '16 MiB',
  ],
  'an endless event': [(call) => pour(call.stream(), 'x'.repeat(60_000)), '16 MiB'],
  'endless data lines': [(call) => pour(call.stream(), 'data: x\n'.repeat(8000)), '500,000 lines'],
  'endless notifications': [
    (call) => pour(call.stream(), `data: {"jsonrpc":"2.0","method":"${'x'.repeat(500)}"}\n\n`.repeat(100)),
    '16 MiB',
  ],
  'a gzip bomb': [
    (call) =>
      call.send(200, Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(10_000_000, '[')))), {
        ...JSON_TYPE,
        'content-encoding': 'gzip',
      }),
    '16 MiB',
  ],
  'a slow drip': [(call) => drip(call.response.writeHead(200, JSON_TYPE)), 'within 2 s', 2000],
  'ever new cursors': [(call) => call.result({ tools: [], nextCursor: `page-${call.rpc.id}` }), '200 pages'],
  'deep nesting': [sendTools(() => toolWith('['.repeat(500_000) + ']'.repeat(500_000))), '100 levels'],
  'too many tools': [sendTools(() => several(5001, (name) => toolWith(1, name))), '5,000 tools'],
  'a huge tool': [sendTools(() => toolWith(`"${'é'.repeat(530_000)}"`)), '1 MiB a tool'],
  'millions of empty objects': [
    sendTools(() => several(15, (name) => toolWith(`[${'{},'.repeat(340_000)}{}]`, name))),
    'JSON values',
  ],
  'millions of numbers': [sendTools(() => toolWith(`[${'0,'.repeat(8_000_000)}0]`)), 'JSON values'],
  'huge headers': [(call) => call.send(200, '', { 'x-padding': 'x'.repeat(100_000) }), '64 KiB'],
};

/** Checks in a process of its own, for its peak memory. */
async function checkAlone(url, timeout) {
  const script = `const { check } = await import('./dist/library.js');
    const result = await check(process.argv[1], { timeout: ${timeout} });
    console.log(JSON.stringify({ ...result, peakMb: process.resourceUsage().maxRSS / 1024 }));`;
  return JSON.parse((await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, url])).stdout);
}

test.each(Object.entries(CASES))(
  '%s ends with a named error, a closed session and under 200 MB',
  async (_name, [answer, limit, timeout = 40_000]) => {
    const server = await startMcpServer({
      era: 'handshake',
      intercept: (call) => is(call, 'tools/list') && (answer(call) ?? true),
    });
    onTestFinished(server.close);
    const result = await checkAlone(server.url, timeout);
    expect(result).toMatchObject({
      status: 'degraded',
      toolCount: null,
      error: { code: timeout === 2000 ? 'timeout' : 'limit_exceeded' },
    });
    expect(result.error.message).toContain(limit);
    expect(result.peakMb).toBeLessThan(200);
    expect(server.sessions.size).toBe(0);
  },
);

test('a list at the limits is read whole', async () => {
  const tools = Array.from({ length: 5000 }, (_, index) =>
    tool(`t${index}`, { text: { description: 'x'.repeat(3000) } }),
  );
  tools[0].inputSchema.default = JSON.parse('['.repeat(98) + ']'.repeat(98));
  const server = await startMcpServer({ tools, pageSize: 25 });
  onTestFinished(server.close);
  const result = await checkAlone(server.url, 40_000);
  expect(result).toMatchObject({ status: 'up', toolCount: 5000 });
  expect(result.peakMb).toBeLessThan(200);
});
