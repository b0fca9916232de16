import { DAY_MS } from '../base/time.ts';
import type { Status } from '../probe/vocabulary.ts';

/** `unconfirmed` is a monitor's failure that has opened no incident; `maintenance` is time that is left out. */
export type SpanStatus = Status | 'unconfirmed' | 'maintenance';

/** A run of checks with one outcome. It lasts until `endsAt` or the next span, whichever is first. */
export interface Span {
  startedAt: number;
  endsAt: number;
  status: SpanStatus;
  code: string | null;
  checks: number;
}

export interface Uptime {
  /** Of the time with evidence, the share that was not `down`. Null without any. */
  uptimePercent: number | null;
  degradedPercent: number | null;
  /** The share of the period that has evidence. */
  coveragePercent: number;
  checks: number;
}

interface UnhealthyPeriod {
  startedAt: number;
  /** Null while it lasts. */
  endedAt: number | null;
  status: 'down' | 'degraded';
  code: string | null;
}

/** Checks in one millisecond are stored a millisecond apart, so a span can start just after the present. */
export const SAME_MOMENT_MS = 1_000;

const ALIVE: readonly SpanStatus[] = ['up', 'auth_required', 'degraded'];

function percent(part: number, whole: number): number {
  const rounded = Math.round((part / whole) * 100_000) / 1_000;
  // A short outage must not round to a perfect record.
  return part < whole ? Math.min(rounded, 99.999) : rounded;
}

function endOf(spans: readonly Span[], index: number): number {
  return Math.min((spans[index] as Span).endsAt, spans[index + 1]?.startedAt ?? Infinity);
}

/** Weighs spans, oldest first, by the time that each lasted between `from` and `to`. */
export function measureUptime(spans: readonly Span[], from: number, to: number): Uptime {
  const time = { up: 0, auth_required: 0, unconfirmed: 0, degraded: 0, down: 0, inconclusive: 0, maintenance: 0 };
  let checks = 0;
  // A failure is a blip only once the server has responded again. Until then it may yet turn out to be downtime.
  const lastAlive = spans.findLastIndex(({ status }) => ALIVE.includes(status));
  spans.forEach((span, index) => {
    const end = endOf(spans, index);
    if (end <= from || span.startedAt > to) return;
    const status = span.status === 'unconfirmed' && index > lastAlive ? 'inconclusive' : span.status;
    // A check made this very moment is evidence too.
    time[status] += Math.min(end, to) - Math.max(span.startedAt, from) || 1;
    const shareInside = span.startedAt >= from ? 1 : (end - from) / (end - span.startedAt);
    checks += Math.floor(span.checks * shareInside);
  });
  const covered = time.up + time.auth_required + time.unconfirmed + time.degraded + time.down;
  const period = Math.max(to - from - time.maintenance, covered, 1);
  return {
    uptimePercent: covered ? percent(covered - time.down, covered) : null,
    degradedPercent: covered ? percent(time.degraded, covered) : null,
    coveragePercent: percent(covered, period),
    checks,
  };
}

/** One figure for each of the last `days` UTC days, oldest first. */
export function dailyUptime(spans: readonly Span[], days: number, now: number): (Uptime & { day: number })[] {
  const today = now - (now % DAY_MS);
  return Array.from({ length: days }, (_, index) => {
    const day = today - (days - 1 - index) * DAY_MS;
    return { day, ...measureUptime(spans, day, Math.min(day + DAY_MS - 1, now)) };
  });
}

/** The continuous periods of `down` or of `degraded`, newest first, each with its first cause. */
export function findUnhealthyPeriods(spans: readonly Span[], now: number): UnhealthyPeriod[] {
  const found: UnhealthyPeriod[] = [];
  spans.forEach(({ status, code, startedAt }, index) => {
    if (status !== 'down' && status !== 'degraded') return;
    const end = endOf(spans, index);
    const endedAt = index === spans.length - 1 && end > now ? null : end;
    const last = found.at(-1);
    if (last?.status === status && last.endedAt === startedAt) last.endedAt = endedAt;
    else found.push({ startedAt, endedAt, status, code });
  });
  return found.reverse();
}
