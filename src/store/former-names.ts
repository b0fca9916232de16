import type { Database, Statement } from './database.ts';
import type { MonitorRow } from './monitors.ts';

const MAX_FORMER_NAMES = 20;

/** For the batch that saves a monitor. It is empty unless the name changes. */
export function keepFormerName(
  db: Database,
  { id, name }: Pick<MonitorRow, 'id' | 'name'>,
  newName: string,
  now: number,
): Statement[] {
  if (name === newName) return [];
  const newest = db.query
    .selectFrom('former_names')
    .select('name')
    .where('monitor_id', '=', id)
    .orderBy('renamed_at', 'desc')
    .limit(MAX_FORMER_NAMES);
  return [
    db.query
      .insertInto('former_names')
      .values({ monitor_id: id, name, renamed_at: now })
      .onConflict((conflict) => conflict.columns(['monitor_id', 'name']).doUpdateSet({ renamed_at: now })),
    db.query.deleteFrom('former_names').where('monitor_id', '=', id).where('name', 'not in', newest),
  ];
}

/** The ids of the monitors, of any tenant, that once had this name. The one that had it last comes first. */
export async function selectFormerlyNamed(db: Database, name: string): Promise<string[]> {
  const select = db.query.selectFrom('former_names').select('monitor_id').where('name', '=', name);
  return (await db.all(select.orderBy('renamed_at', 'desc'))).map((row) => row.monitor_id);
}
