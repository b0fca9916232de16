import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { probeServer } from '../probe/support.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { is } from '../support/wild/kit.ts';

async function statusWith(encoding, encode) {
  const server = await startMcpServer({
    era: 'handshake',
    intercept(call) {
      if (!is(call, 'tools/list')) return false;
      const reply = JSON.stringify({ jsonrpc: '2.0', id: call.rpc.id, result: { tools: [tool('a')] } });
      call.send(200, encode(reply), { 'content-type': 'application/json', 'content-encoding': encoding });
      return true;
    },
  });
  onTestFinished(server.close);
  return (await probeServer(server)).result.status;
}

const gzipped = (times) => (text) => Array.from({ length: times }).reduce((body) => gzipSync(body), text);

test.each([
  ['GZIP', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
  ['identity', Buffer.from],
  ['gzip, gzip', gzipped(2)],
  ['gzip,br', (text) => brotliCompressSync(gzipSync(text))],
  ['x-gzip', (text) => gzipSync(text).subarray(0, -8)],
])('a reply in %s that fetch reads is read', async (encoding, encode) => {
  expect(await statusWith(encoding, encode)).toBe('up');
});

test.each([
  ['cut short', 'gzip', (text) => gzipSync(text).subarray(0, 40)],
  ['not compressed at all', 'gzip', Buffer.from],
  ['compressed six times', Array(6).fill('gzip').join(), gzipped(6)],
])('a reply that is %s is not', async (_name, encoding, encode) => {
  expect(await statusWith(encoding, encode)).toBe('degraded');
});
