// One way of checking a server, in a process of its own. Given `{ urls, gapMs, call }`, it starts one check every
// `gapMs`, with at most eight in flight, and reports when all are done.
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';

const [name, ecdhCurve] = process.argv.slice(2);
const connect = { secureContext: createSecureContext({ ecdhCurve }), maxCachedSessions: 0 };
const JSON_POST = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

const OTHER_LISTS = ['prompts/list', 'resources/templates/list', 'resources/list'];

const CONTENDERS = {
  /** The least that speaks to the server at all: the same requests through undici, and a hash of each list. */
  async floor() {
    const { Client } = await import('undici');
    return async (url) => {
      const { origin, pathname: path } = new URL(url);
      const client = new Client(origin, { connect });
      const send = (method, rpc, headers) =>
        new Promise((resolve, reject) => {
          const chunks = [];
          client.dispatch(
            { path, method, headers: { ...JSON_POST, ...headers }, body: rpc && JSON.stringify(rpc) },
            {
              onRequestStart() {},
              onResponseStart() {},
              onResponseData: (_, chunk) => chunks.push(chunk),
              onResponseEnd: () => resolve(Buffer.concat(chunks)),
              onResponseError: (_, error) => reject(error),
            },
          );
        });
      const session = path.includes('handshake') ? { 'mcp-session-id': 's' } : null;
      if (session) await send('POST', { id: 1, method: 'initialize' });
      if (session) await send('POST', { method: 'notifications/initialized' }, session);
      const list = await send('POST', { id: 2, method: 'tools/list' }, session);
      if (!session) await send('POST', { id: 3, method: 'server/discover' });
      for (const method of OTHER_LISTS) hash('sha256', await send('POST', { id: 4, method }, session));
      if (session) await send('DELETE', null, session);
      await client.destroy();
      return hash('sha256', list) && list.length > 30_000;
    };
  },

  /** Connect, read the four lists, make any call, end the session. It is told each server's era, as ours remembers it. */
  async sdk() {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const { Agent, fetch } = await import('undici');
    return async (url, call) => {
      const dispatcher = new Agent({ connect });
      const transport = new StreamableHTTPClientTransport(new URL(url), {
        fetch: (input, init) => fetch(input, { ...init, dispatcher }),
      });
      const options = url.includes('stateless') ? { versionNegotiation: { mode: 'auto' } } : {};
      const client = new Client({ name: 'bench', version: '1.0.0' }, options);
      await client.connect(transport);
      const { tools } = await client.listTools();
      const { prompts } = await client.listPrompts();
      await client.listResourceTemplates();
      await client.listResources();
      if (call) await client.callTool({ name: call.tool, arguments: call.arguments });
      await transport.terminateSession();
      await client.close();
      await dispatcher.destroy();
      return tools.length === 30 && prompts.length === 5;
    };
  },

  async library() {
    const { createChecker } = await import('../../dist/library.js');
    const checkers = new Map();
    return async (url) => {
      if (!checkers.has(url)) checkers.set(url, createChecker(url));
      const { toolCount, promptCount, unreadable } = await checkers.get(url).check();
      return toolCount === 30 && promptCount === 5 && !unreadable;
    };
  },
};

const check = await CONTENDERS[name]();
process.on('message', async ({ urls, gapMs, call }) => {
  const startedAt = performance.now();
  let next = 0;
  const worker = async () => {
    for (let n = next++; n < urls.length; n = next++) {
      const waitMs = startedAt + n * gapMs - performance.now();
      if (waitMs > 0) await sleep(waitMs);
      if (!(await check(urls[n], call))) throw new Error(`${urls[n]} failed`);
    }
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  process.send('done');
});
process.send('ready');
