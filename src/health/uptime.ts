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
  /** Not stored: see `withUndecidedFailures`. */
  isUndecided?: boolean;
}

/** What the spans of a period add up to. Totals of adjacent periods can be added. */
export interface Totals {
  /** The time with evidence, which includes `downMs` and `degradedMs`. */
  coveredMs: number;
  downMs: number;
  degradedMs: number;
  maintenanceMs: number;
  /** Includes inconclusive checks and those in maintenance, which neither pass nor fail. */
  checks: number;
  passedChecks: number;
  failedChecks: number;
}

export interface Uptime {
  /** Of the time with evidence, the share that was not `down`. Null without any. */
  uptimePercent: number | null;
  degradedPercent: number | null;
  /** The share of the period that has evidence. */
  coveragePercent: number;
  /** Of the checks that passed or failed, the share that passed, whether or not a failure was confirmed. */
  successPercent: number | null;
  checks: number;
}

/** The figures of one UTC day. `day` is its start. */
export type UptimeDay = Uptime & { day: number };

interface UnhealthyPeriod {
  startedAt: number;
  /** Null while it lasts. */
  endedAt: number | null;
  status: 'down' | 'degraded';
  code: string | null;
}

/** Checks in one millisecond are stored a millisecond apart, so a span can start just after the present. */
export const SAME_MOMENT_MS = 1_000;

const PASSED: readonly SpanStatus[] = ['up', 'auth_required', 'degraded'];
const FAILED: readonly SpanStatus[] = ['unconfirmed', 'down'];

/** Whether a check with this status decides the unconfirmed failures before it: they are now blips or downtime. */
export function isConclusive(status: SpanStatus): boolean {
  return status === 'down' || PASSED.includes(status);
}

export const startOfDay = (time: number): number => time - (time % DAY_MS);

function percent(part: number, whole: number): number {
  const rounded = Math.round((part / whole) * 100_000) / 1_000;
  // A short outage must not round to a perfect record.
  return part < whole ? Math.min(rounded, 99.999) : rounded;
}

function endOf(spans: readonly Span[], index: number): number {
  return Math.min((spans[index] as Span).endsAt, spans[index + 1]?.startedAt ?? Infinity);
}

export function addTotals(parts: readonly Totals[]): Totals {
  const sum = { coveredMs: 0, downMs: 0, degradedMs: 0, maintenanceMs: 0, checks: 0, passedChecks: 0, failedChecks: 0 };
  for (const part of parts) {
    sum.coveredMs += part.coveredMs;
    sum.downMs += part.downMs;
    sum.degradedMs += part.degradedMs;
    sum.maintenanceMs += part.maintenanceMs;
    sum.checks += part.checks;
    sum.passedChecks += part.passedChecks;
    sum.failedChecks += part.failedChecks;
  }
  return sum;
}

/** An unconfirmed failure that no conclusive check has followed may yet turn out to be downtime, so it is no evidence. */
export function withUndecidedFailures(spans: readonly Span[]): Span[] {
  const lastConclusive = spans.findLastIndex(({ status }) => isConclusive(status));
  return spans.map((span, index) =>
    span.status === 'unconfirmed' && index > lastConclusive ? { ...span, isUndecided: true } : span,
  );
}

/** Adds up spans, oldest first, from `from` until just before `to`. */
export function totalSpans(spans: readonly Span[], from: number, to: number): Totals {
  const sum = addTotals([]);
  spans.forEach(({ startedAt, status, checks, isUndecided }, index) => {
    const end = endOf(spans, index);
    const ms = Math.min(end, to) - Math.max(startedAt, from);
    if (ms <= 0) return;
    if (status === 'maintenance') sum.maintenanceMs += ms;
    else if (status !== 'inconclusive' && !isUndecided) sum.coveredMs += ms;
    if (status === 'down') sum.downMs += ms;
    if (status === 'degraded') sum.degradedMs += ms;

    // A span's checks were all made on the day that it started, and are taken to be evenly spread.
    const checksEnd = Math.min(end, startOfDay(startedAt) + DAY_MS);
    const share = startedAt >= from ? 1 : Math.max(0, checksEnd - from) / (checksEnd - startedAt);
    const checksInside = Math.floor(checks * share);
    sum.checks += checksInside;
    if (PASSED.includes(status)) sum.passedChecks += checksInside;
    if (FAILED.includes(status)) sum.failedChecks += checksInside;
  });
  return sum;
}

export function uptimeOf(totals: Totals, periodMs: number): Uptime {
  const { coveredMs, downMs, degradedMs, maintenanceMs, checks, passedChecks, failedChecks } = totals;
  const judgedChecks = passedChecks + failedChecks;
  return {
    uptimePercent: coveredMs ? percent(coveredMs - downMs, coveredMs) : null,
    degradedPercent: coveredMs ? percent(degradedMs, coveredMs) : null,
    coveragePercent: percent(coveredMs, Math.max(periodMs - maintenanceMs, coveredMs, 1)),
    successPercent: judgedChecks ? percent(passedChecks, judgedChecks) : null,
    checks,
  };
}

/** Where a period that ends now ends: after the newest span's start, since a check made this moment is evidence too. */
export function endOfPeriod(spans: readonly Span[], now: number): number {
  return Math.max(now, (spans.findLast(({ startedAt }) => startedAt < now + SAME_MOMENT_MS)?.startedAt ?? 0) + 1);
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
