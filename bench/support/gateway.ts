import { once } from 'node:events';
import http from 'node:http';
import { SAMPLE_TOOLS } from '../../test/support/mcp-server.ts';

const INITIALIZED = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {} },
  serverInfo: { name: 'gateway', version: '1.0.0' },
};

/**
 * Any number of handshake-era MCP servers behind one host, at `/0`, `/1` and so on. Each request takes `delayMs`.
 * `faults` maps a server's number to `hang` or to an HTTP status. `onCheck(n, at)` is called for each `initialize`.
 */
export async function startGateway({ delayMs, onCheck = (_n, _at) => {} }) {
  const faults = new Map();
  /** Each open session's server, by the session's id. */
  const sessions = new Map();
  const requests = { inFlight: 0, peak: 0 };
  let opened = 0;

  function answer(request, response, rpc, n) {
    const send = (result, headers = {}) =>
      response
        .writeHead(200, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ jsonrpc: '2.0', id: rpc.id, result }));
    if (request.method === 'GET') return response.writeHead(405).end();
    if (rpc?.method === 'initialize') {
      const id = String(++opened);
      sessions.set(id, n);
      return send(INITIALIZED, { 'mcp-session-id': id });
    }
    const session = request.headers['mcp-session-id'];
    if (!sessions.has(session)) return response.writeHead(400).end();
    if (request.method === 'DELETE') sessions.delete(session);
    return rpc?.method === 'tools/list' ? send({ tools: SAMPLE_TOOLS }) : response.writeHead(202).end();
  }

  const server = http.createServer(async (request, response) => {
    requests.peak = Math.max(requests.peak, ++requests.inFlight);
    response.on('close', () => requests.inFlight--);
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const rpc = body ? JSON.parse(body) : null;
    const n = Number(request.url.slice(1));
    if (rpc?.method === 'initialize') onCheck(n, Date.now());
    // A session that began before its server's fault ends normally, so that every open session is the checker's doing.
    const fault = sessions.has(request.headers['mcp-session-id']) ? undefined : faults.get(n);
    if (fault === 'hang') return;
    setTimeout(() => (fault ? response.writeHead(fault).end() : answer(request, response, rpc, n)), delayMs);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: (n) => `http://127.0.0.1:${server.address().port}/${n}`,
    faults,
    sessions,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
