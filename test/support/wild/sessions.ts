import { isStateless, SAMPLE_TOOLS } from '../mcp-server.ts';
import { fresh, handshake, is, plain, stateless, variants } from './kit.ts';

const onNotification = (answer) =>
  handshake({ intercept: (call) => is(call, 'notifications/initialized') && answer(call) });
const onInitialize = (answer) => handshake({ intercept: (call) => is(call, 'initialize') && answer(call) });
const onStateless = (answer, settings = {}) =>
  handshake({ intercept: (call) => isStateless(call) && answer(call), ...settings });
const greeting = (change) =>
  handshake({ edit: (result, call) => (is(call, 'initialize') ? change(result, call) : result) });
const losing = (answer, { always = false, ...settings } = {}) =>
  handshake({
    intercept: (call) =>
      is(call, 'tools/list') && (always || call.headers['mcp-session-id'] === 'session-1') && answer(call),
    ...settings,
  });
const without =
  (...fields) =>
  (result, call) =>
    isStateless(call) && call.rpc.method === 'tools/list'
      ? { ...result, ...Object.fromEntries(fields.map((field) => [field, undefined])) }
      : result;

const sessionLost = { status: 'degraded', code: 'mcp_protocol_error', findings: ['session-lost'] };
const fellBack = { status: 'up', findings: [], expect: { protocolVersion: '2025-11-25', toolCount: 2 } };
const badGreeting = { status: 'down', code: 'mcp_protocol_error', findings: [] };
const invalidResult = {
  status: 'degraded',
  code: 'mcp_protocol_error',
  findings: ['modern-result-invalid'],
  expect: { toolCount: 2 },
};
const bearer = { headers: { Authorization: 'Bearer good' } };
const discovery = (change, era = 'stateless') =>
  stateless({ era, edit: (result) => (result.supportedVersions ? { ...result, ...change } : result) });

