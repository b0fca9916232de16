import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SlotQueue } from '../../src/net/slot-queue.ts';

const checks = fc.record({ confirming: fc.boolean(), hangs: fc.boolean(), lastCheckedAt: fc.nat(5) });
const steps = fc.array(
  fc.oneof(
    { weight: 4, arbitrary: fc.record({ arrive: checks }) },
    { weight: 2, arbitrary: fc.record({ finish: fc.nat() }) },
    { weight: 1, arbitrary: fc.record({ cancel: fc.nat() }) },
  ),
  { maxLength: 120, size: 'max' },
);

/** The order that the policy promises, written apart from it. */
const rank = ({ confirming, hangs, lastCheckedAt, arrival }) => [+!confirming, +hangs, lastCheckedAt, arrival];
const inOrder = (a, b) => rank(a).reduce((sign, value, at) => sign || value - rank(b)[at], 0);
const take = (list, item) => list.splice(list.indexOf(item), 1)[0];

test('keeps its limits, leaves no usable slot free, and always admits or drops the right check', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 7 }),
    fc.integer({ min: 1, max: 6 }),
    steps,
    (limit, maxWaiting, all) => {
      const queue = new SlotQueue(limit, maxWaiting);
      const [running, waiting] = [[], []];
      const share = Math.max(1, Math.floor(limit / 2));
      const fits = ({ hangs }) => running.length < limit && (!hangs || running.filter((it) => it.hangs).length < share);

      function finish(check) {
        take(running, check);
        const [expected] = waiting.filter(fits).sort(inOrder);
        expect(queue.finish(check)).toBe(expected);
        if (expected) running.push(take(waiting, expected));
      }

      function arrive(check) {
        const starts = fits(check);
        expect(queue.tryStart(check)).toBe(starts);
        (starts ? running : waiting).push(check);
        if (starts) return;
        const dropped = waiting.filter(({ hangs }) => hangs === check.hangs).sort(inOrder)[maxWaiting];
        expect(queue.wait(check)).toBe(dropped);
        if (dropped) take(waiting, dropped);
      }

      for (const [arrival, step] of all.entries()) {
        if ('arrive' in step) arrive({ ...step.arrive, arrival });
        else if ('finish' in step && running.length > 0) finish(running[step.finish % running.length]);
        else if ('cancel' in step && waiting.length > 0)
          queue.cancel(take(waiting, waiting[step.cancel % waiting.length]));
        expect(waiting.filter(fits)).toEqual([]);
        expect(queue.isIdle).toBe(running.length === 0);
      }
      while (running.length > 0) finish(running[0]);
      expect([waiting, queue.isIdle]).toEqual([[], true]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
