import { describe, expect, test } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { readOnlyTool, startServer, textResult } from '../support/mcp-server.ts';
import { SDK_KINDS, startSdkServer } from '../support/sdk-servers.ts';
import { started } from './support.ts';

const tools = [readOnlyTool('search', { region: { type: 'string', 'x-mcp-header': 'Region' } })];
const search = { tool: 'search', arguments: { region: 'São Paulo' }, expect: { contains: 'Q3' } };

describe.each(SDK_KINDS)('a server on SDK %s', (kind) => {
  test('lists well while its store is down, and only a call shows that', async () => {
    const store = await started(startServer((call) => call.send(200, 'Q3-report.txt')));
    const onCall = async () => textResult(await (await fetch(store.url)).text());
    const server = await started(startSdkServer(kind, { tools, onCall }));
    expect(await check(server.url, { calls: [search] })).toMatchObject({ status: 'up', calls: [{ ok: true }] });

    await store.close();
    expect((await check(server.url)).status).toBe('up');
    expect(await check(server.url, { calls: [search] })).toMatchObject({
      status: 'degraded',
      error: { code: 'mcp_call_failed', detail: expect.stringContaining('fetch failed') },
    });
  });

  // This kind has a new server for each request, so it cannot relate a cancellation to the call.
  test.skipIf(kind === 'v1-stateless')('stops working on a call that we give up', async () => {
    let signal;
    const onCall = (_, given) => new Promise(() => (signal = given));
    const server = await started(startSdkServer(kind, { tools, onCall }));
    expect((await check(server.url, { calls: [search], timeout: '3s' })).calls[0].message).toContain('cancelled');
    await expect.poll(() => signal.aborted).toBe(true);
  });
});

describe('the reference server', () => {
  const args = ['node_modules/@modelcontextprotocol/server-everything/dist/index.js', 'stdio'];
  const checkIt = (options) => check({ command: process.execPath, args }, { timeout: '60s', ...options });

  test('answers every kind of call, and one that asks for input fails', async () => {
    const allowed = { allow_side_effects: true };
    const result = await checkIt({
      offer_capabilities: true,
      calls: [
        { tool: 'echo', arguments: { message: 'hi' }, expect: { contains: 'Echo: hi' }, ...allowed },
        { tool: 'get-structured-content', arguments: { location: 'Chicago' }, expect: { json: {} }, ...allowed },
        { tool: 'get-sum', arguments: { a: 'one' }, expect: { error: true }, ...allowed },
        { tool: 'simulate-research-query', arguments: { topic: 'cats' }, expect: { contains: 'cats' }, ...allowed },
        { prompt: 'args-prompt', arguments: { city: 'Oslo' }, expect: { contains: 'Oslo' } },
        { resource: 'demo://resource/dynamic/text/1', expect: { contains: 'Resource 1' } },
        { tool: 'trigger-elicitation-request', ...allowed },
      ],
    });
    expect(result.calls.map(({ message }) => message)).toEqual([
      ...Array(6).fill(null),
      'The server asked for more input ("elicitation/create"), which a check cannot give.',
    ]);
    expect(result).toMatchObject({ toolCount: 17, promptCount: 4, resourceTemplateCount: 2 });
  });
});
