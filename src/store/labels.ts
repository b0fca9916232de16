import { type RawBuilder, sql } from 'kysely';
import type { LabelCondition, Labels } from '../health/labels.ts';
import type { Database, Statement } from './database.ts';
import type { Tables } from './tables.ts';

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
  const terms = conditions.map(({ key, value }) => {
    const any = db.query
      .selectFrom('monitor_labels')
      .select('monitor_id')
      .where('tenant_id', '=', tenantId)
      .where('name', '=', key);
    return sql`${sql.ref(column)} in ${value === undefined ? any : any.where('value', '=', value)}`;
  });
  return sql`(${sql.join(terms, sql` and `)})`;
}

export function selectLabels(db: Database, tenantId: string): Promise<Omit<Tables['monitor_labels'], 'tenant_id'>[]> {
  return db.all(
    db.query.selectFrom('monitor_labels').select(['monitor_id', 'name', 'value']).where('tenant_id', '=', tenantId),
  );
}
