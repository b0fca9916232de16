import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { limitRepeats } from '../../src/hosts/node/logger.ts';
import { canRenew } from '../../src/oauth/renew.ts';
import { runHousekeeping } from '../../src/service/housekeeping.ts';
import { saveLatency, selectLatencies } from '../../src/store/latencies.ts';
import { countRows } from '../../src/store/queries.ts';
import { rewindSchedules } from '../../src/store/rewind.ts';
import { leaseRole } from '../../src/store/roles.ts';
import { startCrawl } from '../crawl/harness.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startService } from '../support/service.ts';

test('lines that say the same are counted, and others still appear', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines = [];
  const log = limitRepeats(({ err, repeats }) => lines.push(repeats ?? err.message));
  for (let n = 0; n < 1000; n++) log({ err: new Error('full'), monitor: n }, 'a check failed');
  log({ err: new Error('locked') }, 'a check failed');
  vi.advanceTimersByTime(60_000);
  log({ err: new Error('full') }, 'a check failed');
  expect(lines).toEqual(['full', 'full', 'full', 'locked', 997, 'full']);
});

test('/health does not wait for a write that hangs, and its callers share one', async () => {
  const { db, request } = await startService({ healthTimeoutMs: 50 });
  let finish;
  const write = vi.spyOn(db, 'write').mockReturnValue(
    new Promise((resolve) => {
      finish = resolve;
    }),
  );
  const statuses = async () =>
    (await Promise.all([1, 2].map(() => request('GET', '/health')))).map(({ status }) => status);
  expect([await statuses(), await statuses(), write.mock.calls.length]).toEqual([[503, 503], [503, 503], 1]);
  finish();
  expect(await statuses()).toEqual([200, 200]);
});

test('an outage still counts once the clock has passed the time from which it was set back', async () => {
  const { db, clock, target, check, read } = await startMonitor();
  await check();
  clock.advance(HOUR_MS);
  await check();
  clock.advance(-HOUR_MS / 2);
  await db.batch(rewindSchedules(db, clock.now()));
  target.settings.intercept = failing;
  await check(60);
  const before = (await read('/status')).uptimePercent;
  await check(30);
  expect((await read('/status')).uptimePercent).toBeLessThan(before);
});

test("a day's quota stays used when the clock leaves the day and comes back", async () => {
  const { service, clock, signUp, target } = await startMonitor();
  service.plans = { ...service.plans, free: { ...service.plans.free, checksPerDay: 1 } };
  const { call } = await signUp({ plan: 'free' });
  const statuses = [];
  for (const days of [0, 3, -3]) {
    clock.advance(days * DAY_MS);
    statuses.push((await call('POST', '/v1/check', { url: target.url })).status);
  }
  expect(statuses).toEqual([200, 200, 429]);
});

test("an authorization server's Retry-After is not stretched by a clock that was set back", () => {
  const grant = { type: 'client_credentials', problem: { kind: 'unavailable', retryAt: 2 * DAY_MS } };
  expect([2 * DAY_MS - 1000, DAY_MS].map((now) => canRenew(grant, now))).toEqual([false, true]);
});

onEveryDatabase('a date that is years ahead', ({ open }) => {
  test.each([
    ['', true],
    [', even at the first start after an upgrade', false],
  ])('deletes no history%s', async (_, ranHousekeeping) => {
    const { service, clock, check, read } = await startMonitor({ db: await open(), input: { interval: '1h' } });
    await check(4);
    if (ranHousekeeping) await runHousekeeping(service);
    const history = async () => [await read('/status'), (await read('/latency')).items.slice(0, 2)];
    const [{ checks }, latencies] = await history();
    const rightTime = clock.now();

    clock.advance(1000 * DAY_MS);
    for (let start = 0; start < 3; start++) await runHousekeeping(service);
    await check(3);
    await runHousekeeping(service);
    clock.advance(rightTime - clock.now());
    expect(await history()).toMatchObject([{ checks }, latencies]);
  });

  test('is followed in the end if it stays', async () => {
    const { service, db, clock, call, target } = await startMonitor({ db: await open() });
    await call('POST', '/v1/check', { url: target.url });
    clock.advance(30 * DAY_MS);
    const endpointsAfter = async (hours) => {
      for (let hour = 0; hour < hours; hour += 2, clock.advance(2 * HOUR_MS)) await runHousekeeping(service);
      return countRows(db, 'endpoints');
    };
    expect([await endpointsAfter(48), await endpointsAfter(48)]).toEqual([1, 0]);
  });

  test('is no obstacle to deleting when it is the right one, after a start in 1970', async () => {
    const { service, db, clock, call, target } = await startMonitor({ db: await open() });
    await runHousekeeping({ ...service, now: () => 0 });
    await call('POST', '/v1/check', { url: target.url });
    clock.advance(31 * DAY_MS);
    for (let day = 0; day < 8; day++, clock.advance(DAY_MS)) await runHousekeeping(service);
    expect(await countRows(db, 'endpoints')).toBe(0);
  });

  test('leaves a week of hourly latencies, and no more', async () => {
    const db = await open();
    const figures = { period: 'hour', checks: 1, p50Ms: 1, p95Ms: 1, p99Ms: 1, maxMs: 1 };
    const hours = [1e6, ...Array(200).keys()];
    await db.batch(hours.flatMap((hour) => saveLatency(db, 'mon', { ...figures, start: hour * HOUR_MS })));
    expect((await selectLatencies(db, 'mon', 'hour', 0))[0].start).toBe((199 - 7 * 24) * HOUR_MS);
  });
});

onEveryDatabase('after the clock was set back', ({ open }) => {
  test("a dead node's role is free", async () => {
    const { db, clock } = await startService({ db: await open() });
    const hold = (node) => leaseRole(db, 'config', node, clock.now(), clock.now() + 10_000);
    expect([await hold('a'), await hold('b')]).toEqual([true, false]);
    clock.advance(-DAY_MS);
    expect([await hold('b'), await hold('a')]).toEqual([true, false]);
  });

  test('the next visit of the crawler is as far off as it was', async () => {
    const { db, clock, listed, crawl, visit } = await startCrawl({ db: await open() });
    await listed('com.example/a');
    expect(await crawl()).toEqual(['up']);
    clock.advance(-30 * DAY_MS);
    await db.batch(rewindSchedules(db, clock.now()));
    expect(await visit()).toEqual([]);
    clock.advance(2 * DAY_MS);
    expect(await visit()).toEqual(['up']);
  });

  test('an alert that was queued before is sent', async () => {
    const { db, clock, target, check, events } = await startMonitor({ db: await open() });
    target.settings.intercept = failing;
    await check(3);
    clock.advance(-DAY_MS);
    await db.batch(rewindSchedules(db, clock.now()));
    expect(await events()).toMatchObject([{ type: 'incident.opened' }]);
  });
});
