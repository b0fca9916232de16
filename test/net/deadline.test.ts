import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Deadline } from '../../src/net/deadline.ts';

test('a timer that fires a little early waits for the rest', async () => {
  let now = 0;
  const callback = vi.fn();
  new Deadline(() => now).after(5, callback);
  now = 4.5;
  await sleep(20);
  expect(callback).not.toHaveBeenCalled();
  now = 5;
  await vi.waitFor(() => expect(callback).toHaveBeenCalledOnce());
});
