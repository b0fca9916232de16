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

export type DayTotals = Totals & { day: number; countedUntil: number };

type StoredDay = [number, number, number, number, number, number, number, number, number];

const COLUMNS =
  'day, counted_until, covered_ms, down_ms, degraded_ms, maintenance_ms, checks, passed_checks, failed_checks';

function toDayTotals(stored: StoredDay): DayTotals {
  const [day, countedUntil, coveredMs, downMs, degradedMs, maintenanceMs, checks, passedChecks, failedChecks] = stored;
  return { day, countedUntil, coveredMs, downMs, degradedMs, maintenanceMs, checks, passedChecks, failedChecks };
}

/** By subject, oldest first. Totals that reach into the future, because the clock was set back, are left out. */
export async function readTotals(
  db: Database,
  subjects: readonly string[],
  firstDay: number,
  now: number,
): Promise<Map<string, DayTotals[]>> {
  // One row of JSON for each subject: a driver takes several times longer to hand over thirty rows.
  const days =
    db.dialect === 'postgres'
      ? `json_agg(json_build_array(${COLUMNS}))::text`
      : `json_group_array(json_array(${COLUMNS}))`;
  const rows = await db.all(
    db.query
      .selectFrom('daily_totals')
      .select(['subject', sql.raw<string>(days).as('days')])
      .where('subject', 'in', textList(db, subjects))
      .where('day', '>=', firstDay)
      .where('counted_until', '<', now + SAME_MOMENT_MS)
      .groupBy('subject'),
  );
  return new Map(
    rows.map((row) => [
      row.subject,
      (JSON.parse(row.days) as StoredDay[]).map(toDayTotals).sort((a, b) => a.day - b.day),
    ]),
  );
}
