import type { IncidentState } from '../../health/incident-state.ts';
import type { ChannelRow } from '../../store/channels.ts';
import { hasMonitorWith } from '../../store/monitors.ts';
import type { DeliveryRow } from '../../store/outbox.ts';
import type { Service } from '../context.ts';

const QUIET_MS = 3000;
const MAX_WAIT_MS = 30_000;
const LOOK_AGAIN_MS = 1000;

/** What a monitor has when it is about to cause the same event. */
const PRECURSORS: Record<string, keyof IncidentState> = { 'incident.opened': 'suspicion', 'incident.resolved': 'good' };

/**
 * Until when a message should wait for further alerts. Checks are spread over the interval, so monitors that fail at one
 * moment are confirmed many seconds apart: a pause alone would not bring them together.
 */
export async function gatherUntil({ db, now }: Service, channel: ChannelRow, pending: DeliveryRow[]): Promise<number> {
  const times = pending.map((row) => row.created_at);
  const latest = Math.min(...times) + MAX_WAIT_MS;
  const quiet = Math.max(...times) + QUIET_MS;
  if (latest <= now() || pending.some((row) => row.attempts > 0)) return now();
  if (quiet > now()) return Math.min(quiet, latest);
  const precursor = PRECURSORS[JSON.parse((pending[0] as DeliveryRow).event).type];
  const moreToCome = precursor && (await hasMonitorWith(db, channel.tenant_id, precursor));
  return moreToCome ? Math.min(now() + LOOK_AGAIN_MS, latest) : now();
}
