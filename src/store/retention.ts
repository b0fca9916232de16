import { type SelectQueryBuilder, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { textList } from './queries.ts';
import type { Tables } from './tables.ts';

/** Deleting in small steps keeps each write short, so that checks and requests go on in between. */
const STEP = 500;

async function deleteInSteps(db: Database, step: Statement): Promise<void> {
  while ((await db.write(step, { routine: true })).changes === STEP);
}

export function deleteExpiredSpans(db: Database, now: number): Promise<void> {
  const expired = db.query
    .selectFrom('spans')
    .select(['subject', 'started_at'])
    .where('expires_at', '<', now)
    .limit(STEP);
  return deleteInSteps(db, db.query.deleteFrom('spans').where(sql<boolean>`(subject, started_at) in ${expired}`));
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

/** Of the snapshots that are kept as long as their plan says. */
export function deleteSnapshotsBefore(db: Database, accounts: string[], time: number): Promise<void> {
  const keys = snapshotKeys(db).where('account', 'in', textList(db, accounts)).where('observed_at', '<', time);
  return deleteSnapshots(db, keys.where('expires_at', 'is', null));
}

/** `plan` is null for an account that is no tenant. */
export function bytesByAccount(db: Database): Promise<{ account: string; bytes: number; plan: string | null }[]> {
  const totals = db.query
    .selectFrom('snapshots')
    .select(({ fn }) => ['account', fn.sum<number>('bytes').as('bytes')])
    .groupBy('account');
  return db.all(
    db.query
      .selectFrom(totals.as('totals'))
      .leftJoin('tenants', 'tenants.id', 'account')
      .select(['account', 'bytes', 'plan']),
  );
}

/** Deletes an account's oldest snapshots until that many bytes are gone. Pinned lists stay. */
export async function freeBytes(db: Database, account: string, bytes: number): Promise<void> {
  const running = db.query
    .selectFrom('snapshots')
    .select(['observed_at', sql<number>`sum(bytes) over (order by observed_at)`.as('total')])
    .where('account', '=', account);
  const last = await db.first(
    db.query
      .selectFrom(running.as('running'))
      .select('observed_at')
      .where('total', '>=', bytes)
      .orderBy('observed_at')
      .limit(1),
  );
  if (last)
    await deleteSnapshots(
      db,
      snapshotKeys(db).where('account', '=', account).where('observed_at', '<=', last.observed_at),
    );
}

/** Deletes endpoints that nobody has checked since then, and lets go of their latest lists. */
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

/** Deletes the documents that nothing refers to and that were last stored before that time. */
export async function sweepDocuments(db: Database, before: number): Promise<void> {
  const unused = sql<boolean>`not exists (select 1 from pins where tools_hash = hash)
    and not exists (select 1 from snapshots where tools_hash = hash)
    and not exists (select 1 from snapshots where previous_hash = hash)
    and not exists (select 1 from snapshots where drift_hash = hash)`;
  for (let after = ''; ; ) {
    const rest = db.query.selectFrom('documents').select('hash').where('hash', '>', after);
    const last = await db.first(
      rest
        .orderBy('hash')
        .limit(1)
        .offset(4 * STEP),
    );
    const sweep = db.query
      .deleteFrom('documents')
      .where('hash', '>', after)
      .where(unused)
      .where('touched_at', '<', before);
    await db.write(last ? sweep.where('hash', '<=', last.hash) : sweep, { routine: true });
    if (!last) return;
    after = last.hash;
  }
}