export const SESSION_CASES = [
  {
    id: 'notif-200',
    start: onNotification((call) => call.send(200, 'null', { 'content-type': 'application/json' })),
    status: 'up',
    findings: ['notification-not-202'],
  },
  { id: 'notif-204', start: onNotification((call) => call.send(204)), status: 'up', findings: ['notification-204'] },
  {
    id: 'notif-400',
    start: onNotification((call) => call.error(400, -32600, 'Invalid request')),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['initialized-rejected'],
    expect: { toolCount: 2 },
  },
  {
    id: 'sess-replica-404',
    start: losing((call) =>
      call.send(404, { jsonrpc: '2.0', id: 'server-error', error: { code: -32600, message: 'Session not found' } }),
    ),
    ...sessionLost,
    expect: { toolCount: 2 },
  },
  {
    id: 'sess-replica-404-always',
    start: losing((call) => call.send(404, { error: 'unknown' }), { always: true }),
    ...sessionLost,
    expect: { toolCount: null },
  },
  { id: 'sess-replica-503', start: losing((call) => call.error(503, -32001, 'Unavailable')), ...sessionLost },
  {
    id: 'sess-replica-401',
    start: losing((call) => call.send(401, { error: 'invalid_token' }), { token: 'good' }),
    target: bearer,
    ...sessionLost,
  },
  {
    id: 'sess-replica-401-always',
    start: losing((call) => call.send(401, { error: 'invalid_token' }), { token: 'good', always: true }),
    target: bearer,
    ...sessionLost,
  },
  {
    id: 'sess-list-wants-token',
    start: losing((call) => call.send(401, '', { 'www-authenticate': 'Bearer' }), { always: true }),
    target: bearer,
    status: 'auth_required',
    code: 'auth_required',
    findings: [],
  },
  {
    id: 'sess-single-client',
    start: onInitialize((call) => call.error(400, -32600, 'Invalid Request: Server already initialized')),
    status: 'down',
    code: 'http_client_error',
    findings: ['single-session-server'],
  },
  {
    id: 'sess-one-request',
    start: fresh(() => {
      let served = 0;
      return plain((call) => (served++ === 0 ? call.result({ tools: SAMPLE_TOOLS }) : call.send(500)));
    }),
    status: 'degraded',
    code: 'http_server_error',
    findings: [],
  },
  {
    id: 'sess-overlap-500',
    start: fresh(() => {
      let open = 0;
      return handshake({
        intercept(call) {
          call.response.on('finish', () => open--);
          return open++ > 0 && call.send(500);
        },
      });
    }),
    status: 'up',
    findings: [],
  },
  {
    id: 'sess-cap-503',
    start: onInitialize((call) => call.error(503, -32603, 'Too many open sessions')),
    status: 'down',
    code: 'http_server_error',
    findings: ['session-limit'],
  },
  {
    id: 'sess-delete-hangs',
    start: handshake({ intercept: (call) => call.method === 'DELETE' }),
    keepsSessions: true,
    status: 'up',
    findings: [],
  },
  {
    id: 'sess-delete-405',
    start: handshake({ intercept: (call) => call.method === 'DELETE' && call.send(405) }),
    keepsSessions: true,
    status: 'up',
    findings: [],
  },
  { id: 'sess-list-hangs', start: losing(() => true), waits: true, status: 'degraded', code: 'timeout', findings: [] },
  {
    id: 'sess-list-500',
    start: losing((call) => call.send(500)),
    status: 'degraded',
    code: 'http_server_error',
    findings: [],
  },
  {
    id: 'sess-list-error',
    start: losing((call) => call.error(200, -32603, 'Oops')),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: [],
  },
  {
    id: 'sess-list-429',
    start: losing((call) => call.send(429)),
    status: 'inconclusive',
    code: 'rate_limited',
    findings: ['rate-limited'],
  },
  { id: 'ping-unknown', start: handshake(), ...fellBack },
  { id: 'init-no-version', start: greeting((result) => ({ ...result, protocolVersion: undefined })), ...badGreeting },
  { id: 'init-no-capabilities', start: greeting((result) => ({ ...result, capabilities: undefined })), ...badGreeting },
  { id: 'init-no-name', start: greeting((result) => ({ ...result, serverInfo: {} })), ...badGreeting },
  {
    id: 'no-tools-handshake',
    start: handshake({ capabilities: { prompts: {} } }),
    status: 'up',
    findings: [],
    expect: { toolCount: null, capabilities: { prompts: {} } },
  },
  {
    id: 'no-tools-stateless',
    start: stateless({ capabilities: { prompts: {} } }),
    requests: 3,
    status: 'up',
    findings: [],
    expect: { toolCount: null, protocolVersion: '2026-07-28' },
  },
  {
    id: 'era-stateless',
    start: stateless(),
    requests: 2,
    status: 'up',
    findings: [],
    expect: { server: { name: 'sample' }, capabilities: { tools: {} } },
  },
  { id: 'era-400-session', start: handshake(), requests: 5, ...fellBack },
  { id: 'era-200-unknown', start: onStateless((call) => call.error(200, -32601, 'Method not found')), ...fellBack },
  { id: 'era-500', start: onStateless((call) => call.send(500)), ...fellBack, findings: ['modern-probe-5xx'] },
  {
    id: 'era-hang',
    start: onStateless(() => true),
    waits: true,
    ...fellBack,
    findings: ['modern-probe-hangs', 'slow-first-response'],
  },
  {
    id: 'era-list-hangs',
    start: onStateless((call) => call.rpc.method === 'tools/list', { era: 'both' }),
    target: { thorough: true, timeoutMs: 12_000 },
    waits: true,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['modern-list-fails', 'modern-probe-hangs', 'slow-first-response'],
  },
  {
    id: 'era-list-fails',
    start: onStateless((call) => call.rpc.method === 'tools/list' && call.error(200, -32603, 'Oops'), {
      era: 'stateless',
    }),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['modern-list-fails'],
  },
  {
    id: 'era-discover-old-only',
    start: onStateless(
      (call) =>
        call.rpc.method === 'server/discover' &&
        call.result({ supportedVersions: ['2025-11-25'], capabilities: { tools: {} } }),
    ),
    target: { thorough: true },
    ...fellBack,
  },
  {
    id: 'era-lenient-old',
    start: onStateless((call) => call.rpc.method === 'tools/list' && call.result({ tools: SAMPLE_TOOLS })),
    ...fellBack,
  },
  { id: 'era-no-resulttype', start: stateless({ edit: without('resultType') }), ...invalidResult },
  { id: 'era-no-cache-fields', start: stateless({ edit: without('ttlMs', 'cacheScope') }), ...invalidResult },
  { id: 'era-bare-result', start: stateless({ edit: without('resultType', 'ttlMs', 'cacheScope') }), ...invalidResult },
  { id: 'era-ttl-fraction', start: stateless({ edit: (result) => ({ ...result, ttlMs: 0.5 }) }), ...invalidResult },
  {
    id: 'era-bare-result-both',
    start: stateless({ era: 'both', edit: without('resultType', 'ttlMs', 'cacheScope') }),
    target: { thorough: true },
    ...invalidResult,
  },
  {
    id: 'era-points-to-old',
    start: onStateless((call) => call.error(400, -32022, 'Unsupported', { supported: ['2025-06-18'] })),
    status: 'up',
    findings: [],
    expect: { protocolVersion: '2025-06-18' },
  },
  {
    id: 'era-future-only',
    start: plain((call) => call.error(400, -32022, 'Unsupported', { supported: ['2099-01-01'] })),
    requests: 1,
    status: 'degraded',
    code: 'mcp_version_mismatch',
    findings: [],
  },
  {
    id: 'era-needs-capability',
    start: plain((call) => call.error(400, -32021, 'Missing capability')),
    requests: 1,
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: [],
  },
  ...variants(
    { target: { thorough: true }, status: 'up', findings: ['discover-result-invalid'] },
    {
      'discover-capability-as-list': discovery({ capabilities: { tools: [] } }),
      'discover-null-instructions': discovery({ instructions: null }),
      'discover-invalid-beside-handshake': discovery({ capabilities: { tools: [] } }, 'both'),
    },
  ),
  {
    id: 'discover-without-tools',
    start: discovery({ capabilities: {} }),
    target: { thorough: true },
    status: 'up',
    findings: ['discover-omits-tools'],
  },
  {
    id: 'ver-echo',
    start: greeting((result, call) => ({ ...result, protocolVersion: call.rpc.params.protocolVersion })),
    target: { thorough: true },
    status: 'up',
    findings: ['version-echoed'],
  },
  ...variants(
    { target: { thorough: true }, waits: true, status: 'up', findings: ['id-zero-refused'] },
    {
      'id-zero-as-notification': onInitialize((call) => !call.rpc.id && call.send(202)),
      'id-zero-as-null': onInitialize((call) => {
        call.rpc.id ||= null;
      }),
    },
  ),
  {
    id: 'ver-made-up-crashes',
    start: onInitialize((call) => call.rpc.params.protocolVersion === '2025-01-01' && call.send(500)),
    target: { thorough: true },
    status: 'up',
    findings: [],
  },
  {
    id: 'ver-reject-rpc',
    start: onInitialize(
      (call) =>
        call.rpc.params.protocolVersion > '2025-03-26' &&
        call.error(400, -32602, 'Unsupported protocol version', { supported: ['2024-06-18'] }),
    ),
    status: 'up',
    findings: ['no-version-negotiation'],
    expect: { protocolVersion: '2025-03-26' },
  },
  {
    id: 'ver-reject-all',
    start: onInitialize((call) => call.error(200, -32602, 'Unsupported protocol version')),
    status: 'degraded',
    code: 'mcp_version_mismatch',
    findings: [],
  },
  {
    id: 'ver-unknown-answer',
    start: handshake({ revisions: ['1.0'] }),
    status: 'degraded',
    code: 'mcp_version_mismatch',
    findings: [],
  },
  {
    id: 'ver-header-demanded',
    start: onInitialize(
      (call) =>
        !call.headers['mcp-protocol-version'] &&
        call.send(400, { error: 'Missing required MCP-Protocol-Version header' }),
    ),
    status: 'degraded',
    code: 'mcp_protocol_error',
    findings: ['version-header-required'],
  },
  {
    id: 'ver-fixed-newer',
    start: handshake({ revisions: ['2025-11-25'] }),
    target: { protocolVersion: '2025-03-26' },
    status: 'up',
    findings: ['version-newer-than-offered'],
  },
  {
    id: 'ver-fixed-newer-thorough',
    start: handshake({ revisions: ['2025-11-25'] }),
    target: { thorough: true },
    status: 'up',
    findings: ['version-newer-than-offered'],
  },
  ...['2025-06-18', '2025-03-26', '2024-11-05'].map((revision) => ({
    id: `ver-${revision}`,
    start: handshake({ revisions: [revision] }),
    status: 'up',
    findings: [],
    expect: { protocolVersion: revision },
  })),
];
