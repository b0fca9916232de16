import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import type { Running } from '../jobs/repeat.ts';
import { type Behaviour, SAMPLES, type SampleName } from './samples.ts';

export const LOOPBACK = '127.0.0.1';

export async function listenOnLoopback(listener: RequestListener): Promise<Running & { origin: string }> {
  const server = createServer(listener);
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    origin: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

const RESOURCE_DOCUMENT = '/.well-known/oauth-protected-resource/mcp';

function oauthDocuments(origin: string): Record<string, object> {
  return {
    [RESOURCE_DOCUMENT]: { resource: `${origin}/mcp`, authorization_servers: [origin], scopes_supported: ['read'] },
    '/.well-known/oauth-authorization-server': {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      response_types_supported: ['code'],
      grant_types_supported: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_methods_supported: ['none'],
      code_challenge_methods_supported: ['S256'],
      client_id_metadata_document_supported: true,
    },
  };
}

/** The failure, OAuth metadata or 401 to respond with. Null lets the request through to the MCP server. */
function intercept({ failure, token, oauth }: Behaviour, request: Request): Response | null {
  const { origin, pathname } = new URL(request.url);
  if (typeof failure === 'number') return new Response('No healthy upstream', { status: failure });
  if (pathname !== '/mcp') {
    const document = oauth && oauthDocuments(origin)[pathname];
    return document ? Response.json(document) : new Response(null, { status: 404 });
  }
  if (!oauth && (!token || request.headers.get('authorization') === `Bearer ${token}`)) return null;
  const challenge = oauth ? `resource_metadata="${origin}${RESOURCE_DOCUMENT}"` : 'error="invalid_token"';
  return new Response(null, { status: 401, headers: { 'www-authenticate': `Bearer ${challenge}` } });
}

export interface SampleServer extends Running {
  url: string;
  /** Overrides its normal behaviour, replacing any earlier override. */
  setBehaviour(change: Partial<Behaviour>): void;
  /** From now on it takes as long to respond as a server far away. */
  slowDown(): void;
}

/** A real MCP server of both protocol eras, on the official SDK. */
export async function startSampleServer(name: SampleName): Promise<SampleServer> {
  const { normally, latencyMs } = SAMPLES[name];
  let behaviour = normally;
  let delayMs = 0;
  const mcp = createMcpHandler(() => {
    const server = new Server({ name: `sample-${name}`, version: '1.4.0' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: behaviour.tools }));
    return server;
  });
  const handle = getRequestListener((request) => intercept(behaviour, request) ?? mcp.fetch(request));
  const delayed = new WeakSet<object>();
  const { origin, stop } = await listenOnLoopback(async (request, response) => {
    // Delay once per connection, so that a check takes about as long in either protocol era.
    if (delayMs && !delayed.has(request.socket)) await sleep(delayMs * (0.75 + Math.random() * 0.3));
    delayed.add(request.socket);
    return behaviour.failure === 'hang-up' ? request.socket.destroy() : handle(request, response);
  });
  return {
    url: `${origin}/mcp`,
    stop,
    setBehaviour(change) {
      behaviour = { ...normally, ...change };
    },
    slowDown() {
      delayMs = latencyMs;
    },
  };
}
