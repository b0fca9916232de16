import http from 'node:http';
import https from 'node:https';
import { need } from './needs.ts';
import { hasLoopbackRange } from './own-host.ts';

export const tool = (name, properties = { query: { type: 'string' } }, rest = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object', properties },
  ...rest,
});

export const readOnlyTool = (name, properties = undefined, rest = {}) =>
  tool(name, properties, { annotations: { readOnlyHint: true }, ...rest });

export const textResult = (text, rest = {}) => ({ content: [{ type: 'text', text }], ...rest });

export const SAMPLE_TOOLS = [tool('search'), tool('fetch', { id: { type: 'string' } })];

/** Skips the running test on a machine whose only loopback address is 127.0.0.1. */
async function needLoopbackAddress(host) {
  if (hasLoopbackRange || host === '127.0.0.1' || !host.startsWith('127.')) return;
  // Imported here because benchmarks use this file too.
  const { TestRunner } = await import('vitest');
  need(TestRunner.getCurrentTest().context, false, `the loopback address ${host}`);
}

/**
 * A loopback server that hands `handle` each call: `{ method, path, headers, body, rpc, response }` with helpers to
 * answer it. `requests` is its log. `tls` is `{ key, cert }`.
 */
export async function startServer(handle, { host = '127.0.0.1', port = 0, tls = undefined } = {}) {
  await needLoopbackAddress(host);
  const requests = [];
  let connections = 0;
  const listener = async (request, response) => {
    let body = '';
    try {
      for await (const chunk of request) body += chunk;
    } catch {
      return;
    }
    const rpc = body.startsWith('{') ? JSON.parse(body) : null;
    const { method, url: path, headers } = request;
    requests.push({ method, path, headers, body, rpc });
    const send = (status, payload = '', more = {}) => {
      const isText = typeof payload === 'string' || payload instanceof Uint8Array;
      response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...more });
      response.end(isText ? payload : JSON.stringify(payload));
      return true;
    };
    await handle({
      method,
      path,
      headers,
      body,
      rpc,
      response,
      send,
      origin,
      result: (result, more) => send(200, { jsonrpc: '2.0', id: rpc.id, result }, more),
      error: (status, code, message, data) =>
        send(status, { jsonrpc: '2.0', id: rpc?.id ?? null, error: { code, message, data } }),
      stream: (more = {}) => response.writeHead(200, { 'content-type': 'text/event-stream', ...more }),
    });
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  server.on('connection', () => connections++);
  await new Promise((resolve) => server.listen(port, host, resolve));
  const origin = `${tls ? 'https' : 'http'}://${host}:${server.address().port}`;
  return {
    origin,
    url: `${origin}/mcp`,
    port: server.address().port,
    requests,
    /** Each request as its JSON-RPC method, or else its HTTP method. */
    calls: () => requests.map((request) => request.rpc?.method ?? request.method),
    connections: () => connections,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

const META = 'io.modelcontextprotocol';
const HANDSHAKE_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

const LISTS = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
};
const DEFAULT_RESULTS = {
  'tools/call': () => textResult('ok'),
  'prompts/get': () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'ok' } }] }),
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'ok' }] }),
};

export const isStateless = (call) => Boolean(call.rpc?.params?._meta?.[`${META}/protocolVersion`]);

/**
 * A well-behaved MCP server whose `settings` can be changed while it runs:
 * `era` ('stateless', 'handshake' or 'both'), `tools`, `pageSize`, `capabilities`, `revisions`, `framing` ('json' or
 * 'sse'), `token` (demanded as a bearer), `edit(result, call)` to change a result, and `intercept(call)`, which
 * returns true if it has dealt with the call. `sessions` holds the open session ids.
 *
 * `instructions`, `prompts`, `resources` and `resourceTemplates` are served, and declared unless `capabilities` is
 * given. `tools` may be a function of the client's capabilities. `onCall(params, call)` gives the result of
 * `tools/call`, `prompts/get` and `resources/read`, or throws for a JSON-RPC error; by default they answer "ok".
 */
