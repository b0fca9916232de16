import { randomUUID } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { getRequestListener } from '@hono/node-server';
import { Server as ServerV1 } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, Server as ServerV2 } from '@modelcontextprotocol/server';
import { SAMPLE_TOOLS } from './mcp-server.ts';

const INFO = { name: 'sdk-sample', version: '2.0.0' };

const optionsOf = ({ instructions, prompts, resources }) => ({
  instructions,
  capabilities: { tools: {}, ...(prompts && { prompts: {} }), ...(resources && { resources: {} }) },
});

function serverV1(settings) {
  const server = new ServerV1(INFO, optionsOf(settings));
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: settings.tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => settings.onCall(params, signal));
  if (settings.prompts) server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: settings.prompts }));
  if (settings.resources)
    server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: settings.resources }));
  return server;
}

const LISTENERS = {
  'v1-stateful': (settings, sessions) => async (request, response) => {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        enableJsonResponse: settings.json,
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await serverV1(settings).connect(transport);
    }
    await transport.handleRequest(request, response);
  },
  'v1-stateless': (settings) => async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: settings.json });
    await serverV1(settings).connect(transport);
    await transport.handleRequest(request, response);
  },
  'v1-sse': (settings, sessions) => async (request, response) => {
    const url = new URL(request.url, 'http://unused');
    if (request.method === 'GET' && url.pathname === '/mcp') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      response.on('close', () => sessions.delete(transport.sessionId));
      return serverV1(settings).connect(transport);
    }
    const transport = sessions.get(url.searchParams.get('sessionId'));
    return transport ? transport.handlePostMessage(request, response) : response.writeHead(404).end();
  },
  v2(settings) {
    const handler = createMcpHandler(() => {
      const server = new ServerV2(INFO, optionsOf(settings));
      server.setRequestHandler('tools/list', () => ({ tools: settings.tools }));
      server.setRequestHandler('tools/call', ({ params }, context) => settings.onCall(params, context.mcpReq.signal));
      if (settings.prompts) server.setRequestHandler('prompts/list', () => ({ prompts: settings.prompts }));
      if (settings.resources) server.setRequestHandler('resources/list', () => ({ resources: settings.resources }));
      return server;
    });
    return getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
  },
};

export const SDK_KINDS = Object.keys(LISTENERS);

/**
 * A server built on an official SDK. Its `settings` can be changed while it runs: `tools`, `instructions`, `prompts`,
 * `resources` and `onCall(params, signal)`. `log` holds the HTTP methods.
 */
export async function startSdkServer(kind, { tls = undefined, ...given } = {}) {
  const settings = { tools: SAMPLE_TOOLS, json: false, ...given };
  const sessions = new Map();
  const log = [];
  const serve = LISTENERS[kind](settings, sessions);
  const listener = (request, response) => {
    log.push(request.method);
    return request.url.startsWith('/.well-known/') ? response.writeHead(404).end() : serve(request, response);
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/mcp`,
    port: server.address().port,
    settings,
    sessions,
    log,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
