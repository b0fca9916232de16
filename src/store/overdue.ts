import { type RawBuilder, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { CLOCK_TOLERANCE_MS } from './rewind.ts';
import type { SchedulingTables } from './schema/0002/scheduling.ts';

// Monitors fall overdue by the running clock, which stands still while no node runs. So neither a restart nor a jump
// of the wall clock makes a monitor overdue.

export const scheduling = (db: Database) => db.query.withTables<SchedulingTables>();

function runningMsAt(now: RawBuilder<number> | number): RawBuilder<number> {
  const gap = sql`cast(${now} as bigint) - ticked_at`;
  return sql`running_ms + case when ${gap} > max_gap_ms then max_gap_ms when ${gap} > 0 then ${gap} else 0 end`;
}

/** The running time, as a subquery. */
export function runningTime(now: RawBuilder<number>): RawBuilder<number> {
  return sql`(select ${runningMsAt(now)} from running_clock)`;
}

/** Notes that the service is running, and returns the running time. Any number of nodes may do so. */
export async function tickRunningClock(db: Database, now: number, maxGapMs: number): Promise<number> {
  // A node whose clock is slightly behind must not move `ticked_at` back, or the difference would count at every tick.
  const isSlightlyBehind = sql`ticked_at between ${now} and ${now + CLOCK_TOLERANCE_MS}`;
  const tick = scheduling(db)
    .updateTable('running_clock')
    .set({
      running_ms: runningMsAt(now),
      ticked_at: sql`case when ${isSlightlyBehind} then ticked_at else ${now} end`,
      max_gap_ms: maxGapMs,
    })
    .returning('running_ms');
  return (await db.write(tick, { routine: true })).rows[0]?.running_ms ?? 0;
}

export type OverdueRow = SchedulingTables['monitors'] & { plan: string };

/** Running monitors that are overdue, or whose `overdue_at` has not been set. */
export function selectOverdue(db: Database, runningMs: number, limit: number): Promise<OverdueRow[]> {
  return db.all(
    scheduling(db)
      .selectFrom('monitors')
      .selectAll()
      .select(sql<string>`(select plan from tenants where tenants.id = monitors.tenant_id)`.as('plan'))
      .where('due_at', 'is not', null)
      .where('overdue_at', '<=', runningMs)
      .orderBy('overdue_at')
      .limit(limit),
  );
}

/** Changes nothing if a check or an edit has moved `overdue_at` since `row` was read. It leaves the lease alone. */
export function setOverdueAt(db: Database, row: OverdueRow, overdue_at: number): Statement {
  const update = scheduling(db).updateTable('monitors').set({ overdue_at });
  return update.where('id', '=', row.id).where('overdue_at', '=', row.overdue_at);
}

/** For a monitor that is resumed or has a new interval: its time without a check starts again. */
export function restartOverdueTimer(db: Database, id: string): Statement {
  return scheduling(db).updateTable('monitors').set({ overdue_at: 0, delay_cause: null }).where('id', '=', id);
}
