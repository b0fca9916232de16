import { expect, test } from 'vitest';
import { check, createChecker, diff, InputError } from '../../src/hosts/node/library.ts';
import { mcpServer } from '../support/cli.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';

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
  const intercept = (call) => call.send(200, spoil({ jsonrpc: '2.0', id: call.rpc.id, result }));
  const checker = createChecker((await mcpServer({ intercept })).url);
  await checker.check();
  expect(await checker.check()).toMatchObject({ status: 'up', findings: [{ id }] });
});

test('headers in a form that would be sent as none are refused', async () => {
  const server = await mcpServer();
  await expect(check(server.url, { headers: new Headers({ a: 'b' }) })).rejects.toThrow('must be a plain object');
  expect(server.calls()).toEqual([]);
});

test.each([[undefined], [{ tools: SAMPLE_TOOLS }], [[{ description: 'no name' }]]])('diff refuses %j', (tools) => {
  expect(() => diff(tools, SAMPLE_TOOLS)).toThrow(InputError);
  expect(() => diff(SAMPLE_TOOLS, tools)).toThrow('after must be an array of named tools');
});
