import { type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { textList } from './queries.ts';
import type { Tables } from './tables.ts';

/** Deleting in small steps keeps each write short, so that checks and requests go on in between. */
export const STEP = 250;

async function deleteInSteps(db: Database, step: Statement): Promise<void> {
  while ((await db.write(step, { routine: true })).changes === STEP);
}

/** Walks a table that has no index for what is to be deleted, with one batch for each range of its key. */
export async function sweepTable(
  db: Database,
  table: keyof Tables,
  key: string,
  statementsFor: (inRange: RawBuilder<boolean>) => Statement[],
): Promise<void> {
  const column = sql.ref<string | number>(key);
  for (let remaining = sql<boolean>`true`; ; ) {
    const keys = db.query.selectFrom(table).select(column.as('key')).where(remaining).orderBy(column);
    const last = await db.first(keys.limit(1).offset(4 * STEP));
    await db.batch(statementsFor(last ? sql`${remaining} and ${column} <= ${last.key}` : remaining), { routine: true });
    if (!last) return;
    remaining = sql`${column} > ${last.key}`;
  }
}

/** Deletes the spans and daily totals that have expired. */
export async function deleteExpiredUptime(db: Database, now: number): Promise<void> {
  for (const [table, time] of [
    ['spans', 'started_at'],
    ['daily_totals', 'day'],
  ] as const) {
    const expired = db.query.selectFrom(table).select(['subject', time]).where('expires_at', '<', now).limit(STEP);
    await deleteInSteps(db, db.query.deleteFrom(table).where(sql<boolean>`(subject, ${sql.ref(time)}) in ${expired}`));
  }
}

type SnapshotKeys = SelectQueryBuilder<Tables, 'snapshots', { subject: string; observed_at: number }>;

function snapshotKeys(db: Database): SnapshotKeys {
  return db.query.selectFrom('snapshots').select(['subject', 'observed_at']).limit(STEP);
}

function deleteSnapshots(db: Database, keys: SnapshotKeys): Promise<void> {
  return deleteInSteps(db, db.query.deleteFrom('snapshots').where(sql<boolean>`(subject, observed_at) in ${keys}`));
}

export function deleteExpiredSnapshots(db: Database, now: number): Promise<void> {
  return deleteSnapshots(db, snapshotKeys(db).where('expires_at', '<', now));
}

/** Deletes only snapshots without an expiry of their own, whose retention comes from the account's plan. */
export function deleteSnapshotsBefore(db: Database, accounts: string[], time: number): Promise<void> {
  const keys = snapshotKeys(db).where('account', 'in', textList(db, accounts)).where('observed_at', '<', time);
  return deleteSnapshots(db, keys.where('expires_at', 'is', null));
}

/** Deletes endpoints that nobody has checked since then, and unpins their latest snapshots. */
export async function deleteIdleEndpoints(db: Database, before: number): Promise<void> {
  const idle = db.query.selectFrom('endpoints').select('id').where('checked_at', '<', before);
  for (;;) {
    const ids = (await db.all(idle.limit(STEP))).map((row) => row.id);
    if (ids.length === 0) return;
    const stillIdle = idle.where('id', 'in', textList(db, ids));
    await db.batch(
      [
        db.query.deleteFrom('pins').where('subject', 'in', stillIdle),
        db.query.deleteFrom('endpoints').where('id', 'in', stillIdle),
      ],
      { routine: true },
    );
  }
}

export const IS_UNUSED_DOCUMENT = sql<boolean>`not exists (select 1 from pins where tools_hash = hash)
  and not exists (select 1 from snapshots where tools_hash = hash)
  and not exists (select 1 from snapshots where previous_hash = hash)
  and not exists (select 1 from snapshots where drift_hash = hash)`;

/** Deletes the documents that nothing refers to and that were last stored before that time. */
export function sweepDocuments(db: Database, before: number): Promise<void> {
  return sweepTable(db, 'documents', 'hash', (inRange) => [
    db.query.deleteFrom('documents').where(inRange).where(IS_UNUSED_DOCUMENT).where('touched_at', '<', before),
  ]);
}
