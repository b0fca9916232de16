import { sql } from 'kysely';
import { SHARED } from './channels.ts';
import { type Database, required, type Statement } from './database.ts';

/** The rows of each table that count toward a tenant's cap. */
const COUNTED = {
  api_keys: sql`true`,
  channels: sql`monitor_id = ${SHARED} and status <> 'retired'`,
  monitors: sql`true`,
  status_pages: sql`true`,
  watches: sql`true`,
};

/** Undoes its batch unless the tenant has fewer than `max` rows in the table. It is exact under concurrency. */
export function assertCapacity(db: Database, table: keyof typeof COUNTED, tenantId: string, max: number): Statement[] {
  if (max === Infinity) return [];
  const touchTenant = db.query.updateTable('tenants').set({ plan: sql`plan` }).where('id', '=', tenantId);
  const count = sql`(select count(*) from ${sql.table(table)} where tenant_id = ${tenantId} and ${COUNTED[table]})`;
  // The first statement takes the tenant's row lock, so that on PostgreSQL the second counts what others have added.
  return [touchTenant, required(touchTenant.where(count, '<', max))];
}
