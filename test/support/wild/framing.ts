import { isStateless, SAMPLE_TOOLS } from '../mcp-server.ts';
import { fresh, handshake, is, plain, variants, withBystander } from './kit.ts';

export const listMessage = (call, id = call.rpc.id) =>
  JSON.stringify({ jsonrpc: '2.0', id, result: { tools: SAMPLE_TOOLS } });
const onList = (answer) => handshake({ intercept: (call) => is(call, 'tools/list') && (answer(call) ?? true) });
const labelled = (type) => onList((call) => call.send(200, listMessage(call), { 'content-type': type }));
export const streamed = (text) => onList((call) => call.stream().end(text(listMessage(call))));

/** The transport of 2024-11-05. `post` answers a POST to the stream's own URL. */
export const oldSse = ({ endpoint = '/messages?session=1', post = null } = {}) =>
  fresh(() => {
    let stream;
    return plain((call) => {
      if (call.path === '/mcp' && call.method === 'POST' && post !== 'stream')
        return typeof post === 'function' ? post(call) : call.send(post ?? 404);
      if (call.path === '/mcp') {
        stream = call.stream();
        return stream.write(`event: endpoint\ndata: ${endpoint}\n\n`);
      }
      if (!call.rpc) return call.send(404);
      const greeting = {
        protocolVersion: '2024-11-05',
        capabilities: { tools: {} },
        serverInfo: { name: 'old', version: '1' },
      };
      const result = call.rpc.method === 'initialize' ? greeting : { tools: SAMPLE_TOOLS };
      if (call.rpc.id !== undefined)
        stream.write(`event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', id: call.rpc.id, result })}\n\n`);
      return call.send(202, 'Accepted');
    });
  });

/** The stream of `tools/list` stops as `stop` says, after the event e1. `again` answers each GET for the rest. */
const resumed = (stop, again) =>
  fresh(() => {
    let reply;
    let stoppedAt;
    let tries = 0;
    return handshake({
      intercept(call) {
        if (call.headers['last-event-id'] === 'e1')
          return again(call, reply, { tries: ++tries, waitedMs: performance.now() - stoppedAt });
        if (!is(call, 'tools/list')) return false;
        reply = `data: ${listMessage(call)}\n\n`;
        stoppedAt = performance.now();
        stop(call.stream());
        return true;
      },
    });
  });
const ends = (fields) => (stream) => stream.end(`id: e1\n${fields}data: \n\n`);

const viaSse = { status: 'up', findings: ['legacy-sse-transport'], expect: { transport: 'sse', toolCount: 2 } };
const brokenList = {
  status: 'degraded',
  code: 'mcp_protocol_error',
  findings: [],
  expect: { toolCount: null, toolsHash: null },
};