export async function startMcpServer({ host, port, tls, ...given } = {}) {
  const settings = {
    era: 'stateless',
    tools: SAMPLE_TOOLS,
    pageSize: Number.POSITIVE_INFINITY,
    revisions: HANDSHAKE_REVISIONS,
    framing: 'json',
    ...given,
  };
  const serverInfo = { name: 'sample', version: '1.0.0' };
  const sessions = new Set();
  const offeredIn = new Map();
  let opened = 0;

  function answer(call, plain, headers) {
    const result = settings.edit?.(plain, call) ?? plain;
    if (settings.framing === 'json') return call.result(result, headers);
    const message = JSON.stringify({ jsonrpc: '2.0', id: call.rpc.id, result });
    return call.stream(headers).end(`event: message\nid: ${Math.random()}\ndata: ${message}\n\n`);
  }

  const capabilities = () =>
    settings.capabilities ?? {
      tools: {},
      ...(settings.prompts && { prompts: {} }),
      ...((settings.resources || settings.resourceTemplates) && { resources: {} }),
    };

  function page(call, key, offered) {
    const items = typeof settings[key] === 'function' ? settings[key](offered) : (settings[key] ?? []);
    const start = Number(call.rpc.params?.cursor ?? 0);
    const end = start + settings.pageSize;
    return { [key]: items.slice(start, end), ...(end < items.length && { nextCursor: String(end) }) };
  }

  /** Answers a list request or a call, in either era. */
  async function serveFeature(call, offered, common, notFoundStatus) {
    const { method, params } = call.rpc;
    const isServed = capabilities()[method.split('/')[0]] || (method === 'tools/list' && notFoundStatus === 200);
    if (isServed && LISTS[method]) return answer(call, { ...common, ...page(call, LISTS[method], offered) });
    if (!isServed || !DEFAULT_RESULTS[method]) return call.error(notFoundStatus, -32601, 'Method not found');
    try {
      const result = (await settings.onCall?.(params, call)) ?? DEFAULT_RESULTS[method](params);
      return answer(call, { resultType: common.resultType, ...result });
    } catch (error) {
      return call.error(200, error.code ?? -32603, error.message);
    }
  }

  function serveStateless(call) {
    const common = {
      resultType: 'complete',
      ttlMs: 0,
      cacheScope: 'public',
      _meta: { [`${META}/serverInfo`]: serverInfo },
    };
    if (call.headers['mcp-method'] !== call.rpc.method) return call.error(400, -32020, 'Header mismatch');
    if (call.rpc.method === 'server/discover') {
      return answer(call, {
        ...common,
        supportedVersions: ['2026-07-28'],
        capabilities: capabilities(),
        instructions: settings.instructions,
      });
    }
    return serveFeature(call, call.rpc.params._meta[`${META}/clientCapabilities`], common, 404);
  }

  function serveHandshake(call) {
    if (call.rpc?.method === 'initialize') {
      const offered = call.rpc.params.protocolVersion;
      const protocolVersion = settings.revisions.includes(offered) ? offered : settings.revisions[0];
      const id = `session-${++opened}`;
      sessions.add(id);
      offeredIn.set(id, call.rpc.params.capabilities);
      return answer(
        call,
        { protocolVersion, capabilities: capabilities(), instructions: settings.instructions, serverInfo },
        { 'mcp-session-id': id },
      );
    }
    const session = call.headers['mcp-session-id'];
    if (!session)
      return call.send(400, { jsonrpc: '2.0', id: null, error: { code: -32000, message: 'Server not initialized' } });
    if (!sessions.has(session)) return call.error(404, -32001, 'Session not found');
    if (call.method === 'DELETE') return sessions.delete(session) && call.send(200);
    if (call.rpc.id === undefined || !call.rpc.method) return call.send(202);
    return serveFeature(call, offeredIn.get(session), {}, 200);
  }

  const server = await startServer(
    async (call) => {
      if (await settings.intercept?.(call)) return;
      if (call.path.startsWith('/.well-known/')) return call.send(404, 'Not found');
      if (settings.token && call.headers.authorization !== `Bearer ${settings.token}`) {
        return call.send(401, 'Unauthorized', { 'www-authenticate': 'Bearer realm="sample"' });
      }
      if (call.method === 'GET') return call.send(405, 'Method not allowed');
      if (settings.era !== 'handshake' && isStateless(call)) return serveStateless(call);
      if (settings.era !== 'stateless') return serveHandshake(call);
      return call.error(400, -32022, 'Unsupported protocol version', { supported: ['2026-07-28'] });
    },
    { host, port, tls },
  );
  return { ...server, settings, sessions };
}
