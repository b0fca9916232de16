import { type Selectable, sql } from 'kysely';
import { type Database, required, type Statement } from './database.ts';
import { optedOutHosts } from './optouts.ts';
import { type Placeholders, prepared } from './queries.ts';
import { deleteHistory } from './snapshots.ts';
import type { Tables } from './tables.ts';

type DirectoryRow = Selectable<Tables['directory']>;

export interface DueHost {
  host: string;
  endpoints: number;
}

/** The largest first: a host gets two requests at a time, so the largest decides how long a sweep takes. */
export function selectDueHosts(db: Database, dueBy: number): Promise<DueHost[]> {
  return db.all(
    db.query
      .selectFrom('directory')
      .select(({ fn }) => ['host', fn.countAll<number>().as('endpoints')])
      .where('delisted_at', 'is', null)
      .where('due_at', '<=', dueBy)
      .where('host', 'not in', optedOutHosts(db))
      .groupBy('host')
      .orderBy('endpoints', 'desc'),
  );
}

export type DueEndpoint = Pick<DirectoryRow, 'id' | 'url' | 'status'> & { state: string | null };

export const selectDueEndpoints = prepared(
  (db, { host, dueBy, limit }: Placeholders<{ host: string; dueBy: number; limit: number }>) =>
    db.query
      .selectFrom('directory')
      .leftJoin('visits', 'endpoint_id', 'id')
      .select(['id', 'url', 'status', 'state'])
      .where('host', '=', host)
      .where('delisted_at', 'is', null)
      .where('due_at', '<=', dueBy)
      .orderBy('due_at')
      .limit(limit),
);

type Visited = Pick<
  DirectoryRow,
  'id' | 'status' | 'due_at' | 'auth' | 'transport' | 'protocol_version' | 'tool_count' | 'checked_at' | 'changed_at'
> & { tool_words: string | null };

/** A null transport, revision or `tool_words` keeps the stored value. */
export const markVisited = prepared((db, values: Placeholders<Visited>) =>
  db.query
    .updateTable('directory')
    .set({
      status: values.status,
      due_at: values.due_at,
      refused: 0,
      auth: values.auth,
      transport: sql`coalesce(${values.transport}, transport)`,
      protocol_version: sql`coalesce(${values.protocol_version}, protocol_version)`,
      tool_count: values.tool_count,
      tool_words: sql`coalesce(${values.tool_words}, tool_words)`,
      checked_at: values.checked_at,
      changed_at: values.changed_at,
    })
    .where('id', '=', values.id),
);

export const putVisit = prepared((db, { endpoint_id, state, report }: Placeholders<Tables['visits']>) =>
  db.query
    .insertInto('visits')
    .values({ endpoint_id, state, report })
    .onConflict((conflict) =>
      conflict.column('endpoint_id').doUpdateSet({ state: sql`excluded.state`, report: sql`excluded.report` }),
    ),
);

export function reschedule(
  db: Database,
  id: string,
  changes: { due_at: number } & Partial<Pick<DirectoryRow, 'status' | 'refused'>>,
): Statement {
  return db.query.updateTable('directory').set(changes).where('id', '=', id);
}

export function postponeHost(db: Database, host: string, until: number): Statement {
  return db.query
    .updateTable('directory')
    .set({ due_at: until })
    .where('host', '=', host)
    .where('delisted_at', 'is', null)
    .where('due_at', '<', until);
}

export function retryRefused(db: Database, now: number): Statement {
  return db.query.updateTable('directory').set({ due_at: now }).where('refused', '=', 1);
}

/** Deletes some of the endpoints that were delisted before then and that nobody watches, with their histories. */
export async function deleteDelisted(db: Database, before: number): Promise<void> {
  const forgotten = db.query
    .selectFrom('directory')
    .select('id')
    .where('delisted_at', '<', before)
    .where('id', 'not in', db.query.selectFrom('watches').select('endpoint_id'));
  for (const { id } of await db.all(forgotten.limit(200))) {
    await db.attempt(
      [
        required(db.query.deleteFrom('directory').where('id', 'in', forgotten.where('id', '=', id))),
        db.query.deleteFrom('visits').where('endpoint_id', '=', id),
        ...deleteHistory(db, id),
      ],
      { routine: true },
    );
  }
}
