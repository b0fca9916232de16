import { sql } from 'kysely';
import type { Database } from './database.ts';
import { sizeOfDocuments } from './documents.ts';
import { textList } from './queries.ts';
import { IS_UNUSED_DOCUMENT, STEP } from './retention.ts';

// An account is charged once for each document that its histories and pins refer to.

interface AccountSize {
  account: string;
  /** Counts a document each time that something refers to it, which is cheap to add up. */
  maxBytes: number;
  /** Null for an account that is no tenant. */
  plan: string | null;
}

/** Of every account that stores anything, or of that one alone. */
export function selectAccountSizes(db: Database, only?: string): Promise<AccountSize[]> {
  const isWanted = only === undefined ? sql`account is not null` : sql`account = ${only}`;
  const sumOf = (table: string) =>
    sql`select account, sum(bytes) as bytes from ${sql.table(table)} where ${isWanted} group by account`;
  const select = sql`select account, cast(sum(bytes) as bigint) as "maxBytes", max(plan) as plan
    from (${sumOf('snapshots')} union all ${sumOf('pins')}) as sizes left join tenants on tenants.id = account
    group by account`;
  return db.all<AccountSize>(select.compile(db.query));
}

/** Stands for the last use of a document that a monitor, an open incident or the directory needs. */
const IN_USE = sql.lit(Number.MAX_SAFE_INTEGER);

/** The account's documents that do not fit in the budget when the most recently used are kept first. */
async function selectOverBudget(db: Database, account: string, budget: number): Promise<string[]> {
  const pinUsedAt = sql`coalesce(
    (select checked_at from endpoints where id = subject), (select ended_at from incidents where id = subject), ${IN_USE})`;
  const select = sql`with
    entries as (select tools_hash, previous_hash, drift_hash, observed_at from snapshots where account = ${account}),
    uses(document, used_at) as (
      select tools_hash, observed_at from entries
      union all select previous_hash, observed_at - 1 from entries
      union all select drift_hash, observed_at from entries
      union all select tools_hash, ${pinUsedAt} from pins where account = ${account}
    ),
    last_uses as (select document, max(used_at) as used_at from uses where document is not null group by document),
    running as (
      select document, used_at, sum(${sizeOfDocuments(sql.ref('document'))}) over (order by used_at desc, document) as bytes
      from last_uses
    )
    select document from running where bytes > ${budget} and used_at < ${IN_USE}`;
  return (await db.all<{ document: string }>(select.compile(db.query))).map(({ document }) => document);
}

/**
 * Brings an account within its budget, oldest first, by deleting history entries, the drifts of closed incidents, and
 * the last state of endpoints that were checked on demand.
 */
export async function trimToBudget(db: Database, account: string, budget: number): Promise<void> {
  const overBudget = await selectOverBudget(db, account, budget);
  for (let start = 0; start < overBudget.length; start += STEP) {
    const hashes = textList(db, overBudget.slice(start, start + STEP));
    // The `||` makes SQLite look rows up by hash, and not walk all that the account has.
    const isOwn = sql<boolean>`account || '' = ${account}`;
    const pins = db.query.selectFrom('pins').select('subject').where('tools_hash', 'in', hashes).where(isOwn);
    const endpoints = db.query.selectFrom('endpoints').select('id').where('id', 'in', pins);
    const incidents = db.query
      .selectFrom('incidents')
      .select('id')
      .where('id', 'in', pins)
      .where('ended_at', 'is not', null);
    const unused = db.query
      .selectFrom('documents')
      .select(['hash', 'touched_at'])
      .where('hash', 'in', hashes)
      .where(IS_UNUSED_DOCUMENT);
    await db.batch(
      [
        ...(['tools_hash', 'previous_hash', 'drift_hash'] as const).map((column) =>
          db.query.deleteFrom('snapshots').where(column, 'in', hashes).where(isOwn),
        ),
        db.query
          .updateTable('incidents')
          .set({ drift_hash: null })
          .where('id', 'in', incidents)
          .where('drift_hash', 'in', hashes),
        db.query.deleteFrom('pins').where('subject', 'in', incidents).where('tools_hash', 'in', hashes),
        // An endpoint's row names its latest snapshot, so the two go together: the pin is marked before the row is deleted.
        db.query.updateTable('pins').set({ role: 'evicted' }).where('subject', 'in', endpoints),
        db.query.deleteFrom('endpoints').where('id', 'in', endpoints),
        db.query.deleteFrom('pins').where('tools_hash', 'in', hashes).where('role', '=', 'evicted'),
        // Matching the time spares a document that another node stores again at this very moment.
        db.query.deleteFrom('documents').where(sql<boolean>`(hash, touched_at) in ${unused}`),
      ],
      { routine: true },
    );
  }
}
