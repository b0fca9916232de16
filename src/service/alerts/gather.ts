import type { ChannelRow } from '../../store/channels.ts';
import type { DeliveryRow } from '../../store/outbox.ts';
import type { Service } from '../context.ts';

const QUIET_MS = 3000;
const LONGEST_WAIT_MS = 30_000;

/** Until when a message should wait for further alerts, so that monitors which fail together are told of together. */
export async function gatherUntil({ now }: Service, _channel: ChannelRow, pending: DeliveryRow[]): Promise<number> {
  const times = pending.map((row) => row.created_at);
  if (pending.some((row) => row.attempts > 0)) return now();
  return Math.min(Math.max(...times) + QUIET_MS, Math.min(...times) + LONGEST_WAIT_MS);
}
