import { expect, onTestFinished, test } from 'vitest';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { oldSse } from '../support/wild/framing.ts';
import { probeServer } from './support.ts';

test('an HTTP+SSE server whose POST hangs is found with only two slots, and the next check goes straight there', async () => {
  const server = await oldSse({ post() {} })();
  onTestFinished(() => server.close());
  const look = (memory) => probeServer(server, { timeoutMs: 4500, memory }, { semaphore: new HostSemaphore(2) });
  const { result, memory } = await look(null);
  expect(result).toMatchObject({ status: 'up', transport: 'sse', toolCount: 2 });
  server.requests.length = 0;
  expect((await look(memory)).result.status).toBe('up');
  expect(server.calls()).toEqual(['GET', 'initialize', 'notifications/initialized', 'tools/list']);
});
