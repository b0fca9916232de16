import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { SAMPLE_TOOLS, startMcpServer } from '../support/mcp-server.ts';
import { need, needCorpus } from '../support/needs.ts';
import { startSdkServer } from '../support/sdk-servers.ts';

const EVERYTHING = 'node_modules/@modelcontextprotocol/server-everything/dist/index.js';

describe.each([
  ['v1-stateful', 'streamable-http', '2025-11-25'],
  ['v1-stateless', 'streamable-http', '2025-11-25'],
  ['v1-sse', 'sse', '2025-11-25'],
  ['v2', 'streamable-http', '2026-07-28'],
])('a server on SDK %s', (kind, transport, protocolVersion) => {
  test.each([
    [false, false],
    [true, false],
    [false, true],
  ])('is up (JSON replies: %s, thorough: %s)', async (json, thorough) => {
    const server = await startSdkServer(kind, { json });
    onTestFinished(server.close);
    const result = await check(server.url, { thorough, include_tools: true });
    expect(result).toMatchObject({
      status: 'up',
      transport,
      protocolVersion,
      server: { name: 'sdk-sample' },
      tools: SAMPLE_TOOLS,
    });
    expect(result.findings.map(({ id }) => id)).toEqual(transport === 'sse' ? ['legacy-sse-transport'] : []);
    if (kind === 'v2' && !thorough) expect(server.log).toEqual(['POST', 'POST']);
    await expect.poll(() => server.sessions.size).toBe(0);
  });
});

describe('the reference server', () => {
  const up = { status: 'up', server: { name: 'mcp-servers/everything' }, toolCount: 13 };

  test('over stdio', async () => {
    const result = await check({ command: process.execPath, args: [EVERYTHING, 'stdio'] }, { timeout: '50s' });
    expect(result).toMatchObject({ ...up, transport: 'stdio' });
  });

  test.for([
    ['streamableHttp', 'mcp', 'streamable-http'],
    ['sse', 'sse', 'sse'],
  ])('over %s', async ([mode, path, transport], context) => {
    // It listens on every interface, so it gets a network of its own that has only loopback.
    const isolated = ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
    need(context, spawnSync('unshare', [...isolated, 'true']).status === 0, 'unshare and ip, for a network namespace');
    const script = `const { check } = await import('./dist/library.js');
      const server = (await import('node:child_process')).spawn(process.execPath, ['${EVERYTHING}', '${mode}'], { env: { PORT: '3001' }, stdio: 'ignore' });
      let result;
      for (let attempt = 0; attempt < 400; attempt++) {
        result = await check('http://127.0.0.1:3001/${path}');
        if (result.error?.code !== 'connection_error') break;
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
      server.kill('SIGKILL');
      console.log(JSON.stringify(result));`;
    const { stdout } = await promisify(execFile)('unshare', [
      ...isolated,
      process.execPath,
      '--input-type=module',
      '-e',
      script,
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ ...up, transport });
  });
});

test('real inventories are read whole, and only those that strict clients refuse are degraded', async (context) => {
  const folder = join(needCorpus(context), 'inventories');
  const server = await startMcpServer({ era: 'handshake' });
  onTestFinished(server.close);
  const { ListToolsResultSchema } = await import('@modelcontextprotocol/sdk/types.js');
  for (const name of readdirSync(folder)) {
    const { tools } = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    server.settings.tools = tools;
    const { status, toolCount, findings } = await check(server.url);
    const loads =
      ListToolsResultSchema.safeParse({ tools }).success || findings.some(({ id }) => id === 'boolean-property-schema');
    expect({ name, status, toolCount }).toEqual({ name, status: loads ? 'up' : 'degraded', toolCount: tools.length });
  }
});
