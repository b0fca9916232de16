import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import type { Running } from '../jobs/repeat.ts';
import { OAUTH_TOKEN, oauthResponse, RESOURCE_DOCUMENT } from './sample-oauth.ts';
import { type Behaviour, SAMPLES, type SampleName } from './samples.ts';

export const LOOPBACK = '127.0.0.1';
const DATABASE_ERROR = 'connect ECONNREFUSED orders-db:5432';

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

/** The failure, OAuth reply or 401 to respond with. Null lets the request through to the MCP server. */
function intercept({ failure, token, oauth }: Behaviour, request: Request): Response | null {
  const url = new URL(request.url);
  if (typeof failure === 'number') return new Response('No healthy upstream', { status: failure });
  if (url.pathname !== '/mcp') return (oauth && oauthResponse(url)) || new Response(null, { status: 404 });
  const wanted = oauth ? OAUTH_TOKEN : token;
  if (!wanted || request.headers.get('authorization') === `Bearer ${wanted}`) return null;
  const challenge = oauth ? `resource_metadata="${url.origin}${RESOURCE_DOCUMENT}"` : 'error="invalid_token"';
  return new Response(null, { status: 401, headers: { 'www-authenticate': `Bearer ${challenge}` } });
}

function mcpServer(
  name: SampleName,
  { tools, instructions, prompts, resources, result, databaseDown }: Behaviour,
): Server {
  const capabilities = { tools: {}, ...(prompts && { prompts: {} }), ...(resources && { resources: {} }) };
  const server = new Server({ name: `sample-${name}`, version: '1.4.0' }, { capabilities, instructions });
  const textOrError = (text: string): string => {
    if (databaseDown) throw new Error(DATABASE_ERROR);
    return text;
  };
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) => {
    const text = databaseDown ? DATABASE_ERROR : JSON.stringify(result ?? { tool: params.name, sample: true });
    return { content: [{ type: 'text', text }], isError: databaseDown };
  });
  if (prompts) {
    server.setRequestHandler('prompts/list', () => ({ prompts }));
    server.setRequestHandler('prompts/get', ({ params }) => ({
      messages: [{ role: 'user', content: { type: 'text', text: `The sample prompt ${params.name}.` } }],
    }));
  }
  if (resources) {
    server.setRequestHandler('resources/list', () => ({ resources }));
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
    server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
      contents: [{ uri, text: textOrError('A sample resource.') }],
    }));
  }
  return server;
}

export interface SampleServer extends Running {
  url: string;
  /** Overrides its normal behaviour, replacing any earlier override. */
  setBehaviour(change: Partial<Behaviour>): void;
  /** From now on it takes as long to respond as a server far away. */
  slowDown(): void;
}

export type SampleServers = Record<SampleName, SampleServer>;

/** A real MCP server of both protocol eras, on the official SDK. */
export async function startSampleServer(name: SampleName): Promise<SampleServer> {
  const { normally, latencyMs } = SAMPLES[name];
  let behaviour = normally;
  let delayMs = 0;
  const mcp = createMcpHandler(() => mcpServer(name, behaviour));
  const handle = getRequestListener((request) => intercept(behaviour, request) ?? mcp.fetch(request));
  const delayed = new WeakSet<object>();
  const { origin, stop } = await listenOnLoopback(async (request, response) => {
    // Delay once per connection, so that a check takes about as long in either protocol era.
    if (delayMs && !delayed.has(request.socket))
      await sleep(behaviour.slowMs ?? delayMs * (0.75 + Math.random() * 0.3));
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
