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

/** The OAuth reply or 401 to respond with. Null lets the request through to the MCP server. */
function intercept({ token, oauth }: Behaviour, request: Request): Response | null {
  const url = new URL(request.url);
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
  server.setRequestHandler('tools/list', () => ({ tools: typeof tools === 'function' ? tools() : tools }));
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

interface SampleServer extends Running {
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
  // A check makes one connection, however many requests its protocol era takes. So delays and failures go by connection.
  const connectionNumbers = new WeakMap<object, number>();
  let connections = 0;
  const { origin, stop } = await listenOnLoopback(async (request, response) => {
    const { socket } = request;
    if (!connectionNumbers.has(socket)) {
      connectionNumbers.set(socket, ++connections);
      if (delayMs) await sleep(behaviour.slowMs ?? delayMs * (0.75 + Math.random() * 0.3));
    }
    const { failure, failsOneIn = 1 } = behaviour;
    if (!failure || (connectionNumbers.get(socket) as number) % failsOneIn > 0) return handle(request, response);
    return failure === 'hang-up' ? socket.destroy() : response.writeHead(failure).end('No healthy upstream');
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
