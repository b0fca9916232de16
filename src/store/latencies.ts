import { DAY_MS } from '../base/time.ts';
import type { LatencyPeriod, LatencySummary } from '../health/latency.ts';
import type { Database, Statement } from './database.ts';
import { prepared, type Slots } from './queries.ts';

export const LATENCY_KEEP_DAYS: Record<LatencyPeriod, number> = { hour: 7, day: 366 };

const insertSummary = prepared((db, values: Slots<LatencySummary & { monitorId: string }>) =>
  db.query
    .insertInto('latencies')
    .values({
      monitor_id: values.monitorId,
      period: values.period,
      started_at: values.start,
      checks: values.checks,
      p50_ms: values.p50Ms,
      p95_ms: values.p95Ms,
      p99_ms: values.p99Ms,
      max_ms: values.maxMs,
    })
    .onConflict((conflict) => conflict.doNothing()),
);

const deleteBefore = prepared((db, values: Slots<{ monitorId: string; period: LatencyPeriod; before: number }>) =>
  db.query
    .deleteFrom('latencies')
    .where('monitor_id', '=', values.monitorId)
    .where('period', '=', values.period)
    .where('started_at', '<', values.before),
);

/** Each summary pushes out the monitor's oldest, so the table needs neither a sweep nor an index by age. */
export function saveLatency(db: Database, monitorId: string, summary: LatencySummary): Statement[] {
  const { period, start } = summary;
  return [
    insertSummary(db, { monitorId, ...summary }),
    deleteBefore(db, { monitorId, period, before: start - LATENCY_KEEP_DAYS[period] * DAY_MS }),
  ];
}

/** Oldest first. */
export function selectLatencies(
  db: Database,
  monitorId: string,
  period: LatencyPeriod,
  from: number,
): Promise<LatencySummary[]> {
  return db.all(
    db.query
      .selectFrom('latencies')
      .select([
        'period',
        'started_at as start',
        'checks',
        'p50_ms as p50Ms',
        'p95_ms as p95Ms',
        'p99_ms as p99Ms',
        'max_ms as maxMs',
      ])
      .where('monitor_id', '=', monitorId)
      .where('period', '=', period)
      .where('started_at', '>=', from)
      .orderBy('started_at'),
  );
}

export function deleteLatenciesOf(db: Database, monitorId: string): Statement {
  return db.query.deleteFrom('latencies').where('monitor_id', '=', monitorId);
}
