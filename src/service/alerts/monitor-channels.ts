import { httpUrl } from '../../alerts/post.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { NetError } from '../../net/errors.ts';
import { retireChannel, SHARED, selectChannelsOf } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
import { mapMonitors } from '../../store/monitors.ts';
import { selectAllWatches } from '../../store/watches.ts';
import type { Service, Tenant } from '../context.ts';
import type { WatchSettings } from '../directory/watch-settings.ts';
import { invalidFields, ServiceError } from '../errors.ts';
import { channelWrite } from './channel-rows.ts';

/**
 * Sets, moves or (with null) removes the channel that a monitor's `webhook_url` stands for. Events that come earlier in
 * the same batch are still sent to a removed one. `secret` is given once, when the channel is new.
 */
export async function monitorWebhook(
  service: Service,
  tenant: Tenant,
  monitorId: string,
  url: string | null,
): Promise<{ statements: Statement[]; secret?: string }> {
  const [existing] = await selectChannelsOf(service.db, tenant.id, monitorId);
  if (url === null) return { statements: existing ? [retireChannel(service.db, existing.id)] : [] };
  if (!httpUrl.safeParse(url).success) throw invalidFields({ webhook_url: 'must be an http or https URL' });
  const input = { type: 'webhook', name: `webhook_url of ${monitorId}`, url } as const;
  try {
    const { statements, newSecret } = channelWrite(service, tenant, input, { existing, monitorId });
    return { statements, secret: newSecret };
  } catch (error) {
    if (!(error instanceof NetError)) throw error;
    throw new ServiceError('blocked_target', `webhook_url: ${error.message}`, {
      fields: { webhook_url: error.message },
    });
  }
}

/** What a monitor or a watch may list in `channels`. */
export async function channelNames({ db }: Service, tenant: Tenant): Promise<Set<string>> {
  return new Set((await selectChannelsOf(db, tenant.id, SHARED)).map(({ name }) => name));
}

interface ChannelUse {
  channel: string;
  /** Such as "monitor docs". */
  by: string;
  inFile: boolean;
}

/** Where monitors and watches list these channels. */
export async function usesOf(
  { db, secrets }: Service,
  tenant: Tenant,
  names: readonly string[],
): Promise<ChannelUse[]> {
  if (names.length === 0) return [];
  const among = (channels: string[] | null | undefined, by: string, inFile: boolean): ChannelUse[] =>
    (channels ?? []).filter((channel) => names.includes(channel)).map((channel) => ({ channel, by, inFile }));
  const byMonitors = await mapMonitors(db, tenant.id, ['name', 'managed', 'input'], ({ id, name, managed, input }) => {
    const { channels }: MonitorInput = JSON.parse(secrets.open(id, input));
    return among(channels, `monitor ${name}`, managed === 1);
  });
  const byWatches = (await selectAllWatches(db, tenant.id)).flatMap(({ settings }) => {
    const { name, channels }: WatchSettings = JSON.parse(settings);
    return among(channels, `watch ${name}`, false);
  });
  return [...byMonitors.flat(), ...byWatches];
}

/** `field` is the one whose change is refused, if any. */
export function inUse({ by, channel }: ChannelUse, field?: string): ServiceError {
  const message = `The ${by} still lists the channel ${channel}. Take it off that list first.`;
  return new ServiceError('conflict', message, field ? { fields: { [field]: message } } : {});
}

/** A monitor or watch that listed a deleted channel would alert nobody, and nobody would notice. */
export function assertUnused([first]: readonly ChannelUse[]): void {
  if (first) throw inUse(first);
}

export function assertKnownChannels(known: ReadonlySet<string>, names: readonly string[] | null): void {
  const unknown = names?.find((name) => !known.has(name));
  if (unknown !== undefined) throw invalidFields({ channels: `there is no channel named "${unknown}"` });
}
