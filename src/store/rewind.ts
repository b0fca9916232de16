import { type RawBuilder, sql } from 'kysely';
import type { Database, Statement } from './database.ts';

/** More than the clocks of two nodes should differ by. */
export const CLOCK_TOLERANCE_MS = 10_000;

/** Finds rows that were written "in the future", because the clock was set back, and moves their due times back. */
export function rewindSchedules(db: Database, now: number): Statement[] {
  const future = now + CLOCK_TOLERANCE_MS;
  const shifted = (column: string, written: string): RawBuilder<number> =>
    sql`${sql.ref(column)} - ${sql.ref(written)} + ${now}`;
  const pending = db.query.selectFrom('deliveries').select('channel_id').where('due_at', 'is not', null);
  return [
    db.query
      .updateTable('monitors')
      .set({ due_at: shifted('due_at', 'written_at'), claim_at: shifted('claim_at', 'written_at'), written_at: now })
      .where('written_at', '>', future),
    db.query
      .updateTable('directory')
      .set({ due_at: shifted('due_at', 'checked_at'), checked_at: now })
      .where('checked_at', '>', future),
    // A long wait is kept only where it can be a receiver's own `Retry-After`, from a failure on the current clock.
    db.query
      .updateTable('channels')
      .set({ busy_until: now })
      .where('busy_until', '>', future)
      .where((eb) =>
        eb('last_error', 'is', null)
          .or('last_attempt_at', '>', future)
          .or('id', 'in', pending.where('created_at', '>', future)),
      ),
    db.query
      .updateTable('deliveries')
      .set({ due_at: now, created_at: now })
      .where('due_at', 'is not', null)
      .where((eb) => eb('created_at', '>', future).or('last_attempt_at', '>', future)),
  ];
}
