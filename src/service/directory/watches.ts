import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { assertCapacity } from '../../store/caps.ts';
import type { Statement } from '../../store/database.ts';
import { type DescribedRow, selectDescribed } from '../../store/directory.ts';
import * as store from '../../store/watches.ts';
import { assertKnownChannels, channelNames, monitorWebhook } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { endpointUrlSchema } from '../endpoints/target.ts';
import { invalidFields, notFound, ServiceError } from '../errors.ts';
import { newId } from '../ids.ts';
import { type Page, type PageQuery, toPage } from '../paging.ts';
import { capFor } from '../plans.ts';
import { directoryEntrySchema, findListed, isListed, toEntry } from './entries.ts';
import { idOfUrl } from './history.ts';
import {
  resolveWatchSettings,
  WATCH_EVENTS,
  type WatchInput,
  type WatchSettings,
  watchSettingsSchema,
} from './watch-settings.ts';

const MAX_WATCHES = 1000;

export const newWatchSchema = watchSettingsSchema
  .extend({
    url: endpointUrlSchema.optional().describe('The URL as the registry lists it'),
    endpoint_id: z.string().max(100).optional().describe('Or the id of its entry in the directory'),
  })
  .refine(({ url, endpoint_id }) => !url !== !endpoint_id, {
    path: ['url'],
    error: 'or endpoint_id is required, and not both',
  });

export const watchSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: z.string(),
  endpoint: z.string(),
  listed: z
    .boolean()
    .describe('False while no registry entry lists it or its host has opted out: it is not visited then'),
  config: z.object({
    events: z.array(z.enum(WATCH_EVENTS)),
    drift_scope: z.string(),
    channels: z.array(z.string()).nullable(),
  }),
  entry: directoryEntrySchema,
  webhookSecret: z.string().optional().describe('Shown once, when `webhook_url` is first set'),
});

export type Watch = z.infer<typeof watchSchema>;

function view(row: store.WatchRow, endpoint: DescribedRow): Watch {
  const { name, ...config }: WatchSettings = JSON.parse(row.settings);
  const entry = toEntry(endpoint);
  return {
    id: row.id,
    name,
    createdAt: isoTime(row.created_at),
    endpoint: entry.endpoint,
    listed: isListed(endpoint),
    config,
    entry,
  };
}

async function views({ db }: Service, rows: store.WatchRow[]): Promise<Watch[]> {
  const ids = rows.map((row) => row.endpoint_id);
  const endpoints = await selectDescribed(db, ids);
  return rows.map((row) => view(row, endpoints.get(row.endpoint_id) as DescribedRow));
}

async function viewOf(service: Service, row: store.WatchRow): Promise<Watch> {
  return (await views(service, [row]))[0] as Watch;
}

async function ownRow({ db }: Service, tenant: Tenant, id: string): Promise<store.WatchRow> {
  const row = await store.findWatch(db, tenant.id, 'id', id);
  if (!row) throw notFound('watch');
  return row;
}

/** Checks the channels that the input names, and makes the one that its `webhook_url` stands for. */
async function prepareChannels(
  service: Service,
  tenant: Tenant,
  id: string,
  { channels, webhook_url }: WatchInput,
): Promise<{ statements: Statement[]; secret?: string }> {
  if (channels) assertKnownChannels(await channelNames(service, tenant), channels);
  return webhook_url === undefined ? { statements: [] } : monitorWebhook(service, tenant, id, webhook_url);
}

export async function createWatch(
  service: Service,
  tenant: Tenant,
  input: z.output<typeof newWatchSchema>,
): Promise<Watch> {
  const { db } = service;
  const field = input.url ? 'url' : 'endpoint_id';
  const endpointId = input.url ? idOfUrl(service, input.url) : (input.endpoint_id as string);
  const endpoint = await findListed(service, endpointId);
  if (!endpoint) throw invalidFields({ [field]: 'is not in the directory. Use a monitor for any other endpoint' });
  if (endpoint.due_at === null)
    throw invalidFields({ [field]: 'is never visited, so there would be nothing to report' });

  const settings = JSON.stringify(resolveWatchSettings(input, endpoint.name));
  const row = {
    id: newId('wat'),
    tenant_id: tenant.id,
    endpoint_id: endpointId,
    created_at: service.now(),
    settings,
    stopped_at: null,
  };
  const { statements, secret } = await prepareChannels(service, tenant, row.id, input);
  const capacityCheck = assertCapacity(db, 'watches', tenant.id, capFor(tenant, MAX_WATCHES));
  if (await db.attempt([...capacityCheck, store.insertWatch(db, row), ...statements]))
    return { ...view(row, endpoint), webhookSecret: secret };
  const existing = await store.findWatch(db, tenant.id, 'endpoint_id', endpointId);
  if (existing) throw new ServiceError('conflict', `You watch this endpoint already, as ${existing.id}.`);
  throw new ServiceError('plan_limit', `Your plan allows ${MAX_WATCHES} watches.`);
}

export async function getWatch(service: Service, tenant: Tenant, id: string): Promise<Watch> {
  return viewOf(service, await ownRow(service, tenant, id));
}

/** The tenant's watch on an endpoint of the directory. */
export async function findWatchOn(service: Service, tenant: Tenant, endpointId: string): Promise<Watch | null> {
  const row = await store.findWatch(service.db, tenant.id, 'endpoint_id', endpointId);
  return row ? viewOf(service, row) : null;
}

export async function listWatches(
  service: Service,
  tenant: Tenant,
  { cursor, limit }: PageQuery,
): Promise<Page<Watch>> {
  const rows = await store.selectWatches(service.db, tenant.id, cursor ?? '', limit + 1);
  return toPage(await views(service, rows), limit, (last) => last.id);
}

export async function updateWatch(service: Service, tenant: Tenant, id: string, input: WatchInput): Promise<Watch> {
  const { db } = service;
  const row = await ownRow(service, tenant, id);
  const { entry } = await viewOf(service, row);
  const settings = JSON.stringify(resolveWatchSettings({ ...JSON.parse(row.settings), ...input }, entry.name));
  const { statements, secret } = await prepareChannels(service, tenant, id, input);
  if (!(await db.attempt([store.updateWatch(db, row, settings), ...statements])))
    throw new ServiceError('conflict', 'The watch was changed at the same moment. Try again.');
  return { ...(await getWatch(service, tenant, id)), webhookSecret: secret };
}

export async function deleteWatch(service: Service, tenant: Tenant, id: string): Promise<void> {
  const row = await ownRow(service, tenant, id);
  const { statements } = await monitorWebhook(service, tenant, id, null);
  await service.db.batch([store.deleteWatch(service.db, row), ...statements]);
}
