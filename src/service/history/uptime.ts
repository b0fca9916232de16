import { DAY_MS } from '../../base/time.ts';
import {
  addTotals,
  endOfPeriod,
  SAME_MOMENT_MS,
  type Span,
  startOfDay,
  type Totals,
  totalSpans,
  type Uptime,
  type UptimeDay,
  uptimeOf,
  withUndecidedFailures,
} from '../../health/uptime.ts';
import { type DayTotals, readTotals } from '../../store/daily-totals.ts';
import { readSpansAfter } from '../../store/spans.ts';
import type { Service } from '../context.ts';

// Uptime is read from the daily totals, plus the few spans that they do not hold yet. So it costs the same however
// often a subject's status has changed.

/** The figures of some UTC days together, today included, and of each of them, oldest first. */
export interface DailyUptime extends Uptime {
  days: UptimeDay[];
}

interface StoredHistory {
  totals: DayTotals[];
  /** The spans after the totals. Their time counts from `countedUntil`. */
  recent: Span[];
  countedUntil: number;
  end: number;
}

async function readHistories(
  { db }: Service,
  subjects: readonly string[],
  firstDay: number,
  now: number,
): Promise<StoredHistory[]> {
  const totals = await readTotals(db, subjects, firstDay, now);
  const countedUntil = (subject: string): number => totals.get(subject)?.at(-1)?.countedUntil ?? firstDay;
  const times = Object.fromEntries(subjects.map((subject) => [subject, countedUntil(subject)]));
  const spans = await readSpansAfter(db, times, now + SAME_MOMENT_MS);
  return subjects.map((subject) => {
    const recent = withUndecidedFailures(spans.get(subject) ?? []);
    return {
      totals: totals.get(subject) ?? [],
      recent,
      countedUntil: countedUntil(subject),
      end: endOfPeriod(recent, now),
    };
  });
}

function totalsBetween({ totals, recent, countedUntil }: StoredHistory, firstDay: number, to: number): Totals {
  const days = totals.filter(({ day }) => day >= firstDay && day < to);
  return addTotals(to > countedUntil ? [...days, totalSpans(recent, Math.max(firstDay, countedUntil), to)] : days);
}

/** The uptime of the last `days` UTC days, for each of the subjects. */
export async function readDailyUptime(
  service: Service,
  subjects: readonly string[],
  days: number,
): Promise<Map<string, DailyUptime>> {
  const now = service.now();
  const firstDay = startOfDay(now) - (days - 1) * DAY_MS;
  const histories = await readHistories(service, subjects, firstDay, now);
  return new Map(
    histories.map((history, index) => {
      const between = (from: number, to: number): Uptime => uptimeOf(totalsBetween(history, from, to), to - from);
      const eachDay = Array.from({ length: days }, (_, offset) => {
        const day = firstDay + offset * DAY_MS;
        return Object.assign(between(day, Math.min(day + DAY_MS, history.end)), { day });
      });
      return [subjects[index] as string, { ...between(firstDay, history.end), days: eachDay }];
    }),
  );
}

/**
 * The uptime of exactly `days` times 24 hours. Spans are also read for the part of a day with which the period starts,
 * and for any days before the totals begin, as in a database that was upgraded.
 */
export async function readRollingUptime(service: Service, subject: string, days: number): Promise<Uptime> {
  const now = service.now();
  const from = now - days * DAY_MS;
  const [history] = (await readHistories(service, [subject], startOfDay(from), now)) as [StoredHistory];
  const { totals, recent, countedUntil, end } = history;
  const firstWholeDay = Math.max(startOfDay(from) + DAY_MS, totals[0]?.day ?? 0);
  const earlyEnd = Math.min(firstWholeDay, countedUntil);
  const early = await readSpansAfter(service.db, { [subject]: from }, earlyEnd);
  const sum = addTotals([
    totalSpans(early.get(subject) ?? [], from, earlyEnd),
    totalSpans(recent, Math.max(from, countedUntil), firstWholeDay),
    totalsBetween(history, firstWholeDay, end),
  ]);
  return uptimeOf(sum, end - from);
}
