import { sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';

type Counter = { day: number; caller: string };

const countUp = prepared((db, { day, caller, limit }: Placeholders<Counter & { limit: number }>) =>
  db.query
    .insertInto('usage')
    .values({ day, caller, checks: 1 })
    .onConflict((conflict) =>
      conflict
        .columns(['day', 'caller'])
        .doUpdateSet({ checks: sql`usage.checks + 1` })
        .where('usage.checks', '<', limit),
    ),
);

const MAX_COUNT = 2 ** 31 - 1;

/** Counts one check unless the limit is reached. One statement decides, so the count is exact under concurrency. */
export async function countCheck(db: Database, counter: Counter, limit: number): Promise<boolean> {
  if (limit < 1) return false;
  const { changes } = await db.write(countUp(db, { ...counter, limit: Math.min(limit, MAX_COUNT) }), { routine: true });
  return changes > 0;
}

export async function uncountCheck(db: Database, { day, caller }: Counter): Promise<void> {
  await db.write(
    db.query.updateTable('usage').set({ checks: sql`checks - 1` }).where('day', '=', day).where('caller', '=', caller),
    { routine: true },
  );
}

export function usageByDay(db: Database): Promise<{ day: number; checks: number; callers: number }[]> {
  return db.all(
    db.query
      .selectFrom('usage')
      .select(({ fn }) => ['day', fn.sum<number>('checks').as('checks'), fn.countAll<number>().as('callers')])
      .groupBy('day')
      .orderBy('day', 'desc'),
  );
}

export function deleteUsageBefore(db: Database, day: number): Statement {
  return db.query.deleteFrom('usage').where('day', '<', day);
}
