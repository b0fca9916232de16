import { sql } from 'kysely';
import type { Database } from './database.ts';
import { CLOCK_TOLERANCE_MS } from './rewind.ts';

// A role is a setting whose value is the end of its lease, a space, and its holder. Equal width makes times sort as
// text.
const STAMP_WIDTH = 15;
const stamp = (time: number): string => String(Math.round(time)).padStart(STAMP_WIDTH, '0');

/**
 * Takes or renews the lease on a job that only one node may do. True if `holder` has it. An `until` of 0 releases it.
 */
export async function leaseRole(
  db: Database,
  role: string,
  holder: string,
  now: number,
  until: number,
): Promise<boolean> {
  const value = `${stamp(until)} ${holder}`;
  const width = sql.lit(STAMP_WIDTH);
  // A lease that ends far later than a new one would was taken before the clock was set back.
  const latest = stamp(Math.max(now, until) + CLOCK_TOLERANCE_MS);
  const free = sql<boolean>`(substr(settings.value, 1, ${width}) not between ${stamp(now + 1)} and ${latest} or substr(settings.value, ${width} + 2) = ${holder})`;
  const take = db.query
    .insertInto('settings')
    .values({ name: `role:${role}`, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }).where(free));
  return (await db.write(take, { routine: true })).changes > 0;
}
