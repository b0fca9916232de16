import { expect, test } from 'vitest';
import { failing, startMonitor } from './harness.ts';

test('a monitor that has failed since its first check never shows a good uptime', async () => {
  const { check, read, clock } = await startMonitor({ server: { intercept: failing } });
  await check(2);
  clock.advance(1000);
  expect(await read()).toMatchObject({ state: 'pending', uptimePercent: null });
  expect(await read('/status')).toMatchObject({ uptimePercent: null, coveragePercent: 0, checks: 2 });
  await check();
  expect(await read()).toMatchObject({ state: 'down', uptimePercent: 0 });
});

test('a first failure that passes is no downtime', async () => {
  const { check, read, target } = await startMonitor({ server: { intercept: failing } });
  await check(2);
  target.settings.intercept = null;
  await check();
  expect(await read()).toMatchObject({ state: 'up', uptimePercent: 100 });
});
