import { expect, onTestFinished, test, vi } from 'vitest';
import { check, createChecker, diff, InputError } from '../../src/hosts/node/library.ts';
import { mcpServer } from '../support/cli.ts';
import { SAMPLE_TOOLS, startMcpServer } from '../support/mcp-server.ts';
import { createAuthority } from '../support/tls.ts';
import { started } from './support.ts';

test('an aborted check closes even the session that was just being opened', async () => {
  const aborter = new AbortController();
  const intercept = (call) => call.rpc?.method === 'initialize' && aborter.abort(new Error('enough'));
  const server = await mcpServer({ era: 'handshake', intercept });
  await expect(check(server.url, { signal: aborter.signal })).rejects.toThrow('enough');
  expect([server.calls(), server.sessions.size]).toEqual([['tools/list', 'initialize', 'DELETE'], 0]);
});

test('a check that is already aborted sends nothing', async () => {
  const server = await mcpServer();
  await expect(check(server.url, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
  expect(server.connections()).toBe(0);
});

test.for([
  ['id-type-changed', (reply) => ({ ...reply, id: String(reply.id) })],
  ['reply-batched', (reply) => [reply]],
])('%s is found again in an unchanged reply', async ([id, spoil]) => {
  const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'public', tools: SAMPLE_TOOLS };
  const intercept = (call) =>
    call.rpc.method === 'tools/list' && call.send(200, spoil({ jsonrpc: '2.0', id: call.rpc.id, result }));
  const checker = createChecker((await mcpServer({ intercept })).url);
  await checker.check();
  expect(await checker.check()).toMatchObject({ status: 'up', findings: [{ id }] });
});

test('headers in a form that would be sent as none are refused', async () => {
  const server = await mcpServer();
  await expect(check(server.url, { headers: new Headers({ a: 'b' }) })).rejects.toThrow('must be a plain object');
  expect(server.calls()).toEqual([]);
});

test.each([[undefined], [{ tools: 'none' }], [[{ description: 'no name' }]]])('diff refuses %j', (tools) => {
  expect(() => diff(tools, SAMPLE_TOOLS)).toThrow(InputError);
  expect(() => diff(SAMPLE_TOOLS, tools)).toThrow(/^after/);
});

test('diff takes two results that include their parts', async () => {
  const server = await mcpServer({ prompts: [{ name: 'triage' }] });
  const before = await check(server.url, { include_tools: true });
  server.settings.prompts = undefined;
  expect(diff(before, await check(server.url, { include_tools: true })).prompts.removed).toEqual(['triage']);
});

test('a server under a private authority, with mutual TLS, is reached with the option tls', async () => {
  const authority = await createAuthority();
  const [ca, client] = [authority.cert, await authority.issue()];
  const { url } = await started(startMcpServer({ tls: { ...(await authority.issue()), ca, requestCert: true } }));
  expect((await check(url)).error.code).toBe('tls_error');
  expect((await check(url, { tls: { ca } })).status).toBe('down');
  expect((await check(url, { tls: { ca, ...client } })).status).toBe('up');
  await expect(check(url, { tls: { cert: client.cert } })).rejects.toThrow('cert and key must be given together');
});

test('a check goes through the proxy in the environment, unless NO_PROXY names the host', async () => {
  const [server, proxy] = [await mcpServer(), await mcpServer()];
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.origin);
  for (const name of ['no_proxy', 'NO_PROXY', 'npm_config_no_proxy']) vi.stubEnv(name, '');
  expect((await check(server.url)).status).toBe('up');
  expect([proxy.requests[0].path, server.connections()]).toEqual([server.url, 0]);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  await check(server.url);
  expect(server.connections()).toBe(1);
});
