import { expect, onTestFinished, test } from 'vitest';
import { OverloadedError } from '../../src/net/errors.ts';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { probeServer } from '../probe/support.ts';
import { isStateless, startMcpServer } from '../support/mcp-server.ts';
import { startSdkServer } from '../support/sdk-servers.ts';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test('keeps to its limit, and waiting costs no check its timeout', async () => {
  let [open, peak] = [0, 0];
  const server = await startMcpServer({
    async intercept() {
      peak = Math.max(peak, ++open);
      await sleep(250);
      open--;
    },
  });
  onTestFinished(server.close);
  const semaphore = new HostSemaphore(2);
  const checks = await Promise.all(
    Array.from({ length: 30 }, () => probeServer(server, { timeoutMs: 3000 }, { semaphore })),
  );
  expect(checks.map(({ result }) => result.status)).toEqual(Array(30).fill('up'));
  expect(peak).toBe(2);
});

test.each([
  ['event streams', () => startSdkServer('v1-sse')],
  ['silent first requests', () => startMcpServer({ era: 'handshake', intercept: isStateless })],
])('checks that need two slots at once, for %s, do not block each other', async (_name, start) => {
  const server = await start();
  onTestFinished(server.close);
  const semaphore = new HostSemaphore(2);
  const checks = await Promise.all([1, 2, 3].map(() => probeServer(server, { timeoutMs: 4500 }, { semaphore })));
  expect(checks.map(({ result }) => result.status)).toEqual(['up', 'up', 'up']);
});

test('a wait that is too long is our overload, and frees no slot that it never had', async () => {
  const semaphore = new HostSemaphore(1, 10);
  const release = await semaphore.acquire('a', false);
  await expect(semaphore.acquire('a', false)).rejects.toBeInstanceOf(OverloadedError);
  expect(semaphore.tryAcquire('a', false)).toBeNull();
  expect(semaphore.tryAcquire('b', false)).not.toBeNull();
  release();
  expect(semaphore.tryAcquire('a', false)).not.toBeNull();
});

test('a server that waits for the answer to its ping, which finds no slot, is not blamed', async () => {
  const server = await startMcpServer({
    era: 'handshake',
    intercept: (call) =>
      call.rpc?.method === 'initialize' && call.stream().write('data: {"jsonrpc":"2.0","id":"p","method":"ping"}\n\n'),
  });
  onTestFinished(server.close);
  const check = probeServer(server, { timeoutMs: 3000 }, { semaphore: new HostSemaphore(1, 50) });
  await expect(check).rejects.toBeInstanceOf(OverloadedError);
});
