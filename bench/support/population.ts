// Loopback servers that stand in for the registry's remote endpoints, in the proportions of published censuses.
import { once } from 'node:events';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const LARGEST_HOSTS = [2365, 1712, 1115];
const HOSTS_PER_CERTIFICATE = 50;
const META = 'io.modelcontextprotocol';

/** Percentages. A DNS failure, a reset and a hang affect a whole host. */
const SHARES = {
  stateless: 12,
  handshake: 43,
  sse: 3,
  oauth: 17,
  token: 8,
  missing: 6,
  page: 2,
  failing: 1,
  gone: 6,
  reset: 1,
  hanging: 1,
};
const KINDS = Object.entries(SHARES).flatMap(([kind, share]) => Array(share).fill(kind));
const HOST_FAULTS = ['gone', 'reset', 'hanging'];

const addressOf = (host) => `127.${20 + Math.floor(host / 62_500)}.${Math.floor(host / 250) % 250}.${(host % 250) + 1}`;

/** Each endpoint as `{ kind, host }`: three large hosts, some with a few endpoints, and most with one. */
export function planEndpoints(scale) {
  const [total, hostCount] = [Math.round(23_000 * scale), Math.round(15_000 * scale)];
  const sizes = Array.from({ length: hostCount }, (_, host) => Math.round((LARGEST_HOSTS[host] ?? 0) * scale) || 1);
  const shared = Math.round(hostCount / 20);
  for (let left = total - sizes.reduce((a, b) => a + b); left > 0; left--) sizes[3 + (left % shared)]++;
  const kinds = Array.from({ length: total }, (_, index) => KINDS[(index * 37) % 100]);
  const answering = kinds.filter((kind) => !HOST_FAULTS.includes(kind));
  const faults = kinds.filter((kind) => HOST_FAULTS.includes(kind));
  return sizes.flatMap((size, host) =>
    Array.from({ length: size }, () => ({
      host,
      kind: (size === 1 && host % 5 === 0 && faults.pop()) || answering.pop() || faults.pop(),
    })),
  );
}

/** Between 1 and 30 tools of about 1 KB, and no two lists alike. */
function toolsOf(index) {
  const properties = Object.fromEntries(
    ['query', 'owner', 'cursor', 'limit'].map((name) => [
      name,
      { type: 'string', description: `The ${name}. `.repeat(10) },
    ]),
  );
  return Array.from({ length: 1 + ((index * 7) % 30) }, (_, tool) => ({
    name: `${['search', 'get', 'list', 'create'][tool % 4]}_thing_${tool}`,
    description: `Does one thing for server ${index}. `.repeat(10),
    inputSchema: { type: 'object', properties },
  }));
}

function resultOf(kind, index, { method, params }) {
  const serverInfo = { name: `server-${index}`, version: '1.0.0' };
  if (method === 'initialize')
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  const modern = {
    resultType: 'complete',
    ttlMs: 0,
    cacheScope: 'public',
    _meta: { [`${META}/serverInfo`]: serverInfo },
  };
  return { tools: toolsOf(index), ...(kind === 'stateless' && modern) };
}

