import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

export interface Tenant {
  id: string;
  name: string;
  plan: string;
  privateNetwork: boolean;
}

export type TenantChanges = Partial<Pick<Tenant, 'plan' | 'privateNetwork'>>;

export interface KeyRecord {
  id: string;
  tenant: Tenant;
  label: string | null;
  createdAt: number;
}

export function toTenant(row: Omit<Tables['tenants'], 'created_at'>): Tenant {
  return { id: row.id, name: row.name, plan: row.plan, privateNetwork: row.private_network === 1 };
}

/** False if the name is taken. */
export async function insertTenant(db: Database, tenant: Tenant, now: number): Promise<boolean> {
  const { id, name, plan, privateNetwork } = tenant;
  const { changes } = await db.write(
    db.query
      .insertInto('tenants')
      .values({ id, name, plan, private_network: Number(privateNetwork), created_at: now })
      .onConflict((conflict) => conflict.column('name').doNothing()),
  );
  return changes > 0;
}

export async function saveTenant(db: Database, { id, plan, privateNetwork }: Tenant): Promise<void> {
  await db.write(
    db.query
      .updateTable('tenants')
      .set({ plan, private_network: Number(privateNetwork) })
      .where('id', '=', id),
  );
}

export async function findTenant(db: Database, by: 'id' | 'name', value: string): Promise<Tenant | null> {
  const row = await db.first(db.query.selectFrom('tenants').selectAll().where(by, '=', value));
  return row ? toTenant(row) : null;
}

export async function selectTenants(db: Database, afterName: string, limit: number): Promise<Tenant[]> {
  const select = db.query.selectFrom('tenants').selectAll().where('name', '>', afterName).orderBy('name').limit(limit);
  return (await db.all(select)).map(toTenant);
}

const tenantByKey = prepared((db, { hash }: Placeholders<{ hash: string }>) =>
  db.query
    .selectFrom('api_keys')
    .innerJoin('tenants', 'tenants.id', 'tenant_id')
    .selectAll('tenants')
    .where('hash', '=', hash),
);

export async function findTenantByKey(db: Database, hash: string): Promise<Tenant | null> {
  const row = await db.first(tenantByKey(db, { hash }));
  return row ? toTenant(row) : null;
}

export function insertKey(db: Database, key: Tables['api_keys']): Statement {
  return db.query.insertInto('api_keys').values(key);
}

/** One tenant's keys, or with null everyone's. */
export async function selectKeys(db: Database, tenantId: string | null): Promise<KeyRecord[]> {
  let select = db.query
    .selectFrom('api_keys')
    .innerJoin('tenants', 'tenants.id', 'tenant_id')
    .select(['tenants.id', 'name', 'plan', 'private_network', 'api_keys.id as key_id', 'label', 'api_keys.created_at'])
    .orderBy('name')
    .orderBy('api_keys.created_at');
  if (tenantId !== null) select = select.where('tenant_id', '=', tenantId);
  const rows = await db.all(select);
  return rows.map((row) => ({ id: row.key_id, tenant: toTenant(row), label: row.label, createdAt: row.created_at }));
}

/** With a null tenant, whoever owns it. Says whether there was one. */
export async function deleteKey(db: Database, tenantId: string | null, id: string): Promise<boolean> {
  const remove = db.query.deleteFrom('api_keys').where('id', '=', id);
  return (await db.write(tenantId === null ? remove : remove.where('tenant_id', '=', tenantId))).changes > 0;
}
