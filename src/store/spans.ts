import { sql } from 'kysely';
import { groupBy } from '../base/memo.ts';
import type { Span } from '../health/uptime.ts';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

type SpanEnd = { subject: string; startedAt: number; endsAt: number; addChecks: number };

export const moveSpanEnd = prepared((db, values: Placeholders<SpanEnd>) =>
  db.query
    .updateTable('spans')
    .set({ ends_at: values.endsAt, checks: sql`checks + ${values.addChecks}` })
    .where('subject', '=', values.subject)
    .where('started_at', '=', values.startedAt),
);

/** Replaces a span that started at the same time, which only a clock that was set back can cause. */
export const insertSpan = prepared((db, values: Placeholders<Omit<Tables['spans'], 'checks'>>) => {
  const { subject, started_at, ends_at, status, code, expires_at } = values;
  return db.query
    .insertInto('spans')
    .values({ subject, started_at, ends_at, status, code, expires_at, checks: 1 })
    .onConflict((conflict) => conflict.columns(['subject', 'started_at']).doUpdateSet({ ends_at, status, code }));
});

/** Marks the unconfirmed failures since then as downtime, once they have opened an outage. */
export function confirmDowntime(db: Database, subject: string, since: number): Statement {
  return db.query
    .updateTable('spans')
    .set({ status: 'down' })
    .where('subject', '=', subject)
    .where('started_at', '>=', since)
    .where('status', '=', 'unconfirmed');
}

/** For each subject, the spans that reach past its own time and start before `until`, oldest first. */
export async function readSpansAfter(
  db: Database,
  times: Readonly<Record<string, number>>,
  until: number,
): Promise<Map<string, Span[]>> {
  const json = JSON.stringify(times);
  const pairs = db.dialect === 'postgres' ? sql`json_each_text(${json}::json)` : sql`json_each(${json})`;
  // Each span ends the one before it, so of those that started earlier only the last can reach past that time.
  const firstStart = sql`select max(started_at) from spans earlier
    where earlier.subject = wanted.key and earlier.started_at <= cast(wanted.value as bigint)`;
  const select = sql`select subject, started_at as "startedAt", ends_at as "endsAt", status, code, checks
    from ${pairs} as wanted cross join spans
    where subject = wanted.key and started_at >= coalesce((${firstStart}), 0) and started_at < ${until}
    order by subject, started_at`;
  return groupBy(await db.all<Span & { subject: string }>(select.compile(db.query)), ({ subject }) => subject);
}

/** The start of the span that expires last. An index finds it, and no span with the same retention began much later. */
export async function lastSpanStart(db: Database): Promise<number | null> {
  const last = await db.first(db.query.selectFrom('spans').select('started_at').orderBy('expires_at', 'desc').limit(1));
  return last?.started_at ?? null;
}
