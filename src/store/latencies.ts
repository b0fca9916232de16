import { sql } from 'kysely';
import type { LatencyPeriod, LatencySummary } from '../health/latency.ts';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';

export const LATENCY_KEEP_DAYS: Record<LatencyPeriod, number> = { hour: 7, day: 366 };

const insertSummary = prepared((db, values: Placeholders<LatencySummary & { monitorId: string }>) =>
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

type Surplus = { monitorId: string; period: LatencyPeriod; start: number; kept: number };

const deleteSurplus = prepared((db, { monitorId, period, start, kept }: Placeholders<Surplus>) => {
  const own = sql<boolean>`monitor_id = ${monitorId} and period = ${period}`;
  const oldestKept = db.query
    .selectFrom('latencies')
    .select('started_at')
    .where(own)
    .where('started_at', '<=', start)
    .orderBy('started_at', 'desc')
    .limit(1)
    .offset(kept);
  return db.query.deleteFrom('latencies').where(own).where('started_at', '<', oldestKept);
});

/** Also deletes the monitor's oldest summary. Retention by count needs no sweep and is safe against a wrong clock. */
export function saveLatency(db: Database, monitorId: string, summary: LatencySummary): Statement[] {
  const { period, start } = summary;
  const kept = LATENCY_KEEP_DAYS[period] * (period === 'hour' ? 24 : 1);
  return [insertSummary(db, { monitorId, ...summary }), deleteSurplus(db, { monitorId, period, start, kept })];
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
