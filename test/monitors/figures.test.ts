import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { fateOf, retryDelayMs } from '../../src/service/alerts/retry.ts';
import { tool } from '../support/mcp-server.ts';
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

test('a change of drift_severity shows in the open incident wherever it is read', async () => {
  const { check, read, call, path, target, events } = await startMonitor();
  await check();
  target.settings.tools = [tool('other')];
  await check(3);
  const { openIncidents } = (await call('PATCH', path, { drift_severity: 'down' })).body;
  expect([openIncidents, (await read('/incidents')).items]).toMatchObject([[{ status: 'down' }], [{ status: 'down' }]]);
  expect(await events()).toHaveLength(1);
});

test('an alert that seems days old is still tried for two hours', () => {
  const start = 10 * DAY_MS;
  const failure = { verdict: 'retry' };
  let at = start;
  for (let attempts = 0; fateOf({ created_at: 0, attempts }, failure, at) === 'pending'; attempts++) {
    at += retryDelayMs(failure, attempts + 1);
  }
  expect((at - start) / HOUR_MS).toBeCloseTo(2, 0);
});
