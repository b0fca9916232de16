import { gzipSync } from 'node:zlib';
import { startMcpServer } from '../mcp-server.ts';
import { createAuthority } from '../tls.ts';
import { fresh, handshake, html, plain, stateless, withBystander } from './kit.ts';

/** `ca` on the result is the authority that the checker should trust. */
const secure =
  ({ trusted = true, certificate = {}, ...settings } = {}) =>
  async () => {
    const authority = await createAuthority();
    const server = await startMcpServer({ tls: await authority.issue(certificate), ...settings });
    return { ...server, ca: trusted ? authority.cert : undefined };
  };

const redirecting = (status, location) => (call) =>
  call.path === '/mcp' && call.send(status, '', { location: location(call) });

export const EDGE_CASES = [
  {
    id: 'net-dns-gone',
    start: async () => ({ url: 'https://gone.invalid/mcp', close() {} }),
    loopback: false,
    status: 'down',
    code: 'dns_error',
    findings: ['dns-failure'],
  },
  {
    id: 'net-refused',
    async start() {
      const server = await plain(() => {})();
      await server.close();
      return server;
    },
    status: 'down',
    code: 'connection_error',
    findings: [],
  },
  {
    id: 'net-reset',
    start: plain((call) => call.response.socket.destroy()),
    status: 'down',
    code: 'connection_error',
    findings: [],
  },
  {
    id: 'net-not-http',
    start: plain((call) => call.response.socket.end('220 mail ready\r\n')),
    status: 'down',
    code: 'connection_error',
    findings: [],
  },
  { id: 'net-silent', start: plain(() => {}), waits: true, status: 'down', code: 'timeout', findings: [] },
  { id: 'net-tls', start: secure(), status: 'up', findings: [], expect: { tls: { issuer: 'Lookout Test CA' } } },
  {
    id: 'net-private-ca',
    start: secure({ trusted: false }),
    status: 'down',
    code: 'tls_error',
    findings: ['tls-untrusted'],
  },
  {
    id: 'net-private-ca-insecure',
    start: secure({ trusted: false }),
    target: { verifyTls: false },
    status: 'up',
    findings: [],
    expect: { tls: { issuer: 'Lookout Test CA' } },
  },
  {
    id: 'net-cert-expired',
    start: secure({ certificate: { days: -1 } }),
    status: 'down',
    code: 'tls_error',
    findings: ['tls-expired'],
  },
  { id: 'net-cert-expiring', start: secure({ certificate: { days: 5 } }), status: 'up', findings: ['tls-expiring'] },
  {
    id: 'net-cert-other-host',
    start: secure({ certificate: { hosts: ['other.test'] } }),
    status: 'down',
    code: 'tls_error',
    findings: ['tls-wrong-host'],
  },
  {
    id: 'net-tls-on-plain-port',
    start: async () => {
      const server = await stateless()();
      return { ...server, url: server.url.replace('http:', 'https:') };
    },
    status: 'down',
    code: 'tls_error',
    findings: [],
  },
  {
    id: 'net-cold-start',
    start: fresh(() => {
      let isWarm = false;
      return stateless({
        async intercept() {
          if (isWarm) return;
          isWarm = true;
          await new Promise((resolve) => setTimeout(resolve, 2500));
        },
      });
    }),
    waits: true,
    status: 'up',
    findings: ['slow-first-response'],
    expect: { protocolVersion: '2026-07-28' },
  },
  {
    id: 'net-gzip',
    start: stateless({
      intercept: (call) => {
        const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'public', tools: [] };
        const body = gzipSync(JSON.stringify({ jsonrpc: '2.0', id: call.rpc?.id, result }));
        return (
          call.rpc?.method === 'tools/list' &&
          call.send(200, body, { 'content-type': 'application/json', 'content-encoding': 'gzip' })
        );
      },
    }),
    status: 'up',
    findings: ['no-tools-listed'],
    expect: { toolCount: 0 },
  },
  {
    id: 'redir-add-slash',
    start: handshake({ intercept: redirecting(307, () => '/mcp/') }),
    status: 'up',
    findings: ['redirect'],
  },
  {
    id: 'redir-not-followed',
    start: handshake({ intercept: redirecting(307, () => '/mcp/') }),
    target: { followRedirects: false },
    status: 'down',
    code: 'redirect',
    findings: [],
  },
  {
    id: 'redir-downgrade',
    start: withBystander((other) => secure({ intercept: redirecting(307, () => other.url) })),
    status: 'down',
    code: 'redirect',
    findings: ['redirect-downgrade'],
    sparesBystander: true,
  },
  {
    id: 'redir-wrong-port',
    start: withBystander((other) => handshake({ intercept: redirecting(307, () => other.url) })),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['redirect', 'redirect-cross-origin', 'not-found'],
  },
  {
    id: 'redir-301-post',
    start: stateless({ intercept: redirecting(301, () => '/v2/mcp') }),
    status: 'degraded',
    code: 'redirect',
    findings: ['redirect', 'redirect-changes-method'],
    expect: { toolCount: 2 },
  },
  {
    id: 'redir-loop',
    start: plain(redirecting(301, (call) => call.path)),
    status: 'down',
    code: 'redirect',
    findings: ['redirect', 'redirect-changes-method', 'redirect-loop'],
  },
  {
    id: 'redir-to-file',
    start: plain(redirecting(307, () => 'file:///nothing')),
    status: 'down',
    code: 'blocked_target',
    findings: [],
  },
  {
    id: 'edge-challenge',
    start: plain((call) => html(call, 403, '<title>Just a moment...</title>')),
    status: 'inconclusive',
    code: 'bot_challenge',
    findings: ['bot-challenge'],
  },
  {
    id: 'edge-challenge-503',
    start: plain((call) => call.send(503, '', { 'cf-mitigated': 'challenge' })),
    status: 'inconclusive',
    code: 'bot_challenge',
    findings: ['bot-challenge'],
  },
  {
    id: 'edge-egress-block',
    start: plain((call) => html(call, 403, '<h1>Sorry, you have been blocked</h1>')),
    status: 'inconclusive',
    code: 'bot_challenge',
    findings: ['blocked-from-here'],
  },
  {
    id: 'edge-429',
    start: plain((call) => call.send(429, 'Slow down', { 'retry-after': '30' })),
    status: 'inconclusive',
    code: 'rate_limited',
    findings: ['rate-limited'],
    requests: 1,
  },
  {
    id: 'edge-host-421',
    start: plain((call) => call.send(421, 'Invalid Host header')),
    status: 'down',
    code: 'http_client_error',
    findings: ['host-rejected'],
  },
  {
    id: 'edge-host-403',
    start: plain((call) => call.error(403, -32000, 'Invalid Host: mcp.example.com')),
    status: 'down',
    code: 'http_client_error',
    findings: ['host-rejected'],
  },
  {
    id: 'edge-static-site',
    start: plain((call) => (call.method === 'GET' ? html(call, 200, 'Welcome') : call.send(405))),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-mcp'],
  },
  {
    id: 'edge-200-not-mcp',
    start: plain((call) => html(call, 200, 'Welcome')),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-mcp'],
  },
  {
    id: 'edge-200-text',
    start: plain((call) => call.send(200, 'OK')),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-mcp'],
  },
  {
    id: 'edge-200-other-api',
    start: plain((call) => call.send(200, { ok: false, error: 'unknown_method' })),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-mcp'],
  },
  {
    id: 'edge-200-endless-page',
    start: plain((call) => call.response.writeHead(200, { 'content-type': 'text/html' }).write('<html>')),
    waits: true,
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-mcp'],
  },
  {
    id: 'edge-502',
    start: plain((call) => html(call, 502, 'Bad gateway')),
    status: 'down',
    code: 'http_server_error',
    findings: [],
  },
  {
    id: 'edge-get-404',
    start: handshake({ intercept: (call) => call.method === 'GET' && call.send(404) }),
    status: 'up',
    findings: [],
  },
  {
    id: 'edge-sse-gone',
    start: plain((call) => call.send(410, 'Use /mcp')),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['endpoint-retired'],
  },
  {
    id: 'edge-sse-moved',
    start: plain((call) => call.send(404)),
    status: 'down',
    code: 'not_mcp_endpoint',
    findings: ['not-found'],
  },
];
