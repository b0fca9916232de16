import { gzipSync } from 'node:zlib';
import { startMcpServer } from './mcp-server.ts';
import { is } from './wild/kit.ts';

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

/** For each hostile server: its reply to `tools/list`, the limit that the check reports, and the timeout to use. */
export const HOSTILE = {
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

export function startHostile(answer, host = undefined) {
  return startMcpServer({
    host,
    era: 'handshake',
    intercept: (call) => is(call, 'tools/list') && (answer(call) ?? true),
  });
}
