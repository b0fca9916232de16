import { expect, test, vi } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { serviceGuard } from '../../src/net/guard.ts';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { CLEAN_UP_MS } from '../../src/probe/limits.ts';
import { isStateless, startMcpServer, tool } from '../support/mcp-server.ts';
import { oauthServer } from '../support/wild/authorization.ts';
import { handshake, is, withBystander } from '../support/wild/kit.ts';
import { probeServer, started } from './support.ts';

const headers = { Authorization: 'Bearer hush', 'X-Key': 'hush' };

test('a credential goes to its own origin only, and into no result or trace', async () => {
  const redirect = (other) =>
    handshake({ intercept: (call) => call.send(307, '', { location: `${other.url}?token=hush` }) });
  const server = await started(withBystander(redirect, handshake())());
  const lines = [];
  const observation = await probeServer(
    server,
    { url: `${server.url}?key=hush`, headers },
    { trace: (line) => lines.push(line) },
  );
  expect(observation.result).toMatchObject({ status: 'up', endpoint: server.url });
  expect(server.requests[0].headers['x-key']).toBe('hush');
  expect(JSON.stringify(server.bystander.requests.map((request) => request.headers))).not.toContain('hush');
  expect(server.bystander.sessions.size).toBe(0);
  expect(lines).toContain('> x-key: ***');
  expect(JSON.stringify([observation, lines])).not.toContain('hush');
});

test('OAuth documents are asked for in the order of the specification, with GET and no credential', async () => {
  const resource = (origin) => ({ resource: `${origin}/mcp`, authorization_servers: [`${origin}/tenant`] });
  const server = await started(
    oauthServer((origin) => ({
      challenge: { 'www-authenticate': `Bearer resource_metadata="${origin}/.well-known/named"` },
      '/.well-known/oauth-protected-resource/mcp': null,
      '/.well-known/oauth-protected-resource': resource(origin),
    }))(),
  );
  await probeServer(server, { headers });
  const discovery = server.requests.slice(1);
  expect(discovery.map(({ method, path }) => `${method} ${path}`)).toEqual([
    'GET /.well-known/named',
    'GET /.well-known/oauth-protected-resource/mcp',
    'GET /.well-known/oauth-protected-resource',
    'GET /.well-known/oauth-authorization-server/tenant',
    'GET /.well-known/openid-configuration/tenant',
    'GET /tenant/.well-known/openid-configuration',
  ]);
  expect(JSON.stringify(discovery)).not.toContain('hush');
});

test('the guard judges redirects and OAuth documents too', async () => {
  const onlyAt = (server) => ({
    guard: (url, address) => (url.port === String(server.port) ? null : serviceGuard()(url, address)),
  });
  const redirecting = await started(
    withBystander((other) => handshake({ intercept: (call) => call.send(307, '', { location: other.url }) }))(),
  );
  expect((await probeServer(redirecting, {}, onlyAt(redirecting))).result.error.code).toBe('blocked_target');
  const pointing = await started(
    withBystander((other) =>
      oauthServer(() => ({ challenge: { 'www-authenticate': `Bearer resource_metadata="${other.url}"` } })),
    )(),
  );
  expect((await probeServer(pointing, {}, onlyAt(pointing))).result.findings[0].id).toBe('metadata-private-url');
  expect(redirecting.bystander.connections() + pointing.bystander.connections()).toBe(0);
});

test('a session that opens after the check has its answer is closed too', async () => {
  let answerFirst;
  const server = await started(
    startMcpServer({
      era: 'both',
      async intercept(call) {
        if (call.rpc?.method === 'tools/list') await new Promise((resolve) => (answerFirst = resolve));
        if (!is(call, 'initialize')) return;
        answerFirst();
        await new Promise((resolve) => setTimeout(resolve, CLEAN_UP_MS + 300));
      },
    }),
  );
  expect((await probeServer(server, { timeoutMs: 6000 })).result.protocolVersion).toBe('2026-07-28');
  expect(server.calls()).toEqual(['tools/list', 'initialize', 'server/discover', 'DELETE']);
});

test('a session that comes with a refusal is closed', async () => {
  const refuse = (call) => isStateless(call) && call.send(400, 'Missing session ID', { 'mcp-session-id': 'stray' });
  const server = await started(startMcpServer({ era: 'handshake', intercept: refuse }));
  await probeServer(server);
  const closed = server.requests
    .filter(({ method }) => method === 'DELETE')
    .map((request) => request.headers['mcp-session-id']);
  expect(closed.sort()).toEqual(['session-1', 'stray']);
});

