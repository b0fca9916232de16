import * as z from 'zod';
import { isoTime } from '../base/time.ts';
import * as store from '../store/accounts.ts';
import { assertCapacity } from '../store/caps.ts';
import type { Service, Tenant } from './context.ts';
import { invalidFields, notFound, parseInput, ServiceError } from './errors.ts';
import { newId, randomHex } from './ids.ts';
import { type Page, type PageQuery, toPage } from './paging.ts';

export const tenantNameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._@+-]{0,99}$/u, 'must be up to 100 letters, digits, spaces and . _ @ + -');

export const keyLabelSchema = z.string().regex(/^\P{C}{1,100}$/u, 'must be 1 to 100 printable characters');

export const keySchema = z.object({
  id: z.string().describe('The start of the key'),
  tenant: z.string(),
  plan: z.string(),
  privateNetwork: z.boolean(),
  label: z.string().nullable(),
  createdAt: z.string(),
});

type KeyView = z.infer<typeof keySchema>;

const DEFAULT_TENANT = 'default';
const KEY_ID_LENGTH = 'lk_'.length + 12;

function assertPlan(service: Service, plan: string): void {
  const names = Object.keys(service.plans).filter((name) => name !== 'anonymous');
  if (!names.includes(plan)) throw invalidFields({ plan: `must be one of ${names.join(', ')}` });
}

function viewKey({ id, tenant, label, createdAt }: store.KeyRecord): KeyView {
  const { name, plan, privateNetwork } = tenant;
  return { id, tenant: name, plan, privateNetwork, label, createdAt: isoTime(createdAt) };
}

function newTenant(service: Service, name: string, settings: store.TenantChanges): Tenant {
  const { plan = name === DEFAULT_TENANT ? 'unlimited' : 'free', privateNetwork = false } = settings;
  parseInput(z.object({ tenant: tenantNameSchema }), { tenant: name });
  assertPlan(service, plan);
  return { id: newId('ten'), name, plan, privateNetwork };
}

export async function createTenant(service: Service, name: string, settings: store.TenantChanges): Promise<Tenant> {
  const tenant = newTenant(service, name, settings);
  if (await store.insertTenant(service.db, tenant, service.now())) return tenant;
  throw new ServiceError('conflict', 'A tenant of this name exists.');
}

/** The tenant of this name, made with these settings if there is none yet. */
export async function ensureTenant(service: Service, name: string, settings: store.TenantChanges): Promise<Tenant> {
  await store.insertTenant(service.db, newTenant(service, name, settings), service.now());
  return getTenant(service, name);
}

/** The operator's own tenant, which owns what the config file declares. */
export function defaultTenant(service: Service): Promise<Tenant> {
  return ensureTenant(service, DEFAULT_TENANT, {});
}

export async function getTenant(service: Service, nameOrId: string): Promise<Tenant> {
  const tenant =
    (await store.findTenant(service.db, 'name', nameOrId)) ?? (await store.findTenant(service.db, 'id', nameOrId));
  if (!tenant) throw notFound('tenant');
  return tenant;
}

export async function updateTenant(service: Service, tenant: Tenant, changes: store.TenantChanges): Promise<Tenant> {
  if (changes.plan !== undefined) assertPlan(service, changes.plan);
  const { plan = tenant.plan, privateNetwork = tenant.privateNetwork } = changes;
  const updated = { ...tenant, plan, privateNetwork };
  await store.saveTenant(service.db, updated);
  return updated;
}

/** Makes the tenant, or changes the one of this name. */
export async function provisionTenant(service: Service, name: string, settings: store.TenantChanges): Promise<Tenant> {
  return updateTenant(service, await ensureTenant(service, name, settings), settings);
}

export async function listTenants(service: Service, { cursor = '', limit }: PageQuery): Promise<Page<Tenant>> {
  return toPage(await store.selectTenants(service.db, cursor, limit + 1), limit, (last) => last.name);
}

/** Only its hash is stored, so this is the one time that the key itself is available. */
export async function createKey(
  service: Service,
  tenant: Tenant,
  label: string | null = null,
  maxKeys = Infinity,
): Promise<KeyView & { key: string }> {
  const { db } = service;
  parseInput(z.object({ label: keyLabelSchema.nullable() }), { label });
  const key = `lk_${randomHex(30)}`;
  const id = key.slice(0, KEY_ID_LENGTH);
  const createdAt = service.now();
  const hash = service.secrets.hash('key', key);
  const insert = store.insertKey(db, { id, tenant_id: tenant.id, hash, label, created_at: createdAt });
  if (!(await db.attempt([...assertCapacity(db, 'api_keys', tenant.id, maxKeys), insert]))) {
    throw new ServiceError('plan_limit', `You have ${maxKeys} keys. Revoke one first.`);
  }
  return { ...viewKey({ id, tenant, label, createdAt }), key };
}

const MAX_OWN_KEYS = 100;

/** As `createKey`, when the tenant asks and not the operator. */
export function createOwnKey(service: Service, tenant: Tenant, label: string | null): ReturnType<typeof createKey> {
  return createKey(service, tenant, label, MAX_OWN_KEYS);
}

/** A null tenant is the operator, who sees every key. */
export async function listKeys(service: Service, tenant: Tenant | null): Promise<KeyView[]> {
  return (await store.selectKeys(service.db, tenant?.id ?? null)).map(viewKey);
}

/** Takes a key's id or the key itself. A null tenant is the operator, who may revoke any. */
export async function revokeKey(service: Service, tenant: Tenant | null, idOrKey: string): Promise<void> {
  if (!(await store.deleteKey(service.db, tenant?.id ?? null, idOrKey.slice(0, KEY_ID_LENGTH)))) throw notFound('key');
}

export async function authenticate(service: Service, key: string): Promise<Tenant> {
  const tenant = await store.findTenantByKey(service.db, service.secrets.hash('key', key));
  if (!tenant) throw new ServiceError('unauthorized', 'The key is unknown or was revoked.');
  return tenant;
}
