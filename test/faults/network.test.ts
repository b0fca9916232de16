import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startServer } from '../support/mcp-server.ts';
import { startWatched } from './harness.ts';

const cut = (call) => Boolean(call.response.destroy());

test('a lost network costs coverage, is logged once, and raises no alert', async () => {
  let isLost = false;
  const canary = await startServer((call) => (isLost ? cut(call) : call.send(204)));
  onTestFinished(() => canary.close());
  const watched = await startWatched({ monitors: 5, env: { LOOKOUT_CANARY_URL: canary.origin } });
  const { target, logged, events, list, checkedAgain } = watched;

  isLost = true;
  target.settings.intercept = cut;
  for (let round = 0; round < 4; round++) await checkedAgain();
  target.settings.intercept = null;
  await checkedAgain();
  isLost = false;
  expect(events()).toEqual([]);
  expect(logged(/the canary fails/)).toHaveLength(1);
  for (const monitor of await list()) expect(monitor).toMatchObject({ state: 'up', uptimePercent: 100 });

  target.settings.intercept = cut;
  await eventually(() => expect(events()).toEqual(Array(5).fill('incident.opened')));
});
