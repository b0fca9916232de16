import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { findUnhealthyPeriods } from '../../src/health/uptime.ts';
import { dailyUptime, measureUptime } from '../store/span-uptime.ts';

const span = (startedAt, endsAt, status, checks = 1, code = null) => ({ startedAt, endsAt, status, code, checks });

test('time counts, and the number of checks does not', () => {
  expect(measureUptime([span(0, 900, 'up'), span(900, 1000, 'down', 500)], 0, 1000)).toEqual({
    uptimePercent: 90,
    degradedPercent: 0,
    coveragePercent: 100,
    successPercent: 0.2,
    checks: 501,
  });
});

test('gaps and inconclusive checks lower coverage alone, and maintenance lowers nothing', () => {
  const spans = [
    span(0, 100, 'degraded'),
    span(100, 200, 'auth_required'),
    span(200, 300, 'inconclusive'),
    span(800, 1000, 'maintenance'),
  ];
  expect(measureUptime(spans, 0, 1000)).toMatchObject({ uptimePercent: 100, degradedPercent: 50, coveragePercent: 25 });
  expect(measureUptime([span(0, 10, 'inconclusive')], 0, 10)).toMatchObject({ uptimePercent: null, checks: 1 });
});

test('a check made this moment is evidence, and a short outage does not round away', () => {
  expect(measureUptime([span(1000, 2000, 'down')], 0, 1000).uptimePercent).toBe(0);
  expect(measureUptime([span(0, 1, 'down'), span(1, 1e9, 'up')], 0, 1e9).uptimePercent).toBe(99.999);
});

test('days split a span at midnight', () => {
  const days = dailyUptime(
    [span(0.5 * DAY_MS, 1.25 * DAY_MS, 'down'), span(1.25 * DAY_MS, 3 * DAY_MS, 'up')],
    2,
    1.5 * DAY_MS,
  );
  expect(days.map((day) => day.uptimePercent)).toEqual([0, 50]);
});

test('an unhealthy period is joined across causes, and is open only while its last result is current', () => {
  const spans = [
    span(0, 10, 'down', 1, 'timeout'),
    span(10, 20, 'down', 1, 'dns_error'),
    span(20, 30, 'up'),
    span(30, 50, 'degraded'),
  ];
  expect(findUnhealthyPeriods(spans, 40)).toEqual([
    { startedAt: 30, endedAt: null, status: 'degraded', code: null },
    { startedAt: 0, endedAt: 20, status: 'down', code: 'timeout' },
  ]);
  expect(findUnhealthyPeriods(spans, 60)[0].endedAt).toBe(50);
});

test('it agrees with looking at every moment', () => {
  const step = fc.tuple(
    fc.integer({ min: 1, max: 40 }),
    fc.integer({ min: 1, max: 40 }),
    fc.constantFrom('up', 'down', 'inconclusive'),
  );
  const agrees = fc.property(fc.array(step, { maxLength: 12 }), fc.nat(100), (steps, from) => {
    let at = 0;
    const spans = steps.map(([gap, stands, status]) => {
      at += gap;
      return span(at, at + stands, status);
    });
    const moments = Array.from({ length: 500 }, (_, offset) => {
      const standing = spans.findLast(({ startedAt }) => startedAt <= from + offset);
      return standing?.endsAt > from + offset && standing.status;
    });
    const [up, down] = ['up', 'down'].map((status) => moments.filter((seen) => seen === status).length);
    const measured = measureUptime(spans, from, from + 500);
    expect(measured.coveragePercent).toBeCloseTo((up + down) / 5, 2);
    expect(measured.uptimePercent ?? -1).toBeCloseTo(up + down ? (100 * up) / (up + down) : -1, 2);
  });
  fc.assert(agrees, { seed: 1 });
});
