import { Client as ClientV2, StreamableHTTPClientTransport as TransportV2 } from '@modelcontextprotocol/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { publicNetwork, startTarget, tool } from '../service/target.ts';
import { startService } from '../support/service.ts';

const info = { name: 'test', version: '1' };
const CLIENTS = {
  v1: () => [new ClientV1(info), TransportV1],
  'v2 with a handshake': () => [new ClientV2(info), TransportV2],
  'v2 stateless': () => [new ClientV2(info, { versionNegotiation: { mode: 'auto' } }), TransportV2],
};

describe.each(Object.keys(CLIENTS))('the official client %s', (kind) => {
  /** Listing the tools first makes the client validate each result against its output schema. */
  async function connect({ app }, key) {
    const [client, Transport] = CLIENTS[kind]();
    const requestInit = { headers: key ? { authorization: `Bearer ${key}` } : {} };
    const fetch = (url, init) => app.request(url, init, { peer: '203.0.113.7' });
    await client.connect(new Transport(new URL('http://localhost/mcp'), { fetch, requestInit }));
    onTestFinished(() => client.close());
    const { tools } = await client.listTools();
    async function call(name, input) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      if (isError) return { failure: content[0].text };
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    }
    return { tools, call };
  }

  test('calls every tool', async () => {
    const target = await startTarget();
    const url = target.publicUrl;
    const { tools, call } = await connect(await startService({ network: publicNetwork() }));
    expect(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]))).toMatchObject({
      check_mcp_endpoint: false,
      check_schema_drift: false,
      get_uptime: true,
      get_known_tools: true,
      connect_check: false,
      list_monitors: true,
      get_incidents: true,
    });

    const first = await call('check_mcp_endpoint', { url, include_tools: true });
    expect(first).toMatchObject({
      status: 'up',
      tools: target.tools,
      truncated: false,
      notice: expect.stringContaining('untrusted'),
    });
    target.tools = [tool('find')];
    await call('check_mcp_endpoint', { url });
    expect(await call('check_schema_drift', { url, since: first.toolsHash })).toMatchObject({
      drift: { severity: 'breaking', removed: ['search'] },
      lastChangedAt: expect.any(String),
    });
    expect(await call('get_uptime', { url, days: 7 })).toMatchObject({ days: 7, uptimePercent: 100, checks: 3 });
    expect(await call('get_known_tools', { url })).toMatchObject({ tools: target.tools, nextCursor: null });
    expect(await call('connect_check', { url, client: 'claude-code' })).toMatchObject({
      clients: [{ id: 'claude-code', verdict: 'works', setup: expect.stringContaining(url) }],
    });
  });

  test('gets long lists in pages and long text cut, with `truncated` set', async () => {
    const target = await startTarget();
    const url = target.publicUrl;
    target.tools = Array.from({ length: 450 }, (_, index) => tool(`t${index}`));
    target.tools[449].inputSchema.properties.query.description = '😀'.repeat(3000);
    const { call } = await connect(await startService({ network: publicNetwork() }));

    const pages = [await call('check_mcp_endpoint', { url, include_tools: true })];
    while (pages.at(-1).nextCursor) pages.push(await call('get_known_tools', { url, cursor: pages.at(-1).nextCursor }));
    expect(pages.map((page) => [page.tools.length, page.toolCount, page.truncated])).toEqual(
      [200, 200, 50].map((count) => [count, 450, true]),
    );
    const { description } = pages[2].tools[49].inputSchema.properties.query;
    expect(description).toMatch(/^😀+… \[cut\]$/u);
    expect(description.length).toBeLessThanOrEqual(1024);

    target.tools = [tool('other')];
    const { drift, truncated } = await call('check_schema_drift', { url });
    expect([drift.removed.length, truncated]).toEqual([200, true]);
    expect((await call('get_known_tools', { url, cursor: pages[0].nextCursor })).failure).toContain('cursor: ');
  });

  test('gets every part in pages, and the drift of a prompt', async () => {
    const prompts = Array.from({ length: 250 }, (_, index) => ({ name: `p${index}` }));
    const target = await startTarget();
    Object.assign(target, { prompts, instructions: 'Be brief.' });
    const url = target.publicUrl;
    const { call } = await connect(await startService({ network: publicNetwork() }));
    const first = await call('check_mcp_endpoint', { url, include_tools: true });
    const second = await call('get_known_tools', { url, cursor: first.nextCursor });
    expect([first, second].map((page) => [page.tools.length, page.prompts.length, page.instructions])).toEqual([
      [1, 200, 'Be brief.'],
      [0, 50, 'Be brief.'],
    ]);
    expect(new Set([...first.prompts, ...second.prompts].map(({ name }) => name)).size).toBe(250);

    Object.assign(target, { prompts: prompts.slice(0, 1), instructions: 'Be thorough.' });
    const { drift, truncated } = await call('check_schema_drift', { url, since: first.snapshotHash });
    expect([drift.severity, drift.prompts.removed.length, drift.textChanges.length, truncated]).toEqual([
      'breaking',
      200,
      1,
      true,
    ]);
  });

  test('gets errors as results, and a key raises its quota', async () => {
    const { publicUrl: url, url: privateUrl } = await startTarget();
    const plans = { ...DEFAULT_PLANS, anonymous: { ...DEFAULT_PLANS.anonymous, checksPerDay: 1 } };
    const lookout = await startService({ network: publicNetwork(), plans });
    const { call } = await connect(lookout);
    expect((await call('get_uptime', { url, days: 31 })).failure).toContain('days');
    expect((await call('check_mcp_endpoint', { url: privateUrl })).failure).toContain('blocked_target');
    expect((await call('check_mcp_endpoint', { url })).status).toBe('up');
    expect((await call('check_schema_drift', { url })).failure).toContain('quota_exceeded');
    const keyed = await connect(lookout, (await lookout.signUp({ plan: 'pro' })).key);
    expect((await keyed.call('check_mcp_endpoint', { url })).status).toBe('up');
  });
});

test.each([
  [{ host: 'lookout.example.com', origin: 'https://lookout.example.com' }, 200],
  [{ host: '127.0.0.1:8787' }, 200],
  [{ host: 'rebound.example.org' }, 403],
  [{ origin: 'https://other.example.org' }, 403],
  [{ origin: 'null' }, 403],
])('a request with %j gets %i', async (headers, status) => {
  const { request } = await startService({ publicUrl: 'https://lookout.example.com' });
  const options = {
    body: { jsonrpc: '2.0', id: 1, method: 'ping' },
    headers: { accept: 'application/json, text/event-stream', ...headers },
  };
  expect((await request('POST', '/mcp', options)).status).toBe(status);
});

test('a body that is not JSON gets a JSON-RPC error, and a long batch is refused', async () => {
  const { request } = await startService();
  const headers = { accept: 'application/json, text/event-stream' };
  expect(await request('POST', '/mcp', { headers, body: '{' })).toMatchObject({
    status: 400,
    body: { error: { code: -32700 } },
  });
  expect(
    (await request('POST', '/mcp', { headers, body: Array(11).fill({ jsonrpc: '2.0', id: 1, method: 'ping' }) }))
      .status,
  ).toBe(413);
});
