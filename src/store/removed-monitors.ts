import { type Database, required, type Statement } from './database.ts';
import type { MonitorRow } from './monitors.ts';

export function insertRemoved(db: Database, row: MonitorRow, now: number): Statement {
  const { id, tenant_id } = row;
  return db.query
    .insertInto('removed_monitors')
    .values({ id, tenant_id, removed_at: now, monitor: JSON.stringify(row) });
}

/** The one that was removed last comes last. */
export async function selectRemoved(db: Database, tenantId: string): Promise<MonitorRow[]> {
  const select = db.query.selectFrom('removed_monitors').select('monitor').where('tenant_id', '=', tenantId);
  return (await db.all(select.orderBy('removed_at'))).map(({ monitor }) => JSON.parse(monitor));
}

export async function selectRemovedBefore(
  db: Database,
  time: number,
): Promise<{ row: MonitorRow; owner: { plan: string; privateNetwork: boolean } }[]> {
  const select = db.query
    .selectFrom('removed_monitors')
    .innerJoin('tenants', 'tenants.id', 'removed_monitors.tenant_id')
    .select(['monitor', 'plan', 'private_network'])
    .where('removed_at', '<', time);
  return (await db.all(select)).map(({ monitor, plan, private_network }) => ({
    row: JSON.parse(monitor),
    owner: { plan, privateNetwork: private_network === 1 },
  }));
}

/** Undoes its batch if the monitor has been restored or forgotten meanwhile. */
export function deleteRemoved(db: Database, id: string): Statement {
  return required(db.query.deleteFrom('removed_monitors').where('id', '=', id));
}
