import { expect, test } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { excerpt } from '../../src/probe/redaction/excerpt.ts';
import { startMcpServer } from '../support/mcp-server.ts';
import { html, is } from '../support/wild/kit.ts';
import { probeServer, started } from './support.ts';

test.each([
  [(call) => call.error(200, -32603, 'MCP server process failed'), 'MCP server process failed'],
  [(call) => call.error(500, -32603, 'Internal error', 'pool exhausted'), 'Internal error: pool exhausted'],
  [(call) => call.send(503, 'no healthy\r\nupstream'), 'no healthy upstream'],
  [(call) => html(call, 502, '<title>502 Bad Gateway</title><p>internal-host</p>'), '502 Bad Gateway'],
  [(call) => call.send(400, `Bad request to ${call.path}`), 'Bad request to /mcp?tenant=***'],
  [(call) => call.send(500), undefined],
])("the owner sees the server's words, and nobody else does (%#)", async (intercept, detail) => {
  const server = await started(startMcpServer({ intercept }));
  const { error } = await check(`${server.url}?tenant=acme-industries`);
  expect([error.detail, error.message]).toEqual([detail, expect.stringContaining('initialize')]);
  expect((await probeServer(server)).result.error).not.toHaveProperty('detail');
});

test('a process that dies gives the line that says why', async () => {
  const { error } = await check({ command: process.execPath, args: ['-e', 'require("not-installed")'] });
  expect(error).toMatchObject({ code: 'connection_error', detail: "Error: Cannot find module 'not-installed'" });
});

test('a timeout names its step, and the era where only the older one fails', async () => {
  const server = await started(startMcpServer({ era: 'both' }));
  const { memory } = await probeServer(server, { thorough: true });
  server.settings.intercept = (call) => is(call, 'initialize');
  const { result } = await probeServer(server, { memory, alternateEras: true, timeoutMs: 500 });
  expect(result.error.message).toBe(
    'No complete answer came within 0.5 s. The step that failed was initialize. This was in the older handshake, which the server offers beside 2026-07-28.',
  );
});

test.each([
  ['connect to mysql://root:s3cr3t@db:3306 failed', 'connect to mysql://root:***@db:3306 failed'],
  ['GET /v1?api_key=abc&x=1 gave 500', 'GET /v1?api_key=***&x=1 gave 500'],
  ['{"password": "abc"}', '{"password": "***"}'],
  ['refused Bearer abcdefghijklmnop', 'refused Bearer ***'],
  ['bad key sk-live-4eC39HqLyjWDarjtT1zdp7dc', 'bad key ***'],
  [
    'Invalid token: expired at ERR_PACKAGE_PATH_NOT_EXPORTED',
    'Invalid token: expired at ERR_PACKAGE_PATH_NOT_EXPORTED',
  ],
])("the server's own secrets are left out of %s", (text, shown) => {
  expect(excerpt(text, [])).toBe(shown);
});
