import type { Database } from '../store/database.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { type PlanTable, plansWith } from './plan-table.ts';
import type { Plans } from './plans.ts';

const SETTING = 'plans';

/** The table is kept in the database, so that every node and command sees the same plans. */
export async function storedPlans(db: Database): Promise<Plans> {
  return plansWith(JSON.parse((await readSetting(db, SETTING)) ?? '{}'));
}

export function storePlans(db: Database, table: PlanTable): Promise<void> {
  return writeSetting(db, SETTING, JSON.stringify(table));
}
