import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { gathering, startGroups } from '../../src/hosts/node/jobs/pace.ts';

const NOW = 1_000_000;
const claimsDueIn = (offsets) => offsets.map((offset, id) => ({ id, due_at: NOW + offset }));
const shapeOf = (groups) => groups.map(({ claims, delayMs }) => [claims.length, delayMs]);

afterEach(() => vi.useRealTimers());

test('checks start four at a time, when the last of them is due', () => {
  expect(shapeOf(startGroups(claimsDueIn([30, 6, 12, 18, 24, 200]), NOW, 250))).toEqual([
    [4, 24],
    [1, 30],
    [1, 200],
  ]);
});

test('a backlog is spread over the tick', () => {
  const delays = startGroups(claimsDueIn(Array(100).fill(-5000)), NOW, 250).map(({ delayMs }) => delayMs);
  expect(delays).toEqual(Array.from({ length: 25 }, (_, n) => 7.5 + 10 * n));
});

test('every claim starts once, never early, and at most 100 ms after a time that is still ahead', () => {
  const offsets = fc.array(fc.integer({ min: -300, max: 250 }), { maxLength: 60 });
  const property = fc.property(offsets, (dueIn) => {
    const groups = startGroups(claimsDueIn(dueIn), NOW, 250);
    const starts = groups.flatMap(({ claims, delayMs }) => claims.map(({ id }) => ({ id, delayMs })));
    expect(starts.map(({ id }) => id).sort((a, b) => a - b)).toEqual(dueIn.map((_, id) => id));
    for (const { id, delayMs } of starts) {
      expect(delayMs).toBeGreaterThanOrEqual(dueIn[id]);
      expect(delayMs).toBeLessThanOrEqual(dueIn[id] > 0 ? Math.min(250, dueIn[id] + 100) : 250);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('those who wait go on together after 100 ms, or as soon as they are 32', async () => {
  vi.useFakeTimers();
  const together = gathering();
  let goneOn = 0;
  const join = (count) => Array.from({ length: count }, () => together().then(() => goneOn++));
  join(1);
  await vi.advanceTimersByTimeAsync(99);
  join(2);
  expect(goneOn).toBe(0);
  await vi.advanceTimersByTimeAsync(1);
  expect(goneOn).toBe(3);
  join(33);
  await vi.advanceTimersByTimeAsync(0);
  expect(goneOn).toBe(35);
  await vi.advanceTimersByTimeAsync(100);
  expect(goneOn).toBe(36);
});
