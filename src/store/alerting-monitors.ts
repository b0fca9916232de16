import type { Track } from '../health/track.ts';
import type { Database } from './database.ts';
import type { MonitorRow } from './monitors.ts';

// What alerts need to know of monitors.

/** Whether any running monitor of the tenant has a track in which this part is set. */
export async function hasMonitorWith(db: Database, tenantId: string, part: keyof Track): Promise<boolean> {
  const select = db.query
    .selectFrom('monitors')
    .select('id')
    .where('tenant_id', '=', tenantId)
    .where('due_at', 'is not', null)
    .where('progress', 'like', `%"${part}":{%`)
    .limit(1);
  return (await db.first(select)) !== undefined;
}

export function selectMonitorInputs(
  db: Database,
  tenantId: string,
): Promise<Pick<MonitorRow, 'id' | 'name' | 'managed' | 'input'>[]> {
  return db.all(
    db.query.selectFrom('monitors').select(['id', 'name', 'managed', 'input']).where('tenant_id', '=', tenantId),
  );
}
