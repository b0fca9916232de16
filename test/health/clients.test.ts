import { expect, test } from 'vitest';
import { headlines, startMonitor } from '../monitors/harness.ts';

const isCodex = (call) => call.rpc?.params?.clientInfo?.title;

/** Refuses Codex's opening. */
const picky = (call) => isCodex(call) && call.error(200, -32603, 'Unknown field');
/** Throttles it, so that nothing is learnt of it. */
const throttling = (call) => isCodex(call) && call.send(429);

const watchingCodex = (intercept) =>
  startMonitor({ server: { era: 'handshake', intercept }, input: { clients: ['codex'] } });

async function checkNextDay({ clock, check, target }, intercept) {
  target.settings.intercept = intercept;
  clock.advance(86_400_000);
  await check(4);
}

test("a client's refused opening stays an incident while it cannot be tried", async () => {
  const started = await watchingCodex(null);
  await started.check(3);
  await checkNextDay(started, picky);
  await checkNextDay(started, throttling);
  expect(headlines(await started.events())).toEqual(['incident.opened drift']);
  await checkNextDay(started, null);
  expect(headlines(await started.events())).toEqual(['incident.opened drift', 'incident.resolved drift']);
});

test('an opening that was refused from the start is no regression after a day on which it was not tried', async () => {
  const started = await watchingCodex(picky);
  await started.check(3);
  await checkNextDay(started, throttling);
  await checkNextDay(started, picky);
  expect(await started.events()).toEqual([]);
});

test('nor is it one if it could not be tried at first', async () => {
  const started = await watchingCodex(throttling);
  await started.check(3);
  await checkNextDay(started, picky);
  expect(await started.events()).toEqual([]);
});
