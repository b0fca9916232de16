import { type Database, required } from './database.ts';
import type { Tables } from './tables.ts';

const MAX_SUBMISSIONS_PER_KEY = 100;

type SubmissionRow = Tables['submissions'];

/** False if it is there already. Deletes the key's oldest submissions at the limit. */
export async function insertSubmission(db: Database, row: SubmissionRow): Promise<boolean> {
  const newest = db.query
    .selectFrom('submissions')
    .select('hash')
    .where('key_id', '=', row.key_id)
    .orderBy('sent_at', 'desc')
    .limit(MAX_SUBMISSIONS_PER_KEY);
  const outcomes = await db.attempt([
    required(
      db.query
        .insertInto('submissions')
        .values(row)
        .onConflict((conflict) => conflict.doNothing()),
    ),
    db.query
      .deleteFrom('submissions')
      .where('key_id', '=', row.key_id)
      .where('hash', '!=', row.hash)
      .where('hash', 'not in', newest),
  ]);
  return outcomes !== null;
}

export function findSubmission(db: Database, hash: string): Promise<SubmissionRow | undefined> {
  return db.first(db.query.selectFrom('submissions').selectAll().where('hash', '=', hash));
}

export async function saveReply(db: Database, hash: string, reply: string): Promise<void> {
  await db.write(db.query.updateTable('submissions').set({ reply }).where('hash', '=', hash));
}

export async function deleteSubmission(db: Database, hash: string): Promise<void> {
  await db.write(db.query.deleteFrom('submissions').where('hash', '=', hash));
}

export async function expireSubmissions(db: Database, before: { replies: number; rows: number }): Promise<void> {
  await db.batch(
    [
      db.query.deleteFrom('submissions').where('sent_at', '<=', before.rows),
      db.query
        .updateTable('submissions')
        .set({ reply: '' })
        .where('sent_at', '<=', before.replies)
        .where('reply', '!=', ''),
    ],
    { routine: true },
  );
}
