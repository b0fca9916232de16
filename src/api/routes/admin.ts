import * as z from 'zod';
import * as accounts from '../../service/accounts.ts';
import type { Service, Tenant } from '../../service/context.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { readStats, statsSchema } from '../../service/stats.ts';
import { route } from '../route.ts';

const tenantSchema = z.object({ id: z.string(), name: z.string(), plan: z.string(), privateNetwork: z.boolean() });
const tenantWithKeysSchema = tenantSchema.extend({ keys: z.array(accounts.keySchema) });
const settingsSchema = z.strictObject({ plan: z.string().optional(), private_network: z.boolean().optional() });

async function withKeys(service: Service, tenant: Tenant): Promise<z.infer<typeof tenantWithKeysSchema>> {
  return { ...tenant, keys: await accounts.listKeys(service, tenant) };
}

export const adminRoutes = [
  route({
    method: 'get',
    path: '/admin/stats',
    auth: 'admin',
    id: 'getStats',
    summary: 'Counts of tenants, endpoints and probes',
    response: statsSchema,
    handle: ({ service }) => readStats(service),
  }),
  route({
    method: 'get',
    path: '/admin/tenants',
    auth: 'admin',
    id: 'listTenants',
    summary: 'List tenants and their plans',
    query: pageQuerySchema,
    response: pageSchema(tenantSchema),
    handle: ({ service, query }) => accounts.listTenants(service, query),
  }),
  route({
    method: 'post',
    path: '/admin/tenants',
    auth: 'admin',
    id: 'createTenant',
    summary: 'Make a tenant and its first key, which is shown only here',
    body: settingsSchema.extend({ name: accounts.tenantNameSchema }),
    response: tenantSchema.extend({ key: z.string() }),
    status: 201,
    async handle({ service, body: { name, plan, private_network } }) {
      const tenant = await accounts.createTenant(service, name, { plan, privateNetwork: private_network });
      return { ...tenant, key: (await accounts.createKey(service, tenant)).key };
    },
  }),
  route({
    method: 'get',
    path: '/admin/tenants/:tenant',
    auth: 'admin',
    id: 'getTenant',
    summary: 'A tenant, by name or id, with the ids of its keys',
    response: tenantWithKeysSchema,
    handle: async ({ service, params }) => withKeys(service, await accounts.getTenant(service, params.tenant)),
  }),
  route({
    method: 'patch',
    path: '/admin/tenants/:tenant',
    auth: 'admin',
    id: 'updateTenant',
    summary: "Set a tenant's plan, or its access to private ranges",
    body: settingsSchema,
    response: tenantSchema,
    async handle({ service, params, body }) {
      const tenant = await accounts.getTenant(service, params.tenant);
      return accounts.updateTenant(service, tenant, { plan: body.plan, privateNetwork: body.private_network });
    },
  }),
  route({
    method: 'post',
    path: '/admin/tenants/:tenant/keys',
    auth: 'admin',
    id: 'createKey',
    summary: 'Make a key, which is shown only here',
    body: z.strictObject({ label: accounts.keyLabelSchema.optional() }),
    response: accounts.keySchema.extend({ key: z.string() }),
    status: 201,
    handle: async ({ service, params, body }) =>
      accounts.createKey(service, await accounts.getTenant(service, params.tenant), body.label),
  }),
  route({
    method: 'delete',
    path: '/admin/tenants/:tenant/keys/:id',
    auth: 'admin',
    id: 'revokeKey',
    summary: 'Revoke a key',
    handle: async ({ service, params }) =>
      accounts.revokeKey(service, await accounts.getTenant(service, params.tenant), params.id),
  }),
];