export const FRAMING_CASES = [
  {
    id: 'sse-priming',
    start: streamed((message) => `id: 1\nretry: 500\ndata: \n\nid: 2\ndata: ${message}\n\n`),
    status: 'up',
    findings: [],
  },
  { id: 'sse-reply-normal', start: handshake({ framing: 'sse' }), status: 'up', findings: [] },
  {
    id: 'sse-crlf-comments',
    start: streamed((message) => `\ufeff: hello\r\n\r\nevent: message\r\ndata:${message}\r\n\r\n`),
    status: 'up',
    findings: [],
  },
  {
    id: 'sse-several-data-lines',
    start: streamed((message) => `data: ${message.replace(',', ',\ndata: ')}\n\n`),
    status: 'up',
    findings: [],
  },
  {
    id: 'sse-log-first',
    start: streamed(
      (message) =>
        `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n\ndata: ${message}\n\n`,
    ),
    status: 'up',
    findings: [],
  },
  {
    id: 'sse-ping-first',
    start: fresh(() => {
      let finish;
      return handshake({
        intercept(call) {
          if (call.rpc?.id === 'ping-1') return finish() && call.send(202);
          if (!is(call, 'tools/list')) return false;
          call.stream().write('data: {"jsonrpc":"2.0","id":"ping-1","method":"ping"}\n\n');
          finish = () => call.response.end(`data: ${listMessage(call)}\n\n`);
          return true;
        },
      });
    }),
    status: 'up',
    findings: [],
  },
  ...variants(
    { status: 'up', findings: [] },
    {
      'sse-resumed': resumed(ends('retry: 10\n'), (call, reply) => call.stream().end(`id: e2\n${reply}`)),
      'sse-resumed-after-a-break': resumed(
        (stream) => stream.write('id: e1\ndata: \n\n', () => stream.socket.end()),
        (call, reply) => call.stream().end(reply),
      ),
      'sse-resumed-when-told': resumed(ends('retry: 1500\n'), (call, reply, { waitedMs }) =>
        waitedMs < 1000 ? call.send(409) : call.stream().end(reply),
      ),
      'sse-resumed-twice': resumed(ends('retry: 10\n'), (call, reply, { tries }) =>
        call.stream().end(tries < 2 ? 'id: e1\ndata: \n\n' : reply),
      ),
    },
  ),
  {
    id: 'sse-resumption-throttled',
    start: resumed(ends(''), (call) => call.send(429)),
    status: 'inconclusive',
    code: 'rate_limited',
    findings: ['rate-limited'],
  },
  {
    id: 'sse-resumption-never-ends',
    start: resumed(ends('retry: 0\n'), (call) => call.stream().end()),
    waits: true,
    status: 'degraded',
    code: 'timeout',
    findings: [],
  },
  {
    id: 'sse-unterminated',
    start: onList((call) => void call.stream().write(`data: ${listMessage(call)}`)),
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['sse-event-unterminated'],
    expect: { toolCount: 2 },
  },
  {
    id: 'sse-unterminated-closed',
    start: streamed((message) => `data: ${message}\n`),
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['sse-event-unterminated'],
  },
  {
    id: 'sse-never-closed',
    start: onList((call) => void call.stream().write(`data: ${listMessage(call)}\n\n`)),
    status: 'up',
    findings: [],
  },
  { id: 'sse-ends-early', start: streamed(() => ': nothing\n\n'), waits: true, ...brokenList },
  {
    id: 'get-hangs',
    start: handshake({ intercept: (call) => call.method === 'GET' && call.path === '/mcp' }),
    status: 'up',
    findings: [],
  },
  { id: 'old-sse-only', start: oldSse(), ...viaSse },
  { id: 'old-sse-post-405', start: oldSse({ post: 405 }), ...viaSse },
  { id: 'old-sse-post-500', start: oldSse({ post: 500 }), ...viaSse },
  {
    id: 'old-sse-post-misses-session',
    start: oldSse({ post: (call) => call.error(200, -32602, 'Missing sessionId') }),
    ...viaSse,
  },
  {
    id: 'old-sse-post-hangs',
    start: oldSse({ post() {} }),
    waits: true,
    ...viaSse,
    findings: ['legacy-sse-transport', 'modern-probe-hangs', 'slow-first-response'],
  },
  {
    id: 'old-sse-post-only-pings',
    start: oldSse({ post: (call) => call.stream().write(': ping\n\n') }),
    target: { protocolVersion: '2024-11-05' },
    waits: true,
    ...viaSse,
  },
  { id: 'old-sse-post-streams', start: oldSse({ post: 'stream' }), waits: true, ...viaSse },
  {
    id: 'old-sse-no-endpoint',
    start: handshake({
      intercept: (call) => call.method === 'GET' && call.path === '/mcp' && call.stream().write(': ping\n\n'),
    }),
    status: 'up',
    findings: [],
  },
  {
    id: 'old-sse-only-pings',
    start: plain((call) => {
      if (call.method !== 'GET') return call.send(405);
      call.stream();
      const timer = setInterval(() => call.response.write(': ping\n\n'), 100);
      call.response.on('close', () => clearInterval(timer));
    }),
    waits: true,
    status: 'down',
    code: 'timeout',
    findings: ['sse-buffered'],
  },
  {
    id: 'old-sse-bad-origin',
    start: withBystander((other) => oldSse({ endpoint: `${other.origin}/messages` })),
    status: 'down',
    code: 'mcp_protocol_error',
    findings: ['sse-endpoint-cross-origin'],
    sparesBystander: true,
  },
  {
    id: 'old-sse-buffered',
    start: plain((call) => call.method === 'GET' || call.send(404)),
    waits: true,
    status: 'down',
    code: 'timeout',
    findings: ['sse-buffered'],
  },
  {
    id: 'json-as-text',
    start: onList((call) => call.send(200, listMessage(call))),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['wrong-content-type'],
    expect: { toolCount: 2 },
  },
  {
    id: 'json-with-202',
    start: onList((call) => call.send(202, JSON.parse(listMessage(call)))),
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['reply-with-202'],
    expect: { toolCount: 2 },
  },
  ...variants(
    { status: 'up', findings: ['content-type-repeated'] },
    {
      'json-labelled-twice': labelled(['application/json; charset=utf-8', 'application/json']),
      'json-labelled-as-both': labelled('application/json, text/event-stream'),
    },
  ),
  { id: 'json-label-with-comma', start: labelled('application/json; profile="a,b"'), status: 'up', findings: [] },
  {
    id: 'json-bom-charset',
    start: onList((call) =>
      call.send(200, `\ufeff${listMessage(call)}`, { 'content-type': 'application/json; charset=UTF-8' }),
    ),
    status: 'up',
    findings: ['reply-byte-order-mark'],
  },
  {
    id: 'json-batch',
    start: onList((call) => call.send(200, [JSON.parse(listMessage(call))])),
    status: 'up',
    findings: ['reply-batched'],
  },
  {
    id: 'json-id-as-string',
    start: onList((call) => call.send(200, JSON.parse(listMessage(call, String(call.rpc.id))))),
    status: 'up',
    findings: ['id-type-changed'],
  },
  {
    id: 'json-error-null',
    start: onList((call) => call.send(200, { ...JSON.parse(listMessage(call)), error: null })),
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['reply-extra-members'],
  },
  {
    id: 'json-wrong-id',
    start: onList((call) => call.send(200, JSON.parse(listMessage(call, 99)))),
    waits: true,
    ...brokenList,
  },
  {
    id: 'json-cut-short',
    start: onList((call) => call.send(200, listMessage(call).slice(0, 60), { 'content-type': 'application/json' })),
    ...brokenList,
  },
  { id: 'json-202-to-request', start: onList((call) => call.send(202)), waits: true, ...brokenList },
  {
    id: 'json-no-version',
    start: plain((call) => call.send(200, { id: call.rpc?.id, result: {} })),
    status: 'down',
    code: 'mcp_protocol_error',
    findings: [],
  },
  {
    id: 'probe-gets-invalid-http',
    start: handshake({ intercept: (call) => isStateless(call) && call.response.socket.end('oops\r\n') }),
    status: 'up',
    findings: ['modern-probe-hangs'],
  },
  {
    id: 'probe-cut-off',
    start: handshake({ intercept: (call) => isStateless(call) && call.response.socket.destroy() }),
    status: 'up',
    findings: ['modern-probe-hangs'],
  },
  {
    id: 'connection-close',
    start: handshake({ intercept: (call) => void call.response.setHeader('connection', 'close') }),
    status: 'up',
    findings: [],
  },
];
