import type { ChannelInput } from '../../alerts/channel-types.ts';
import { type ChannelRow, retireChannel, SHARED, selectChannelsOf } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
import type { Service, Tenant } from '../context.ts';
import { channelWrite, openAddress } from './channel-rows.ts';
import { assertUnused, usesOf } from './monitor-channels.ts';

interface ChannelSync {
  /** The names of all channels after the sync. */
  names: Set<string>;
  /** To run before monitors start to name the new channels. */
  additions: Statement[];
  /** To run once no monitor names the old ones. */
  removals: Statement[];
  isRerouted: boolean;
}

function hasSameAddress(service: Service, row: ChannelRow, input: ChannelInput): boolean {
  const { name, kinds, match, type, ...address } = input;
  const stored = openAddress(service, row);
  return row.type === type && Object.entries(address).every(([key, value]) => stored[key] === value);
}

/**
 * Plans the writes that make the config file's channels exactly these. A channel of the same name that was made through
 * the API is taken over.
 */
export async function planChannelSync(
  service: Service,
  tenant: Tenant,
  inputs: readonly (ChannelInput & { name: string })[],
): Promise<ChannelSync> {
  const others = new Map((await selectChannelsOf(service.db, tenant.id, SHARED)).map((row) => [row.name, row]));
  const declared = new Set(inputs.map(({ name }) => name));
  const rest = [...others.values()].filter(({ name }) => !declared.has(name));
  const removed = new Set(rest.filter((row) => row.managed));
  const uses = await usesOf(
    service,
    tenant,
    [...removed].map(({ name }) => name),
  );
  assertUnused(uses.filter(({ inFile }) => !inFile));
  // A name that monitors list has to stay until they are updated, or an alert in between would reach nobody.
  const listed = new Set(uses.map(({ channel }) => channel));
  const writes = inputs.map((input) => {
    const existing =
      others.get(input.name) ??
      [...removed].find((row) => !listed.has(row.name) && hasSameAddress(service, row, input));
    if (existing) removed.delete(existing);
    // A generated secret could never be shown, so a new webhook without one is unsigned. An existing one keeps its secret.
    const unsigned = input.type === 'webhook' && existing?.type !== 'webhook' && { secret: '' };
    return channelWrite(service, tenant, { ...unsigned, ...input }, { existing, managed: true });
  });
  return {
    names: new Set([...inputs, ...rest.filter((row) => !row.managed)].map(({ name }) => name)),
    additions: writes.flatMap(({ statements }) => statements),
    isRerouted: writes.some(({ isRerouted }) => isRerouted),
    removals: [...removed].map((row) => retireChannel(service.db, row.id)),
  };
}
