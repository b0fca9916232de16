import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Agent, fetch } from 'undici';

const v1 = { Client, SSEClientTransport, StreamableHTTPClientTransport };
const INFO = { name: 'differential', version: '1.0.0' };
const REDIRECT_URL = 'http://127.0.0.1/callback';

/** Reaches the test's own servers and nothing else. The mocks grant no client ids or tokens, so it does. */
function confinedFetch(server, dispatcher) {
  const ports = [new URL(server.url).port, String(server.bystander?.port)];
  return async (target, init = {}) => {
    const url = new URL(target);
    const isLoopback = url.hostname === '127.0.0.1' || url.hostname === 'localhost';
    const posted = init.method === 'POST' && url.pathname.split('/').at(-1);
    if (posted === 'register') return Response.json({ client_id: 'registered', redirect_uris: [REDIRECT_URL] });
    if (posted === 'token') return Response.json({ access_token: 'granted', token_type: 'Bearer' });
    if (!isLoopback || !ports.includes(url.port)) throw new TypeError('not a server of this test');
    return fetch(url, { ...init, redirect: 'manual', dispatcher });
  };
}

function oauthProvider(outcome, clientId) {
  let information = clientId && { client_id: clientId };
  return {
    redirectUrl: REDIRECT_URL,
    clientMetadata: { redirect_uris: [REDIRECT_URL] },
    clientInformation: () => information,
    saveClientInformation(saved) {
      information = saved;
    },
    tokens: () => undefined,
    saveCodeVerifier() {},
    codeVerifier: () => 'verifier',
    redirectToAuthorization() {
      outcome.wasRedirected = true;
    },
    saveTokens() {
      outcome.authorized = true;
    },
  };
}

/** Version 1 leaves the pages to its caller. `tools` keeps those that came before an error. */
async function listPages(client, tools, options) {
  const seen = new Set();
  for (let cursor; !seen.has(cursor); ) {
    seen.add(cursor);
    const page = await client.listTools(cursor === undefined ? undefined : { cursor }, options);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
}

/**
 * What a real client makes of a server: `{ tools, refusedCalls, error, authorized }`. `kind` is 'v1', 'v2', or 'v2-auto' for
 * version 2 with 2026-07-28 switched on.
 */
export async function runSdk(
  kind,
  server,
  { sse = false, oauth = false, clientId = undefined, callsTools = false, timeout = 60_000 } = {},
) {
  const sdk = kind === 'v1' ? v1 : v2;
  const outcome = { tools: [], refusedCalls: [], error: null, wasRedirected: false, authorized: false };
  const dispatcher = new Agent({ connect: { ca: server.ca } });
  const options = {
    fetch: confinedFetch(server, dispatcher),
    authProvider: oauth ? oauthProvider(outcome, clientId) : undefined,
  };
  const transport = new (sse ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport)(
    new URL(server.url),
    options,
  );
  const client = new sdk.Client(INFO, kind === 'v2-auto' ? { versionNegotiation: { mode: 'auto' } } : {});
  let timer;
  async function work() {
    await client.connect(transport, { timeout });
    if (kind !== 'v1') outcome.tools = (await client.listTools(undefined, { timeout })).tools;
    else if (client.getServerCapabilities().tools) await listPages(client, outcome.tools, { timeout });
    for (const { name } of callsTools ? outcome.tools : []) {
      await client.callTool({ name, arguments: {} }).catch(() => outcome.refusedCalls.push(name));
    }
  }
  // The SDKs put no timeout on a notification, or on the opening of an event stream.
  const stuck = new Promise((_, reject) => {
    timer = setTimeout(reject, timeout * 2, new Error('stuck'));
  });
  await Promise.race([work(), stuck]).catch((error) => {
    outcome.error = `${error.data?.status ?? error.code} ${error}`.slice(0, 300);
  });
  clearTimeout(timer);
  if (outcome.wasRedirected) await transport.finishAuth('code').catch(() => {});
  await client.close();
  await dispatcher.destroy();
  return outcome;
}
