import { parseRanges } from '../../src/net/address.ts';
import { syncRegistry } from '../../src/service/directory/registry-sync.ts';
import { startServer } from './mcp-server.ts';

const OFFICIAL = 'io.modelcontextprotocol.registry/official';

/** The environment for a spawned crawler, in which no name resolves. */
export const NO_DNS = { NODE_OPTIONS: `--import ${new URL('./no-dns.js', import.meta.url)}` };

export const crawlSettings = (registry) => ({
  registry: new URL(registry.origin),
  contact: 'crawler@example.com',
  opened: parseRanges('127.0.0.0/8'),
});

/**
 * The MCP Registry's read API on loopback. `publish(name, urls, fields)` adds a version, and `setStatus` changes the
 * latest one. `settings.intercept(call)` returns true if it has dealt with a call.
 */
export async function startRegistry({ now = Date.now, ...settings } = {}) {
  const versions = new Map();
  let sorted = null;
  const keyOf = ({ server }) => `${server.name}:${server.version}`;
  const stamp = () => new Date(now()).toISOString().replace('Z', '000Z');

  function list(call, query) {
    const since = query.get('updated_since');
    const limit = Math.min(Number(query.get('limit') ?? 30), settings.pageSize ?? 100);
    if (since !== null && Number.isNaN(Date.parse(since))) return call.send(400, { title: 'Bad Request' });
    sorted ??= [...versions.values()].flat().sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    const cursor = query.get('cursor') ?? '';
    const onlyLatest = query.get('version') === 'latest';
    const servers = [];
    for (const row of sorted) {
      const meta = row._meta[OFFICIAL];
      if (keyOf(row) <= cursor || (onlyLatest && !meta.isLatest)) continue;
      if (since === null ? meta.status === 'deleted' : Date.parse(meta.updatedAt) <= Date.parse(since)) continue;
      if (servers.push(row) === limit) break;
    }
    const metadata = { count: servers.length, ...(servers.length === limit && { nextCursor: keyOf(servers.at(-1)) }) };
    return call.send(200, { servers, metadata }, { date: new Date(now()).toUTCString() });
  }

  const server = await startServer(async (call) => {
    if (await settings.intercept?.(call)) return;
    const { pathname, searchParams } = new URL(call.path, call.origin);
    if (pathname === '/v0.1/servers') return list(call, searchParams);
    const name = decodeURIComponent(/^\/v0\.1\/servers\/([^/]+)\/versions\/latest$/.exec(pathname)?.[1] ?? '');
    const row = versions.get(name)?.find(({ _meta }) => _meta[OFFICIAL].isLatest);
    return row && row._meta[OFFICIAL].status !== 'deleted'
      ? call.send(200, row)
      : call.send(404, { title: 'Not Found' });
  });

  return {
    ...server,
    settings,
    /** By name, oldest first. */
    versions,
    meta: (row) => row._meta[OFFICIAL],
    publish(name, urls, fields = {}) {
      const earlier = versions.get(name) ?? [];
      const updatedAt = stamp();
      for (const { _meta } of earlier) _meta[OFFICIAL].isLatest = false;
      const remotes = [urls].flat().map((url) => (typeof url === 'string' ? { type: 'streamable-http', url } : url));
      const row = {
        server: { description: 'A server', ...fields, name, version: `1.0.${earlier.length}`, remotes },
        _meta: { [OFFICIAL]: { status: 'active', publishedAt: updatedAt, updatedAt, isLatest: true } },
      };
      versions.set(name, [...earlier, row]);
      sorted = null;
    },
    setStatus(name, status) {
      Object.assign(versions.get(name).at(-1)._meta[OFFICIAL], { status, updatedAt: stamp() });
    },
    /** Deletes an entry without marking it deleted, as a reset of the registry does. */
    forget(name) {
      versions.delete(name);
      sorted = null;
    },
  };
}

/** Puts a URL in the service's directory, unvisited. */
export async function listInDirectory(service, url) {
  const registry = await startRegistry(service);
  registry.publish('com.example/listed', url);
  await syncRegistry(service, crawlSettings(registry)).finally(() => registry.close());
}
