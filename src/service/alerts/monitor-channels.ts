import { httpUrl } from '../../alerts/post.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { NetError } from '../../net/errors.ts';
import { selectMonitorInputs } from '../../store/alerting-monitors.ts';
import { retireChannel, SHARED, selectChannelsOf } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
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

/** A monitor or watch that named a channel which is no more would alert nobody, and nobody would notice. */
export async function assertUnused(
  { db, secrets }: Service,
  tenant: Tenant,
  names: readonly string[],
  { exceptByFile = false } = {},
): Promise<void> {
  if (names.length === 0) return;
  for (const { id, name, managed, input } of await selectMonitorInputs(db, tenant.id)) {
    if (managed && exceptByFile) continue;
    const { channels }: MonitorInput = JSON.parse(secrets.open(id, input));
    const used = channels?.find((channel) => names.includes(channel));
    if (used) throw new ServiceError('conflict', `The monitor ${name} still lists the channel ${used}.`);
  }
  for (const { settings } of await selectAllWatches(db, tenant.id)) {
    const { name, channels }: WatchSettings = JSON.parse(settings);
    const used = channels?.find((channel) => names.includes(channel));
    if (used) throw new ServiceError('conflict', `The watch ${name} still lists the channel ${used}.`);
  }
}

export function assertKnownChannels(known: ReadonlySet<string>, names: readonly string[] | null): void {
  const unknown = names?.find((name) => !known.has(name));
  if (unknown !== undefined) throw invalidFields({ channels: `there is no channel named "${unknown}"` });
}
