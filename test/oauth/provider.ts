import { generateKeyPairSync, randomUUID } from 'node:crypto';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { createMemoryAdapter } from 'oidc-provider/lib/adapters/memory_adapter.js';
import { onTestFinished } from 'vitest';
import { startSdkServer } from '../support/sdk-servers.ts';

export const SCOPE = 'tools:read';
export const TOKEN_MS = 3_600_000;
export const MACHINE = { client_id: 'machine', client_secret: 'the machine+secret/of:the_tests' };

const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

async function listen(listener) {
  const server = http.createServer(listener);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  return true;
}

/** The provider's own pages load a font from the internet. */
async function interact(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === 'GET') {
    const form = `<form method="post"><input name="user" aria-label="User"><button>Allow</button></form>`;
    return response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>Provider</title>${form}`);
  }
  const accountId = new URLSearchParams(await text(request)).get('user');
  if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

/**
 * oidc-provider, with rotating refresh tokens whose reuse revokes their grant. `settings.intercept` may answer a request
 * in its place. `requests` logs what arrives, and `exchanges` each token request that the provider judged. Access
 * tokens age by `now`. `documents(url)` stands in for fetching a Client ID Metadata Document.
 */
export async function startProvider({ now = Date.now, clients = [], registration = true, documents = null } = {}) {
  const settings = { intercept: null, seconds: TOKEN_MS / 1000 };
  const requests = [];
  const exchanges = [];
  const issuedAt = new Map();
  const issuer = await listen(async (request, response) => {
    requests.push(`${request.method} ${request.url.split('?')[0]}`);
    if (await settings.intercept?.(request, response)) return;
    if (!request.url.startsWith('/interaction/')) return serve(request, response);
    await interact(provider, request, response).catch(() => response.writeHead(400).end());
  });
  const machine = { ...MACHINE, grant_types: ['client_credentials'], redirect_uris: [], response_types: [] };
  const provider = new Provider(issuer, {
    adapter: createMemoryAdapter(0),
    clients: [machine, ...clients],
    jwks: { keys: [key] },
    cookies: { keys: [randomUUID()] },
    scopes: ['openid', 'offline_access', SCOPE],
    rotateRefreshToken: true,
    fetch: (url) => documents(String(url)),
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    renderError: (context, body) => Object.assign(context, { body }),
    ttl: {
      ...Object.fromEntries(
        ['Grant', 'Interaction', 'RefreshToken', 'Session', 'IdToken'].map((kind) => [kind, 86_400]),
      ),
      AccessToken: () => settings.seconds,
      ClientCredentials: () => settings.seconds,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      registration: { enabled: registration },
      revocation: { enabled: true, allowedPolicy: () => true },
      clientIdMetadataDocument: { enabled: documents !== null, ack: 'draft-03' },
      resourceIndicators: { enabled: true, getResourceServerInfo: (_, audience) => ({ audience, scope: SCOPE }) },
    },
  });
  provider.use(async (context, next) => {
    await next();
    if (context.oidc?.route !== 'token') return;
    exchanges.push({ ...context.oidc.body, status: context.status, reply: context.body });
    issuedAt.set(context.body.access_token, now());
  });
  const serve = provider.callback();

  return {
    issuer,
    settings,
    requests,
    exchanges,
    /** Every token that was ever issued. */
    secrets: () => exchanges.flatMap(({ reply }) => [reply.access_token, reply.refresh_token]).filter(Boolean),
    expireAccessTokens: () => issuedAt.clear(),
    async revokeRefreshTokens() {
      for (const { reply } of exchanges) await (await provider.RefreshToken.find(reply.refresh_token ?? ''))?.destroy();
    },
    async accepts(value, audience) {
      const token = (await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value));
      return (
        token?.aud === audience && token.scopes.has(SCOPE) && now() < issuedAt.get(value) + settings.seconds * 1000
      );
    },
  };
}

/**
 * An official SDK's server that wants a token of `provider`. `gate` can be changed while it runs: `issuers` and
 * `resource` are what it names, `open` needs no token, `refuseAll` lets nobody in, and `down` answers 503. `bearers`
 * logs the token of each MCP request, and `turnedAway` those that were no good.
 */
export async function startGuardedServer(provider, kind = 'v2') {
  const sdk = await startSdkServer(kind);
  onTestFinished(() => sdk.close());
  const bearers = [];
  const turnedAway = [];
  const origin = await listen(async (request, response) => {
    if (gate.down) return response.writeHead(503).end();
    if (request.url === '/.well-known/oauth-protected-resource/mcp') {
      const document = { resource: gate.resource, authorization_servers: gate.issuers, scopes_supported: [SCOPE] };
      return sendJson(response, 200, document);
    }
    if (request.url.startsWith('/.well-known/')) return response.writeHead(404).end();
    const bearer = request.headers.authorization?.replace('Bearer ', '') ?? null;
    bearers.push(bearer);
    if (bearer ? gate.refuseAll || !(await gate.provider.accepts(bearer, url)) : !gate.open) {
      if (bearer) turnedAway.push(bearer);
      const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
      return sendJson(response, 401, { error: 'invalid_token' }, { 'www-authenticate': challenge });
    }
    const onward = {
      host: '127.0.0.1',
      port: sdk.port,
      path: request.url,
      method: request.method,
      headers: request.headers,
    };
    const forward = http.request(onward, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    request.pipe(forward.on('error', () => response.destroy()));
  });
  const url = `${origin}/mcp`;
  const gate = { provider, issuers: [provider.issuer], resource: url, open: false, refuseAll: false, down: false };
  return {
    url,
    gate,
    bearers,
    turnedAway,
    settings: sdk.settings,
    moveTo: (other) => Object.assign(gate, { provider: other, issuers: [other.issuer] }),
  };
}

/** Does what a person does at the provider, and gives the callback URL without visiting it. No user declines. */
export async function authorize(authorizationUrl, user = 'owner') {
  const cookies = new Map();
  let url = new URL(authorizationUrl);
  const { origin } = url;
  while (url.origin === origin) {
    const form = url.pathname.startsWith('/interaction/') && { method: 'POST', body: new URLSearchParams({ user }) };
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { redirect: 'manual', headers: { cookie }, ...form });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(';')[0].split('='));
    const body = await response.text();
    if (!response.headers.has('location')) throw new Error(`The provider answered ${response.status}: ${body}`);
    url = new URL(response.headers.get('location'), url);
  }
  return url;
}

export const refreshesOf = (provider) => provider.exchanges.filter(({ grant_type }) => grant_type === 'refresh_token');
export const postsTo = (provider) => provider.requests.filter((request) => !request.startsWith('GET'));
