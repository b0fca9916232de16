import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

export const insertSnapshot = prepared((db, values: Placeholders<Tables['snapshots']>) => {
  const { subject, observed_at, tools_hash, previous_hash, drift_hash, account, bytes, expires_at } = values;
  return db.query
    .insertInto('snapshots')
    .values({ subject, observed_at, tools_hash, previous_hash, drift_hash, account, bytes, expires_at })
    .onConflict((conflict) => conflict.doNothing());
});

export const setPin = prepared((db, { subject, role, tools_hash }: Placeholders<Tables['pins']>) =>
  db.query
    .insertInto('pins')
    .values({ subject, role, tools_hash })
    .onConflict((conflict) => conflict.columns(['subject', 'role']).doUpdateSet({ tools_hash })),
);

export function deletePin(db: Database, subject: string, role: string): Statement {
  return db.query.deleteFrom('pins').where('subject', '=', subject).where('role', '=', role);
}

/** Whether the tool list is in this subject's history. A hash alone gives no right to read one. */
export async function isInHistory(db: Database, subject: string, hash: string): Promise<boolean> {
  const pinned = db.query
    .selectFrom('pins')
    .select('subject')
    .where('subject', '=', subject)
    .where('tools_hash', '=', hash);
  const recorded = db.query
    .selectFrom('snapshots')
    .select('subject')
    .where('subject', '=', subject)
    .where((row) => row('tools_hash', '=', hash).or('previous_hash', '=', hash));
  return (await db.first(pinned.unionAll(recorded).limit(1))) !== undefined;
}

/** The list that the first change after that time replaced, or the first list if it came later. Null if none did. */
export async function hashReplacedAfter(db: Database, subject: string, time: number): Promise<string | null> {
  const next = await db.first(
    db.query
      .selectFrom('snapshots')
      .select(['previous_hash', 'tools_hash'])
      .where('subject', '=', subject)
      .where('observed_at', '>', time)
      .orderBy('observed_at')
      .limit(1),
  );
  return next ? (next.previous_hash ?? next.tools_hash) : null;
}

/** The hash of the drift that any history recorded for this very change, no earlier than `from`. */
export const selectDriftOf = prepared(
  (db, { before, after, from }: Placeholders<{ before: string; after: string; from: number }>) =>
    db.query
      .selectFrom('snapshots')
      .select('drift_hash')
      .where('previous_hash', '=', before)
      .where('tools_hash', '=', after)
      .where('observed_at', '>=', from)
      .limit(1),
);

/** Newest first. */
export function selectChanges(
  db: Database,
  subject: string,
  range: { from: number; before: number; limit: number },
): Promise<Tables['snapshots'][]> {
  return db.all(
    db.query
      .selectFrom('snapshots')
      .selectAll()
      .where('subject', '=', subject)
      .where('observed_at', '>=', range.from)
      .where('observed_at', '<', range.before)
      .where('drift_hash', 'is not', null)
      .orderBy('observed_at', 'desc')
      .limit(range.limit),
  );
}

/** Removes all that is known of a subject. The next sweep deletes its documents. */
export function deleteHistory(db: Database, subject: string): Statement[] {
  return (['spans', 'snapshots', 'pins'] as const).map((table) =>
    db.query.deleteFrom(table).where('subject', '=', subject),
  );
}
