import { sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { sizeOfDocuments } from './documents.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

/** Put it after the statements that store its documents. */
export const insertSnapshot = prepared((db, values: Placeholders<Omit<Tables['snapshots'], 'bytes'>>) => {
  const { subject, observed_at, tools_hash, previous_hash, list_hash, previous_list_hash, drift_hash } = values;
  const { account, expires_at } = values;
  const bytes = sizeOfDocuments(tools_hash, previous_hash, drift_hash);
  const hashes = { tools_hash, previous_hash, list_hash, previous_list_hash, drift_hash };
  return db.query
    .insertInto('snapshots')
    .values({ subject, observed_at, ...hashes, account, bytes, expires_at })
    .onConflict((conflict) => conflict.doNothing());
});

type Pin = Omit<Tables['pins'], 'bytes'>;

const upsertPin = prepared((db, { subject, role, tools_hash, list_hash, account }: Placeholders<Pin>) => {
  const bytes = sizeOfDocuments(tools_hash);
  return db.query
    .insertInto('pins')
    .values({ subject, role, tools_hash, list_hash, account, bytes })
    .onConflict((conflict) =>
      conflict.columns(['subject', 'role']).doUpdateSet({ tools_hash, list_hash, account, bytes: sql`excluded.bytes` }),
    );
});

/** Put it after the statements that store the document. `account` is whose storage budget the document counts toward. */
export function setPin(
  db: Database,
  pin: Pick<Pin, 'subject' | 'role' | 'tools_hash' | 'account'> & Partial<Pin>,
): Statement {
  return upsertPin(db, { ...pin, list_hash: pin.list_hash ?? null });
}

export function deletePin(db: Database, subject: string, role: string): Statement {
  return db.query.deleteFrom('pins').where('subject', '=', subject).where('role', '=', role);
}

/**
 * The snapshot in this subject's history that has this `snapshotHash`, or else the last one with this `toolsHash`. Null
 * if there is none: a hash alone gives no right to read a snapshot.
 */
export async function findInHistory(db: Database, subject: string, hash: string): Promise<string | null> {
  const known = sql`
    select tools_hash as hash, list_hash, case role when 'latest' then 2 else 0 end as rank, 0 as observed_at
    from pins where subject = ${subject}
    union all select tools_hash, list_hash, 1, observed_at from snapshots where subject = ${subject}
    union all select previous_hash, previous_list_hash, 1, observed_at - 1 from snapshots where subject = ${subject}`;
  const select = sql`select hash from (${known}) as known where hash = ${hash} or list_hash = ${hash}
    order by case when hash = ${hash} then 0 else 1 end, rank desc, observed_at desc limit 1`;
  return (await db.first<{ hash: string }>(select.compile(db.query)))?.hash ?? null;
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
): Promise<(Tables['snapshots'] & { drift_bytes: number })[]> {
  return db.all(
    db.query
      .selectFrom('snapshots')
      .selectAll()
      .select(sizeOfDocuments(sql.ref('drift_hash')).as('drift_bytes'))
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
  return [
    ...(['spans', 'daily_totals', 'snapshots', 'pins'] as const).map((table) =>
      db.query.deleteFrom(table).where('subject', '=', subject),
    ),
    db.query.deleteFrom('former_names').where('monitor_id', '=', subject),
  ];
}
