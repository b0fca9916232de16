import { expect, test } from 'vitest';
import { DAY_MS, MINUTE_MS } from '../../src/base/time.ts';
import { failing } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { startWatched } from './harness.ts';

test.each([
  ['minutes back', -10 * MINUTE_MS],
  ['days forward', 3 * DAY_MS],
])('a clock that jumps %s during a check stops neither checks nor alerts', async (_name, ms) => {
  const { target, events, list, logged, shiftClock, everyState } = await startWatched();
  target.settings.intercept = failing;
  await eventually(() => expect(events()).toEqual(['incident.opened']));

  let shifted;
  target.settings.intercept = () => {
    shifted ??= shiftClock(ms);
    return shifted;
  };
  await everyState('up');
  await eventually(() => expect(events()).toEqual(['incident.opened', 'incident.resolved']));
  expect(logged(/the clock jumped/)).toHaveLength(1);
  expect(logged(/"level":"error"/)).toEqual([]);
  expect((await list())[0].uptimePercent).toBeGreaterThan(0);
});

test('an alert that waits for a retry does not wait for a clock that was set back', async () => {
  const { target, hook, events, logged, shiftClock } = await startWatched();
  hook.intercept = failing;
  target.settings.intercept = failing;
  await eventually(() => expect(logged(/an alert failed/)).not.toEqual([]));
  await shiftClock(-DAY_MS);
  hook.intercept = null;
  await eventually(() => expect(events()).toEqual(['incident.opened']));
});
