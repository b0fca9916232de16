import type { IncidentState } from '../../health/incident-state.ts';
import type { ChannelRow } from '../../store/channels.ts';
import { hasMonitorWith } from '../../store/monitors.ts';
import type { DeliveryRow } from '../../store/outbox.ts';
import type { Service } from '../context.ts';

const QUIET_MS = 3000;
const MAX_WAIT_MS = 30_000;
const POLL_MS = 1000;

/** For each event, the key that a monitor's incident state has while it is confirming such an event. */
const PENDING_STATE: Record<string, keyof IncidentState> = {
  'incident.opened': 'suspicion',
  'incident.resolved': 'good',
};

/**
 * Until when a message should wait for further alerts to group. Checks are spread over the interval, so monitors that
 * fail at the same moment are confirmed many seconds apart. A fixed pause would not group them, so the message also
 * waits while another monitor is confirming.
 */
export async function groupWaitUntil(
  { db, now }: Service,
  channel: ChannelRow,
  pending: DeliveryRow[],
): Promise<number> {
  const times = pending.map((row) => row.created_at);
  const latest = Math.min(...times) + MAX_WAIT_MS;
  const quiet = Math.max(...times) + QUIET_MS;
  if (latest <= now() || pending.some((row) => row.attempts > 0)) return now();
  if (quiet > now()) return Math.min(quiet, latest);
  const pendingKey = PENDING_STATE[JSON.parse((pending[0] as DeliveryRow).event).type];
  const moreToCome = pendingKey && (await hasMonitorWith(db, channel.tenant_id, pendingKey));
  return moreToCome ? Math.min(now() + POLL_MS, latest) : now();
}
