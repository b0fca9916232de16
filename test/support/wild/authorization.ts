import { handshake, html, is, plain, withBystander } from './kit.ts';

const PRM = '/.well-known/oauth-protected-resource';
const AS = '/.well-known/oauth-authorization-server';

const resourceOf = (origin, rest = {}) => ({
  resource: `${origin}/mcp`,
  authorization_servers: [origin],
  scopes_supported: ['read'],
  ...rest,
});
export const serverOf = (issuer, rest = {}) => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  registration_endpoint: `${issuer}/register`,
  response_types_supported: ['code'],
  code_challenge_methods_supported: ['S256'],
  ...rest,
});

/** A valid OAuth server. `change(origin)` replaces documents by path, with an object, a handler or null; `challenge` is the header. */
export const oauthServer = (change = () => ({})) =>
  plain((call) => {
    const { origin } = call;
    const { challenge, ...documents } = {
      challenge: { 'www-authenticate': `Bearer resource_metadata="${origin}${PRM}/mcp"` },
      [`${PRM}/mcp`]: resourceOf(origin),
      [AS]: serverOf(origin),
      ...change(origin),
    };
    if (!call.path.includes('/.well-known/')) return call.send(401, { error: 'unauthorized' }, challenge);
    const document = documents[call.path];
    if (typeof document === 'function') return document(call);
    return document ? call.send(200, document) : call.send(404, 'Not found');
  });

const resourceWith = (rest) => oauthServer((origin) => ({ [`${PRM}/mcp`]: resourceOf(origin, rest(origin)) }));
const serverWith = (rest) => oauthServer((origin) => ({ [AS]: serverOf(origin, rest(origin)) }));
const openWith = (discovery) =>
  handshake({ intercept: (call) => call.path.startsWith('/.well-known/') && discovery(call) });

const wants = (method, ...findings) => ({
  status: 'auth_required',
  code: 'auth_required',
  findings,
  expect: { auth: { method } },
});

