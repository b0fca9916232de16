import { isStateless, SAMPLE_TOOLS } from '../mcp-server.ts';
import { listMessage, oldSse, streamed } from './framing.ts';
import { handshake, html, is, plain, stateless, variants, withBystander } from './kit.ts';

// Variations on the reported behaviours, and pairs of them in one server.

const redirectsTo = (location) =>
  plain((call) => {
    if (call.path === '/mcp') return call.send(302, '', { location });
    return call.path === location ? html(call, 200, 'Welcome') : call.send(404);
  });

const refusesNewRevisions = (refuse) =>
  handshake({
    intercept: (call) => is(call, 'initialize') && call.rpc.params.protocolVersion > '2025-03-26' && refuse(call),
  });

const silentThen = (answer) => handshake({ intercept: (call) => isStateless(call) || answer(call) });

export const COMBINED_CASES = [
  ...variants(
    {
      status: 'degraded',
      code: 'mcp_protocol_error',
      findings: ['stream-message-wrapped'],
      waits: true,
      expect: { toolCount: 2 },
    },
    {
      'event-batch': streamed((message) => `data: [${message}]\n\n`),
      'event-bom': streamed((message) => `data: \ufeff${message}\n\n`),
    },
  ),
  ...variants(
    { status: 'up', findings: [] },
    {
      'stream-bom': streamed((message) => `\ufeffdata: ${message}\n\n`),
      'stray-error-first': streamed(
        (message) => `data: {"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"x"}}\n\ndata: ${message}\n\n`,
      ),
      'endpoint-event-first': streamed((message) => `event: endpoint\ndata: /messages\n\ndata: ${message}\n\n`),
      'empty-params-refused': handshake({
        intercept: (call) => is(call, 'tools/list') && call.rpc.params && call.error(200, -32602, 'Invalid params'),
      }),
      'stray-result-first': streamed(
        (message) => `data: {"jsonrpc":"2.0","id":77,"result":{}}\n\ndata: ${message}\n\n`,
      ),
    },
  ),
  {
    id: 'wrong-id-on-open-stream',
    start: handshake({
      intercept(call) {
        if (is(call, 'tools/list')) call.stream().write(`data: ${listMessage(call, 77)}\n\n`);
        return is(call, 'tools/list');
      },
    }),
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: [],
  },
  {
    id: 'old-sse-moved-with-301',
    start: withBystander((other) => plain((call) => call.send(301, '', { location: other.url })), oldSse()),
    status: 'up',
    findings: ['legacy-sse-transport', 'redirect', 'redirect-cross-origin'],
  },
  {
    id: 'old-sse-post-400-misses-session',
    start: oldSse({ post: (call) => call.error(400, -32602, 'Missing sessionId') }),
    status: 'up',
    findings: ['legacy-sse-transport'],
    expect: { transport: 'sse', toolCount: SAMPLE_TOOLS.length },
  },
  {
    id: 'old-sse-key-403',
    start: plain((call) => {
      if (call.path !== '/mcp') return call.send(404);
      return call.method === 'GET' ? call.send(403, { detail: 'Not authenticated' }) : call.send(405);
    }),
    status: 'auth_required',
    code: 'auth_required',
    findings: ['auth-status-403'],
  },
  {
    id: 'notif-404-unknown-method',
    start: handshake({
      intercept: (call) => is(call, 'notifications/initialized') && call.error(404, -32601, 'Method not found'),
    }),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['initialized-rejected'],
    expect: { toolCount: 2 },
  },
  ...variants(
    { status: 'up', findings: ['no-version-negotiation'], expect: { protocolVersion: '2025-03-26' } },
    {
      'ver-reject-422': refusesNewRevisions((call) => call.send(422, 'protocolVersion: unknown variant')),
      'ver-reject-500': refusesNewRevisions((call) => call.send(500, 'Unsupported protocol version')),
      'ver-reject-reworded': refusesNewRevisions((call) =>
        call.error(200, -32602, 'Version 2025-11-25 is not supported'),
      ),
    },
  ),
  {
    id: 'era-hang-then-429',
    start: silentThen((call) => call.send(429)),
    waits: true,
    status: 'inconclusive',
    code: 'rate_limited',
    findings: ['rate-limited', 'slow-first-response'],
  },
  {
    id: 'era-hang-then-bad-greeting',
    start: silentThen((call) => call.result({})),
    waits: true,
    status: 'down',
    code: 'mcp_protocol_error',
    findings: ['slow-first-response'],
  },
  {
    id: 'stateless-only-list-hangs',
    start: stateless({ intercept: (call) => call.rpc?.method === 'tools/list' }),
    waits: true,
    status: 'degraded',
    code: 'timeout',
    findings: ['modern-list-fails', 'slow-first-response'],
  },
  ...variants(
    { status: 'degraded', code: 'mcp_protocol_error', findings: [] },
    {
      'page-token-expired': handshake({
        pageSize: 1,
        intercept: (call) => call.rpc?.params?.cursor && call.error(200, -32602, 'Invalid token in cursor'),
      }),
      'upstream-credentials': handshake({
        intercept: (call) => is(call, 'tools/list') && call.error(200, -32603, 'Could not load database credentials'),
      }),
    },
  ),
  ...variants(
    { status: 'auth_required', code: 'auth_required', findings: ['login-redirect'] },
    {
      'auth-302-openid': redirectsTo('/realms/main/protocol/openid-connect/auth?client_id=a&response_type=code'),
      'auth-302-spring': redirectsTo('/oauth2/authorization/okta'),
    },
  ),
  {
    id: 'edge-firewall-as-text',
    start: plain((call) => call.send(403, 'error code: 1010')),
    status: 'inconclusive',
    code: 'bot_challenge',
    findings: ['blocked-from-here'],
  },
  {
    id: 'edge-throttle-as-403',
    start: plain((call) => call.send(403, { message: 'API rate limit exceeded' })),
    status: 'inconclusive',
    code: 'rate_limited',
    findings: ['rate-limited'],
  },
];
