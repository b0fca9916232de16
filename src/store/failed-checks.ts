import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

type FailedCheckRow = Tables['failed_checks'];

const KEPT = 20;

const insertFailure = prepared((db, { monitor_id, checked_at, failure }: Placeholders<FailedCheckRow>) =>
  db.query
    .insertInto('failed_checks')
    .values({ monitor_id, checked_at, failure })
    .onConflict((conflict) => conflict.doNothing()),
);

const deleteSurplus = prepared((db, { monitor_id }: Placeholders<Pick<FailedCheckRow, 'monitor_id'>>) => {
  const newestSurplus = db.query
    .selectFrom('failed_checks')
    .select('checked_at')
    .where('monitor_id', '=', monitor_id)
    .orderBy('checked_at', 'desc')
    .limit(1)
    .offset(KEPT);
  return db.query
    .deleteFrom('failed_checks')
    .where('monitor_id', '=', monitor_id)
    .where('checked_at', '<=', newestSurplus);
});

/** Also deletes the monitor's oldest failed check, past the 20 that are kept. */
export function saveFailedCheck(db: Database, row: FailedCheckRow): Statement[] {
  return [insertFailure(db, row), deleteSurplus(db, row)];
}

/** Newest first. */
export function selectFailedChecks(db: Database, monitorId: string): Promise<FailedCheckRow[]> {
  return db.all(
    db.query.selectFrom('failed_checks').selectAll().where('monitor_id', '=', monitorId).orderBy('checked_at', 'desc'),
  );
}

export function deleteFailedChecksOf(db: Database, monitorId: string): Statement {
  return db.query.deleteFrom('failed_checks').where('monitor_id', '=', monitorId);
}
