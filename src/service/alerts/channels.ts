import * as z from 'zod';
import { ALERT_KINDS } from '../../alerts/alert.ts';
import { CHANNEL_TYPE_NAMES, type ChannelInput, channelInputSchema, channelType } from '../../alerts/channel-types.ts';
import type { EmailAddress } from '../../alerts/channels/email.ts';
import { isoTime } from '../../base/time.ts';
import { assertCapacity } from '../../store/caps.ts';
import * as store from '../../store/channels.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, notFound, parseInput, ServiceError } from '../errors.ts';
import { announceOpenIncidents } from '../monitors/announce.ts';
import { decodeCursor, encodeCursor, type Page, type PageQuery, toPage } from '../paging.ts';
import { capFor } from '../plans.ts';
import { withQuota } from '../quota.ts';
import { matchOf } from './audience.ts';
import { type ChannelWrite, channelWrite, openAddress } from './channel-rows.ts';
import { sendConfirmation } from './email-confirmation.ts';
import { assertUnused, channelNames, inUse, usesOf } from './monitor-channels.ts';

const MAX_CHANNELS = 25;
const CREDENTIAL_KEYS = ['token', 'routing_key'];

export const channelSchema = z.object({
  id: z.string(),
  name: z.string(),
  type: z.enum(CHANNEL_TYPE_NAMES),
  kinds: z.array(z.enum(ALERT_KINDS)),
  match: z.record(z.string(), z.string()).describe('The labels by which it picks monitors'),
  host: z.string().describe('All that is ever shown of a URL'),
  addressKeys: z.array(z.string()).describe('Which keys of its address are set, such as `url` and `token`'),
  email: z.object({ to: z.string(), from: z.string().nullable() }).optional().describe('For an e-mail channel'),
  status: z.enum(['active', 'unconfirmed', 'disabled']).describe('A webhook that answers 410 is disabled'),
  managed: z.boolean().describe('Whether the config file declares it'),
  monitorId: z.string().nullable().describe("For the channel that a monitor's `webhook_url` stands for"),
  createdAt: z.string(),
  lastAttemptAt: z.string().nullable(),
  lastError: z.string().nullable().describe('Null if the last attempt worked, or none was made at this address'),
  secret: z.string().optional().describe("A webhook's secret, once, in the reply to the call that made it up"),
});

export type Channel = z.infer<typeof channelSchema>;

/** Keys that are left out stay as they are; null removes one. */
export const channelPatchSchema = z.record(z.string(), z.unknown());

function view(service: Service, row: store.ChannelRow): Channel {
  const address = openAddress(service, row);
  const { to, from = null } = address as EmailAddress;
  return {
    id: row.id,
    name: row.name,
    type: row.type,
    kinds: JSON.parse(row.kinds),
    match: matchOf(row),
    host: row.host,
    addressKeys: Object.keys(address),
    email: row.type === 'email' ? { to, from } : undefined,
    status: row.status as Channel['status'],
    managed: row.managed === 1,
    monitorId: row.monitor_id || null,
    createdAt: isoTime(row.created_at),
    lastAttemptAt: isoTime(row.last_attempt_at),
    lastError: row.last_error,
  };
}

export async function channelRow({ db }: Service, tenant: Tenant, id: string): Promise<store.ChannelRow> {
  const row = await store.findChannel(db, tenant.id, id);
  if (!row) throw notFound('channel');
  return row;
}

async function editableRow(service: Service, tenant: Tenant, id: string): Promise<store.ChannelRow> {
  const row = await channelRow(service, tenant, id);
  if (row.managed) throw new ServiceError('conflict', 'The config file declares this channel; change it there.');
  if (row.monitor_id) throw new ServiceError('conflict', "This channel is a monitor's webhook_url; change it there.");
  return row;
}

const nameTaken = (): ServiceError =>
  invalidFields({ name: 'another channel has this name (which is its type, if none was given)' });

async function save(service: Service, tenant: Tenant, write: ChannelWrite, maxChannels = Infinity): Promise<Channel> {
  const { db } = service;
  async function commit(): Promise<void> {
    if (!(await db.attempt([...assertCapacity(db, 'channels', tenant.id, maxChannels), ...write.statements]))) {
      if ((await channelNames(service, tenant)).size < maxChannels) throw nameTaken();
      throw new ServiceError('plan_limit', `This plan allows ${maxChannels} channels.`);
    }
    if (write.needsConfirmation) await sendConfirmation(service, tenant, await channelRow(service, tenant, write.id));
  }
  // Mail to an unconfirmed address counts against the quota like a check, to limit spam.
  await (write.needsConfirmation ? withQuota(service, { tenant, address: '' }, commit) : commit());
  if (write.isRerouted) await announceOpenIncidents(service, tenant);
  return { ...(await getChannel(service, tenant, write.id)), secret: write.newSecret };
}

export async function getChannel(service: Service, tenant: Tenant, id: string): Promise<Channel> {
  return view(service, await channelRow(service, tenant, id));
}

export async function listChannels(service: Service, tenant: Tenant, query: PageQuery): Promise<Page<Channel>> {
  const [monitorId, name] = query.cursor ? decodeCursor(query.cursor, z.tuple([z.string(), z.string()])) : ['', ''];
  const rows = await store.selectChannelPage(service.db, tenant.id, { monitorId, name }, query.limit + 1);
  return toPage(
    rows.map((row) => view(service, row)),
    query.limit,
    (last) => encodeCursor([last.monitorId ?? '', last.name]),
  );
}

export async function createChannel(service: Service, tenant: Tenant, input: ChannelInput): Promise<Channel> {
  return save(service, tenant, channelWrite(service, tenant, input, {}), capFor(tenant, MAX_CHANNELS));
}

function patched(service: Service, row: store.ChannelRow, patch: Record<string, unknown>): ChannelInput {
  if (patch.type !== undefined && patch.type !== row.type) throw invalidFields({ type: 'cannot be changed' });
  const own = { type: row.type, name: row.name, kinds: JSON.parse(row.kinds), match: matchOf(row) };
  const before = openAddress(service, row);
  const entries = Object.entries({ ...own, ...before, ...patch }).filter(([, value]) => (value ?? null) !== null);
  const input = parseInput(channelInputSchema, Object.fromEntries(entries));
  const { target } = channelType(row.type);
  // A credential goes only to the origin that it was given for, and is never dropped without its owner saying so.
  const kept = CREDENTIAL_KEYS.find((key) => before[key] !== undefined && patch[key] === undefined);
  if (kept && target(input)?.origin !== target(before)?.origin) {
    throw invalidFields({ [kept]: 'is not sent to another server unless you enter it again or remove it' });
  }
  return input;
}

export async function updateChannel(
  service: Service,
  tenant: Tenant,
  id: string,
  patch: Record<string, unknown>,
): Promise<Channel> {
  const existing = await editableRow(service, tenant, id);
  const input = patched(service, existing, patch);
  const name = input.name ?? input.type;
  if (name !== existing.name) {
    if ((await channelNames(service, tenant)).has(name)) throw nameTaken();
    const [use] = await usesOf(service, tenant, [existing.name]);
    if (use) throw inUse(use, 'name');
  }
  return save(service, tenant, channelWrite(service, tenant, input, { existing }));
}

export async function deleteChannel(service: Service, tenant: Tenant, id: string): Promise<void> {
  const { name } = await editableRow(service, tenant, id);
  assertUnused(await usesOf(service, tenant, [name]));
  await service.db.batch(store.deleteChannel(service.db, id));
}
