import { isStateless, startMcpServer, startServer } from '../mcp-server.ts';

// A case is `{ id, start, status, code?, findings, target?, expect? }`. `start()` gives a server with `url` and `close`.
// `findings` is the exact set. `target` holds probe settings, and `expect` further fields of the result.

export const html = (call, status, body, headers = {}) =>
  call.send(status, `<!doctype html><html>${body}</html>`, { 'content-type': 'text/html', ...headers });

export const is = (call, method) => call.rpc?.method === method && !isStateless(call);

export const plain = (handle) => () => startServer(handle);
export const stateless =
  (settings = {}) =>
  () =>
    startMcpServer({ era: 'stateless', ...settings });
export const handshake =
  (settings = {}) =>
  () =>
    startMcpServer({ era: 'handshake', ...settings });

/** Cases that differ only in their server. */
export const variants = (shared, starts) => Object.entries(starts).map(([id, start]) => ({ id, start, ...shared }));

/** For a server that keeps state: `make` runs again for each start. */
export const fresh = (make) => () => make()();

/** A handshake server whose tool list is whatever `list(cursor)` returns. */
export const listing = (list) =>
  handshake({ edit: (result, call) => (call.rpc.method === 'tools/list' ? list(call.rpc.params?.cursor) : result) });

/** Starts a second server beside the first. `bystander` on the result is that server. */
export const withBystander =
  (make, startBystander = plain((call) => call.send(404))) =>
  async () => {
    const bystander = await startBystander();
    const server = await make(bystander)();
    return { ...server, bystander, close: () => Promise.all([server.close(), bystander.close()]) };
  };
