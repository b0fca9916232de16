import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { tool } from '../../test/support/mcp-server.ts';

const properties = Object.fromEntries(
  Array.from({ length: 8 }, (_, i) => [
    `field_${i}`,
    { type: 'string', description: 'What this field is for. '.repeat(3) },
  ]),
);
/** About 30 KB. */
const TOOLS = JSON.stringify(Array.from({ length: 30 }, (_, i) => tool(`tool_${i}`, properties)));
const SERVER = '{"name":"fleet","version":"1.0.0"}';
const STATELESS = `"resultType":"complete","ttlMs":0,"cacheScope":"public","_meta":{"io.modelcontextprotocol/serverInfo":${SERVER}}`;

const five = (make) =>
  JSON.stringify(
    Array.from({ length: 5 }, (_, i) => ({
      name: `item_${i}`,
      description: 'What this is for. '.repeat(4),
      ...make(i),
    })),
  );
const RESULTS = {
  'tools/call': '"content":[{"type":"text","text":"ok"}]',
  'prompts/list': `"prompts":${five(() => ({ arguments: [{ name: 'id', required: true }] }))}`,
  'resources/list': `"resources":${five((i) => ({ uri: `docs://${i}` }))}`,
  'resources/templates/list': `"resourceTemplates":${five((i) => ({ uriTemplate: `table${i}://{id}` }))}`,
};
const ALL_PARTS = `"capabilities":{"tools":{},"prompts":{},"resources":{}},"instructions":"${'How to use this server. '.repeat(20)}"`;

function reply(era, rpc, inSession, withAllParts) {
  const declared = withAllParts ? ALL_PARTS : '"capabilities":{"tools":{}}';
  const members = RESULTS[rpc?.method];
  if (members) return era === 'stateless' ? `{${STATELESS},${members}}` : `{${members}}`;
  if (era === 'stateless') {
    if (rpc?.method === 'tools/list') return `{${STATELESS},"tools":${TOOLS}}`;
    const discovered = `{${STATELESS},"supportedVersions":["2026-07-28"],${declared}}`;
    return rpc?.method === 'server/discover' ? discovered : 400;
  }
  if (rpc?.method === 'initialize') return `{"protocolVersion":"2025-11-25",${declared},"serverInfo":${SERVER}}`;
  if (!inSession) return 400;
  return rpc?.method === 'tools/list' ? `{"tools":${TOOLS}}` : 202;
}

/**
 * Any number of cheap MCP servers on the given loopback addresses, over TLS if there is an `authority`.
 * `/stateless/N` and `/handshake/N` answer in that
 * era, and `/hanging/N` never does. `onCheck(n, at)` is called when server N accepts a connection.
 */
export async function startFleet({ hosts, authority = undefined, withAllParts = false, onCheck = (_n, _at) => {} }) {
  const acceptedAt = new Map();
  const keyOf = (socket) => `${socket.localAddress} ${socket.remotePort}`;

  function answer(request, response) {
    const [, era, n] = request.url.split('/');
    const key = keyOf(request.socket);
    if (acceptedAt.has(key) && era !== '.well-known') onCheck(Number(n), acceptedAt.get(key));
    acceptedAt.delete(key);
    let body = '';
    request.on('data', (chunk) => {
      body += chunk;
    });
    request.on('end', () => {
      if (era === 'hanging') return;
      const rpc = body ? JSON.parse(body) : null;
      const result = request.method === 'GET' ? 404 : reply(era, rpc, request.headers['mcp-session-id'], withAllParts);
      if (typeof result === 'number') return response.writeHead(result).end();
      response.writeHead(200, {
        'content-type': 'application/json',
        ...(era === 'handshake' && { 'mcp-session-id': 's' }),
      });
      response.end(`{"jsonrpc":"2.0","id":${JSON.stringify(rpc.id)},"result":${result}}`);
    });
  }

  const servers = await Promise.all(
    hosts.map(async (host) => {
      const server = authority
        ? https.createServer(await authority.issue({ hosts: [host] }), answer)
        : http.createServer(answer);
      server.prependListener('connection', (socket) => acceptedAt.set(keyOf(socket), Date.now()));
      await once(server.listen(0, host), 'listening');
      return server;
    }),
  );
  const origins = servers.map((server, i) => `${authority ? 'https' : 'http'}://${hosts[i]}:${server.address().port}`);
  return {
    url: (kind, n) => `${origins[n % origins.length]}/${kind}/${n}`,
    close() {
      for (const server of servers) server.close();
    },
  };
}