function documentOf(kind, origin, path) {
  if (kind !== 'oauth' && !path.endsWith('authorization-server')) return null;
  if (path.includes('protected-resource'))
    return { resource: origin + path.replace(/^\/\.well-known\/[\w-]+/, ''), authorization_servers: [origin] };
  const endpoints = { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` };
  return {
    issuer: origin,
    ...endpoints,
    response_types_supported: ['code'],
    code_challenge_methods_supported: ['S256'],
  };
}

/** Every answer takes `latencyMs`. `hosts[n]` tells how long host n was kept busy, and its most requests in flight. */
export async function startPopulation(endpoints, { authority, latencyMs }) {
  const hosts = [];
  const streams = new Map();
  for (const { host, kind } of endpoints) {
    hosts[host] ??= { address: addressOf(host), kind, busyMs: 0, inFlight: 0, maxInFlight: 0 };
    hosts[host].hasOAuth ||= kind === 'oauth';
  }
  const byAddress = new Map(hosts.map((host) => [host.address, host]));

  function answer(host, request, response, rpc) {
    const index = Number(/\d+$/.exec(request.url)?.[0]);
    const { kind } = endpoints[index] ?? {};
    const send = (status, body = '', headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body && JSON.stringify(body));
    const reply = () => ({ jsonrpc: '2.0', id: rpc.id, result: resultOf(kind, index, rpc) });
    if (request.url.startsWith('/.well-known/')) {
      const document = host.hasOAuth && documentOf(kind, `https://${request.headers.host}`, request.url);
      return send(document ? 200 : 404, document || '');
    }
    if (kind === 'oauth' || kind === 'token') return send(401, '', { 'www-authenticate': 'Bearer' });
    if (kind === 'page') return send(200, '<html>Welcome</html>', { 'content-type': 'text/html' });
    if (kind === 'missing' || kind === 'failing') return send(kind === 'missing' ? 404 : 502);
    if (kind === 'sse' && request.method === 'GET') {
      streams.set(index, response.writeHead(200, { 'content-type': 'text/event-stream' }));
      return response.write(`event: endpoint\ndata: /messages/${index}\n\n`);
    }
    if (kind === 'sse' && !request.url.startsWith('/messages/')) return send(405);
    if (kind === 'sse' && rpc.id !== undefined)
      streams.get(index).write(`event: message\ndata: ${JSON.stringify(reply())}\n\n`);
    if (kind === 'sse' || rpc?.id === undefined) return send(rpc ? 202 : 200);
    if (kind === 'stateless' || request.headers['mcp-session-id']) return send(200, reply());
    if (rpc.method === 'initialize') return send(200, reply(), { 'mcp-session-id': String(index) });
    return send(400, { jsonrpc: '2.0', id: null, error: { code: -32000, message: 'Server not initialized' } });
  }

  async function handle(request, response) {
    const host = byAddress.get(request.socket.localAddress);
    // An event stream takes a slot for as long as the three requests that it carries.
    const isStream = request.method === 'GET' && endpoints[request.url.slice('/mcp/'.length)]?.kind === 'sse';
    host.busyMs += latencyMs * (isStream ? 4 : 1);
    host.maxInFlight = Math.max(host.maxInFlight, ++host.inFlight);
    // A response's own events come some turns of the loop after its client has read it, or has hung up.
    let inFlight = true;
    const land = () => {
      if (inFlight) host.inFlight--;
      inFlight = false;
    };
    if (isStream || host.kind === 'hanging') request.socket.once('end', land).once('error', land);
    if (host.kind === 'hanging') return;
    const body = await text(request);
    await sleep(latencyMs);
    if (!isStream) land();
    answer(host, request, response, body ? JSON.parse(body) : null);
  }

  const listeners = [];
  for (let start = 0; start < hosts.length; start += HOSTS_PER_CERTIFICATE) {
    const group = hosts.slice(start, start + HOSTS_PER_CERTIFICATE).filter(({ kind }) => kind !== 'gone');
    const https = createHttpsServer(await authority.issue({ hosts: group.map(({ address }) => address) }), handle);
    for (const host of group) {
      const accept = (socket) => (host.kind === 'reset' ? socket.resetAndDestroy() : https.emit('connection', socket));
      const listener = createServer({ noDelay: true }, accept).listen(0, host.address);
      await once(listener, 'listening');
      host.origin = `https://${host.address}:${listener.address().port}`;
      listeners.push(listener);
    }
  }
  return {
    hosts,
    urlOf: (index) => `${hosts[endpoints[index].host].origin ?? `https://gone-${index}.test`}/mcp/${index}`,
    close() {
      for (const listener of listeners) listener.close();
    },
  };
}
