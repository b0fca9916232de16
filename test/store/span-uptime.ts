import { DAY_MS } from '../../src/base/time.ts';
import { endOfPeriod, startOfDay, totalSpans, uptimeOf, withUndecidedFailures } from '../../src/health/uptime.ts';

// Uptime from all the spans and no daily totals, which the totals must agree with.

export function measureUptime(spans, from, now) {
  const to = endOfPeriod(spans, now);
  return uptimeOf(totalSpans(withUndecidedFailures(spans), from, to), to - from);
}

export function dailyUptime(spans, days, now) {
  return Array.from({ length: days }, (_, index) => {
    const day = startOfDay(now) - (days - 1 - index) * DAY_MS;
    const to = Math.min(day + DAY_MS, endOfPeriod(spans, now));
    return { day, ...uptimeOf(totalSpans(withUndecidedFailures(spans), day, to), to - day) };
  });
}
