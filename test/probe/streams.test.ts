import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { readOnlyTool, startMcpServer, textResult } from '../support/mcp-server.ts';
import { is } from '../support/wild/kit.ts';
import { findingIds, started } from './support.ts';

const tools = [readOnlyTool('search')];
const event = (id, result) => `data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`;

/** It accepts these methods with 202, and answers them on the GET stream if `answers`. */
function startAnsweringOnGet(methods, answers = true) {
  let stream = null;
  const intercept = (call) => {
    if (call.method === 'GET') {
      stream = call.stream();
      return stream.write(': open\n\n') || true;
    }
    if (!methods.some((method) => is(call, method))) return false;
    if (answers) stream?.write(event(call.rpc.id, is(call, 'tools/list') ? { tools } : textResult('Q3')));
    return call.send(202);
  };
  return started(startMcpServer({ era: 'handshake', tools, intercept }));
}

test('replies that come only on the GET stream are read, as the SDK client reads them', async () => {
  const server = await startAnsweringOnGet(['tools/list', 'tools/call']);
  const result = await check(server.url, { calls: [{ tool: 'search', expect: { contains: 'Q3' } }] });
  expect([result.status, result.toolCount, findingIds(result)]).toEqual(['up', 1, ['reply-on-get-stream']]);
  expect(server.sessions.size).toBe(0);

  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
  await expect.poll(() => server.calls().filter((method) => method === 'GET').length).toBe(2);
  expect((await client.listTools()).tools).toHaveLength(1);
});

test('a call whose reply may have been missed is still not sent again', async () => {
  const server = await startAnsweringOnGet(['tools/call']);
  expect((await check(server.url, { calls: [{ tool: 'search' }], timeout: '2s' })).calls[0].ok).toBe(false);
  expect(server.calls().filter((method) => method === 'tools/call')).toHaveLength(1);
});

test('a 202 that no reply follows is a protocol error', async () => {
  const server = await startAnsweringOnGet(['tools/list'], false);
  expect((await check(server.url, { timeout: '3s' })).error.code).toBe('mcp_protocol_error');
});

test.each([
  [2, 'up'],
  [9, 'degraded'],
])('a resumed stream that gets 409 %i times is %s', async (conflicts, status) => {
  let id;
  const intercept = (call) => {
    if (call.method === 'GET') return conflicts-- > 0 ? call.send(409) : call.stream().end(event(id, { tools }));
    id = call.rpc?.id;
    return is(call, 'tools/list') && call.stream().end('id: 1\ndata:\n\n');
  };
  expect((await check((await started(startMcpServer({ era: 'handshake', intercept }))).url)).status).toBe(status);
});
