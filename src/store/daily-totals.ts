import { sql } from 'kysely';
import { SAME_MOMENT_MS, startOfDay, type Totals } from '../health/uptime.ts';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import { ADD_RANGES_TO_TOTALS } from './schema/0002/history.ts';

/** Adds the spans that the totals do not hold yet. `until` must be the start of the open span. */
export const updateTotals = prepared((db, { subject, until }: Placeholders<{ subject: string; until: number }>) => {
  const last = sql`select counted_until from daily_totals where subject = ${subject} order by day desc limit 1`;
  const range = sql`select cast(${subject} as text), coalesce((${last}), 0), cast(${until} as bigint)`;
  return sql`with recursive ranges(subject, since, until) as (${range})${sql.raw(ADD_RANGES_TO_TOTALS)}`.compile(
    db.query,
  );
});

/** For a batch that changes spans from that time on. Readers use those spans until the totals are next updated. */
export function discardTotals(db: Database, subject: string, since: number): Statement {
  return db.query
    .deleteFrom('daily_totals')
    .where('subject', '=', subject)
    .where('day', '>=', startOfDay(since))
    .where('counted_until', '>', since);
}

export type DayTotals = Totals & { subject: string; day: number; countedUntil: number };

/** Oldest first for each subject. Totals that reach into the future, because the clock was set back, are left out. */
export function selectTotals(
  db: Database,
  subjects: readonly string[],
  firstDay: number,
  now: number,
): Promise<DayTotals[]> {
  return db.all(
    db.query
      .selectFrom('daily_totals')
      .select([
        'subject',
        'day',
        'counted_until as countedUntil',
        'covered_ms as coveredMs',
        'down_ms as downMs',
        'degraded_ms as degradedMs',
        'maintenance_ms as maintenanceMs',
        'checks',
        'passed_checks as passedChecks',
        'failed_checks as failedChecks',
      ])
      .where('subject', 'in', textList(db, subjects))
      .where('day', '>=', firstDay)
      .where('counted_until', '<', now + SAME_MOMENT_MS)
      .orderBy('subject')
      .orderBy('day'),
  );
}