export const SIGN_IN_CASES = [
  {
    id: 'auth-oauth',
    start: serverWith(() => ({ client_id_metadata_document_supported: true })),
    requests: 3,
    ...wants('oauth'),
    expect: { auth: { method: 'oauth', registration: ['cimd', 'dcr'], pkce: true, scopes: ['read'] } },
  },
  {
    id: 'auth-scope-in-challenge',
    start: oauthServer((origin) => ({
      challenge: {
        'www-authenticate': `Basic realm="a, b", Bearer scope="x y", resource_metadata=${origin}${PRM}/mcp`,
      },
    })),
    ...wants('oauth'),
    expect: { auth: { scopes: ['x', 'y'] } },
  },
  { id: 'auth-bare-401', start: oauthServer(() => ({ challenge: {} })), ...wants('oauth', 'challenge-missing') },
  { id: 'auth-key-only', start: handshake({ token: 'secret' }), ...wants('token') },
  {
    id: 'auth-key-accepted',
    start: handshake({ token: 'secret' }),
    target: { headers: { AUTHORIZATION: 'Bearer secret' } },
    status: 'up',
    findings: [],
    expect: { auth: null },
  },
  {
    id: 'auth-renamed-header',
    start: oauthServer((origin) => ({
      challenge: { 'x-amzn-remapped-www-authenticate': `Bearer resource_metadata="${origin}${PRM}/mcp"` },
    })),
    ...wants('oauth', 'challenge-header-renamed'),
  },
  {
    id: 'auth-403',
    start: plain((call) => call.send(403, { error: 'Forbidden' })),
    ...wants('token', 'auth-status-403'),
  },
  {
    id: 'auth-400',
    start: plain((call) => call.error(400, -32000, 'No valid session ID provided')),
    status: 'down',
    code: 'http_client_error',
    findings: ['auth-maybe'],
  },
  {
    id: 'auth-200-error',
    start: plain((call) => (call.rpc ? call.error(200, -32001, 'Unauthorized: invalid API key') : call.send(404))),
    ...wants('token', 'auth-error-in-band'),
  },
  {
    id: 'auth-302-login',
    start: withBystander((sso) =>
      plain((call) => call.send(302, '', { location: `${sso.origin}/cdn-cgi/access/login/app` })),
    ),
    ...wants('token', 'login-redirect'),
    sparesBystander: true,
  },
  {
    id: 'auth-list-only',
    start: handshake({
      intercept: (call) => is(call, 'tools/list') && call.send(401, '', { 'www-authenticate': 'Bearer' }),
    }),
    ...wants('token'),
  },
  {
    id: 'auth-old-sse',
    start: plain((call) =>
      call.method === 'GET' && call.path === '/mcp'
        ? call.send(401, '', { 'www-authenticate': 'Bearer' })
        : call.send(404),
    ),
    ...wants('token'),
  },
  {
    id: 'auth-lazy',
    start: openWith((call) => call.send(200, call.path === AS ? serverOf(call.origin) : resourceOf(call.origin))),
    target: { thorough: true },
    status: 'up',
    findings: ['listing-open'],
    expect: { auth: { method: 'oauth' } },
  },
  {
    id: 'prm-at-root',
    start: oauthServer((origin) => ({
      challenge: { 'www-authenticate': 'Bearer' },
      [`${PRM}/mcp`]: null,
      [PRM]: resourceOf(origin),
    })),
    ...wants('oauth'),
  },
  { id: 'prm-absent', start: oauthServer(() => ({ [`${PRM}/mcp`]: null })), ...wants('oauth', 'prm-missing') },
  {
    id: 'prm-html',
    start: oauthServer((origin) => ({
      [`${PRM}/mcp`]: (call) => html(call, 200, 'x'.repeat(300_000)),
      [PRM]: resourceOf(origin),
    })),
    ...wants('oauth', 'metadata-not-json'),
  },
  {
    id: 'prm-html-open',
    start: openWith((call) => html(call, 200, 'App')),
    target: { thorough: true },
    status: 'up',
    findings: ['phantom-oauth'],
    expect: { auth: null },
  },
  {
    id: 'prm-gated',
    start: plain((call) => call.send(401, '', { 'www-authenticate': 'Bearer' })),
    ...wants('token', 'metadata-needs-auth'),
  },
  {
    id: 'prm-text-plain',
    start: oauthServer((origin) => ({ [`${PRM}/mcp`]: (call) => call.send(200, JSON.stringify(resourceOf(origin))) })),
    ...wants('oauth', 'metadata-content-type'),
  },
  {
    id: 'prm-wrong-shape',
    start: oauthServer(() => ({ [`${PRM}/mcp`]: { jsonrpc: '2.0', result: {} }, [AS]: null })),
    ...wants('token', 'prm-invalid'),
  },
  {
    id: 'prm-too-large',
    start: resourceWith(() => ({ padding: 'x'.repeat(300_000) })),
    status: 'auth_required',
    code: 'limit_exceeded',
    findings: ['metadata-unreachable'],
  },
  {
    id: 'prm-hangs',
    start: oauthServer(() => ({ [`${PRM}/mcp`]: () => {} })),
    waits: true,
    ...wants('token', 'metadata-unreachable'),
  },
  {
    id: 'prm-resource-origin',
    start: resourceWith((origin) => ({ resource: origin })),
    ...wants('oauth', 'resource-is-prefix'),
  },
  {
    id: 'prm-resource-slash',
    start: resourceWith((origin) => ({ resource: `${origin}/mcp/` })),
    ...wants('oauth', 'resource-slash'),
  },
  {
    id: 'prm-resource-fixed',
    start: async () => {
      const server = await oauthServer()();
      return { ...server, url: `${server.url}/oauth` };
    },
    ...wants('oauth', 'resource-mismatch'),
  },
  {
    id: 'prm-http',
    start: resourceWith(() => ({ resource: 'http://public.invalid/mcp' })),
    ...wants('oauth', 'metadata-insecure-url'),
  },
  {
    id: 'prm-localhost',
    start: withBystander((other) =>
      oauthServer(() => ({
        challenge: { 'www-authenticate': `Bearer resource_metadata="http://localhost:${other.port}${PRM}"` },
      })),
    ),
    ...wants('oauth', 'metadata-private-url'),
    sparesBystander: true,
  },
  {
    id: 'as-local-port',
    start: serverWith(() => ({ token_endpoint: 'http://public.invalid:8080/token' })),
    ...wants('oauth', 'metadata-insecure-url'),
  },
  {
    id: 'as-503',
    start: oauthServer(() => ({ [AS]: (call) => call.send(503) })),
    ...wants('oauth', 'authorization-server-missing', 'metadata-unreachable'),
    expect: { auth: { method: 'oauth', pkce: null } },
  },
  {
    id: 'as-relative-issuer',
    start: resourceWith(() => ({ authorization_servers: ['/'] })),
    ...wants('oauth', 'prm-invalid'),
    expect: { auth: { pkce: true, registration: ['dcr'] } },
  },
  {
    id: 'as-lacks-scope',
    start: serverWith(() => ({ scopes_supported: ['openid'] })),
    ...wants('oauth', 'scope-not-supported'),
  },
  { id: 'as-has-scope', start: serverWith(() => ({ scopes_supported: ['openid', 'read'] })), ...wants('oauth') },
  { id: 'as-missing', start: oauthServer(() => ({ [AS]: null })), ...wants('oauth', 'authorization-server-missing') },
  {
    id: 'as-issuer-path',
    start: oauthServer((origin) => ({
      [`${PRM}/mcp`]: resourceOf(origin, { authorization_servers: [`${origin}/tenant`] }),
      '/tenant/.well-known/openid-configuration': serverOf(origin),
    })),
    ...wants('oauth', 'issuer-mismatch'),
  },
  {
    id: 'as-issuer-host',
    start: serverWith(() => ({ issuer: 'https://other.invalid' })),
    ...wants('oauth', 'issuer-mismatch'),
  },
  {
    id: 'as-issuer-slash',
    start: resourceWith((origin) => ({ authorization_servers: [`${origin}/`] })),
    ...wants('oauth', 'issuer-slash'),
  },
  {
    id: 'as-no-pkce-field',
    start: oauthServer((origin) => ({
      [AS]: null,
      '/.well-known/openid-configuration': serverOf(origin, { code_challenge_methods_supported: undefined }),
    })),
    ...wants('oauth', 'pkce-not-advertised'),
  },
  {
    id: 'as-register-301',
    start: oauthServer(),
    requests: 3,
    ...wants('oauth'),
    expect: { auth: { registration: ['dcr'] } },
  },
];
