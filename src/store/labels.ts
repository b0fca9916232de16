import { type RawBuilder, sql } from 'kysely';
import type { LabelCondition, Labels } from '../health/labels.ts';
import type { Database, Statement } from './database.ts';
import { jsonObjectOf } from './json.ts';

export function deleteLabels(db: Database, monitorId: string): Statement {
  return db.query.deleteFrom('monitor_labels').where('monitor_id', '=', monitorId);
}

export function insertLabels(db: Database, tenant_id: string, monitor_id: string, labels: Labels): Statement[] {
  const rows = Object.entries(labels).map(([name, value]) => ({ tenant_id, monitor_id, name, value }));
  return rows.length > 0 ? [db.query.insertInto('monitor_labels').values(rows)] : [];
}

/** True for a row whose `column` holds the id of a monitor that meets every condition. */
export function hasLabels(
  db: Database,
  tenantId: string,
  column: string,
  conditions: readonly LabelCondition[],
): RawBuilder<boolean> {
  const [first, ...others] = conditions.map(({ key, value }) => {
    const any = db.query
      .selectFrom('monitor_labels')
      .select('monitor_id')
      .where('tenant_id', '=', tenantId)
      .where('name', '=', key);
    return value === undefined ? any : any.where('value', '=', value);
  });
  return first ? sql`${sql.ref(column)} in ${others.reduce((all, next) => all.intersect(next), first)}` : sql`true`;
}

/** The labels of a row of `monitors`, as a JSON object. */
export function labelsJson(db: Database): RawBuilder<string> {
  return sql`(select ${jsonObjectOf(db, 'name', 'value')} from monitor_labels where monitor_id = monitors.id)`;
}
