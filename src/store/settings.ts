import { type Database, required, type Statement } from './database.ts';
import type { BatchOptions } from './driver.ts';

export async function readSetting(db: Database, name: string): Promise<string | null> {
  return (await db.first(db.query.selectFrom('settings').select('value').where('name', '=', name)))?.value ?? null;
}

export async function writeSetting(db: Database, name: string, value: string, options?: BatchOptions): Promise<void> {
  await db.write(
    db.query
      .insertInto('settings')
      .values({ name, value })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value })),
    options,
  );
}

/** Stores the value unless the setting already has one, and returns the stored value. */
export async function getOrInsertSetting(db: Database, name: string, value: string): Promise<string | null> {
  await db.write(
    db.query
      .insertInto('settings')
      .values({ name, value })
      .onConflict((conflict) => conflict.doNothing()),
  );
  return readSetting(db, name);
}

/** Undoes its batch unless the setting still has the value that was read; null if it had none. */
export function swapSetting(db: Database, name: string, read: string | null, value: string): Statement {
  return required(
    db.query
      .insertInto('settings')
      .values({ name, value })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }).where('settings.value', '=', read)),
  );
}
