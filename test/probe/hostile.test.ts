import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { HOSTILE, startHostile } from '../support/hostile.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';

/** Checks in a process of its own, for its peak memory. */
async function checkAlone(url, timeout) {
  const script = `const { check } = await import('./dist/library.js');
    const result = await check(process.argv[1], { timeout: ${timeout} });
    console.log(JSON.stringify({ ...result, peakMb: process.resourceUsage().maxRSS / 1024 }));`;
  return JSON.parse((await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, url])).stdout);
}

test.each(Object.entries(HOSTILE))(
  '%s ends with a named error, a closed session and under 200 MB',
  async (_name, [answer, limit, timeout = 40_000]) => {
    const server = await startHostile(answer);
    onTestFinished(server.close);
    const result = await checkAlone(server.url, timeout);
    expect(result).toMatchObject({
      status: 'degraded',
      toolCount: null,
      error: { code: timeout === 2000 ? 'timeout' : 'limit_exceeded' },
    });
    expect(result.error.message).toContain(limit);
    expect(result.peakMb).toBeLessThan(200);
    expect(server.sessions.size).toBe(0);
  },
);

test('a list at the limits is read whole', async () => {
  const tools = Array.from({ length: 5000 }, (_, index) =>
    tool(`t${index}`, { text: { description: 'x'.repeat(3000) } }),
  );
  tools[0].inputSchema.default = JSON.parse('['.repeat(98) + ']'.repeat(98));
  const server = await startMcpServer({ tools, pageSize: 25 });
  onTestFinished(server.close);
  const result = await checkAlone(server.url, 40_000);
  expect(result).toMatchObject({ status: 'up', toolCount: 5000 });
  expect(result.peakMb).toBeLessThan(200);
});
