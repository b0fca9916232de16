import type { ChannelInput } from '../../alerts/channel-types.ts';
import { retireChannel, SHARED, selectChannelsOf } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
import type { Service, Tenant } from '../context.ts';
import { channelWrite } from './channel-rows.ts';
import { assertUnused } from './monitor-channels.ts';

export interface ChannelSync {
  /** The channels that there will be. */
  names: Set<string>;
  /** To run before monitors start to name the new channels. */
  additions: Statement[];
  /** To run once no monitor names the old ones. */
  removals: Statement[];
}

/** How to make the config file's channels exactly these. One that was made through the API under a name is taken over. */
export async function planChannelSync(
  service: Service,
  tenant: Tenant,
  inputs: readonly (ChannelInput & { name: string })[],
): Promise<ChannelSync> {
  const others = new Map((await selectChannelsOf(service.db, tenant.id, SHARED)).map((row) => [row.name, row]));
  const additions = inputs.flatMap((input) => {
    const existing = others.get(input.name);
    others.delete(input.name);
    return channelWrite(service, tenant, input, { existing, managed: true }).statements;
  });
  const rest = [...others.values()];
  const removed = rest.filter((row) => row.managed);
  await assertUnused(
    service,
    tenant,
    removed.map(({ name }) => name),
    { exceptByFile: true },
  );
  return {
    names: new Set([...inputs, ...rest.filter((row) => !row.managed)].map(({ name }) => name)),
    additions,
    removals: removed.map((row) => retireChannel(service.db, row.id)),
  };
}