test('remote text stays out of error messages, and is printable wherever it is shown', async () => {
  const text = 'EVIL\u001b[2J\u202e';
  const failing = await started(startMcpServer({ intercept: (call) => call.error(200, -32603, text) }));
  expect(JSON.stringify((await probeServer(failing)).result)).not.toContain('EVIL');
  expect((await check(failing.url)).error.detail).toBe('EVIL\ufffd[2J\ufffd');
  const named = await started(
    startMcpServer({
      era: 'handshake',
      tools: [tool(text)],
      edit: (result) => ({ ...result, serverInfo: { name: text } }),
    }),
  );
  const { findings, server } = await check(named.url);
  expect(findings[0].message + server.name).toMatch(/^[^\p{C}]*EVIL[^\p{C}]*$/u);
});

test.each([
  [{ protocol_version: '2025-03-26' }, 'up', '2025-03-26'],
  [{ protocol_version: '2025-06-18' }, 'up', '2025-03-26'],
  [{ protocol_version: '2025-03-26', strict_protocol_version: true }, 'up', '2025-03-26'],
  [{ protocol_version: '2025-06-18', strict_protocol_version: true }, 'mcp_version_mismatch', '2025-03-26'],
  [{ protocol_version: '2026-07-28', strict_protocol_version: true }, 'mcp_version_mismatch', '2025-03-26'],
  [{ expected_tools: ['search', 'Fetch'] }, 'mcp_missing_tools', '2025-03-26'],
])('with %j a 2025-03-26 server is %s', async (options, verdict, revision) => {
  const server = await started(startMcpServer({ era: 'handshake', revisions: ['2025-03-26'] }));
  const result = await check(server.url, options);
  expect([result.error?.code ?? result.status, result.protocolVersion]).toEqual([verdict, revision]);
});

test('an ignored finding is reported but does not degrade, and a bad option is named', async () => {
  const server = await started(startMcpServer({ edit: (result) => ({ ...result, nextCursor: null }) }));
  expect(await check(server.url, { ignore_findings: ['cursor-null'] })).toMatchObject({
    status: 'up',
    findings: [{ id: 'cursor-null' }],
  });
  await expect(check(server.url, { includeTools: true })).rejects.toThrow('"includeTools"');
  await expect(check(server.url, { strict_protocol_version: true })).rejects.toThrow('explicit version');
});

test('time in which our own process stood still is not a timeout', async () => {
  const stall = () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  const server = await started(startMcpServer({ era: 'handshake', intercept: stall }));
  expect((await check(server.url, { timeout: 3000 })).status).toBe('up');
});

test.concurrent.for([
  ['with room', 6],
  ['at a crowded host', 1],
])(
  'a cold start %s does not move a thorough check to the older era',
  async ([, places], { expect, onTestFinished }) => {
    const server = await startMcpServer({ era: 'both', intercept: () => server.requests.length === 1 });
    onTestFinished(server.close);
    const { result } = await probeServer(
      server,
      { timeoutMs: 6000, thorough: true },
      { semaphore: new HostSemaphore(places) },
    );
    expect(result).toMatchObject({
      status: 'up',
      protocolVersion: '2026-07-28',
      findings: [{ id: 'slow-first-response' }],
    });
    expect(server.sessions.size).toBe(0);
  },
);

test.concurrent('a slow server at a crowded host is not made to start over', async ({ expect, onTestFinished }) => {
  const server = await startMcpServer({ intercept: () => new Promise((resolve) => setTimeout(resolve, 2300)) });
  onTestFinished(server.close);
  const { result } = await probeServer(server, { timeoutMs: 6000 }, { semaphore: new HostSemaphore(1) });
  expect([result.status, server.calls()]).toEqual(['up', ['tools/list', 'server/discover']]);
});

test('a server that answers nothing holds a third connection only for a moment', async () => {
  const closed = [];
  const intercept = (call) => Boolean(call.response.on('close', () => closed.push(call.method)));
  const server = await started(startMcpServer({ intercept }));
  const checking = probeServer(server, { timeoutMs: 9000 });
  await vi.waitFor(() => expect(closed).not.toEqual([]), { timeout: 20_000, interval: 20 });
  expect(closed).toEqual(['GET']);
  expect((await checking).result).toMatchObject({ status: 'down', error: { code: 'timeout' } });
});
