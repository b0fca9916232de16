import type { AlertEvent } from '../../health/events.ts';
import type { ChannelRow } from '../../store/channels.ts';
import { hasMonitorWith } from '../../store/monitors.ts';
import type { QueueSummary } from '../../store/outbox.ts';
import type { Service } from '../context.ts';

/** A message waits until no alert has come for `quietMs`, but no longer than `maxMs`. */
const WAIT = { quietMs: 3000, maxMs: 30_000 };
/** Monitors become overdue one by one over a whole interval, and are found every few seconds. */
const OVERDUE_WAIT = { quietMs: 12_000, maxMs: 75_000 };
const POLL_MS = 1000;
const SEND_MARGIN_MS = 2000;

/** For each event, the key that a monitor's incident state has while it is confirming such an event. */
const PENDING_STATE: Record<string, 'suspicion' | 'good'> = {
  'incident.opened': 'suspicion',
  'incident.resolved': 'good',
};

function waitFor({ data }: AlertEvent): typeof WAIT {
  return 'incident' in data && data.incident.code === 'checks_overdue' ? OVERDUE_WAIT : WAIT;
}

/**
 * The latest time until which an event may wait to be grouped. An outage is promised within `confirmWithinMs` of its
 * first failed check, and grouping must not make it later than that.
 */
export function groupDeadline(event: AlertEvent, now: number, confirmWithinMs = Infinity): number {
  const opensOutage = event.type === 'incident.opened' && event.data.incident.kind === 'outage';
  const promisedAt = opensOutage ? Date.parse(event.data.incident.startedAt) + confirmWithinMs : Infinity;
  return Math.round(Math.max(now, Math.min(now + waitFor(event).maxMs, promisedAt - SEND_MARGIN_MS)));
}

/**
 * Until when a message should wait for further alerts to group. Checks are spread over the interval, so monitors that
 * fail at the same moment are confirmed many seconds apart. A fixed pause would not group them, so the message also
 * waits while another monitor is confirming.
 */
export async function groupWaitUntil({ db, now }: Service, channel: ChannelRow, queue: QueueSummary): Promise<number> {
  const { groupUntil, newestAt, maxAttempts, firstEvent } = queue;
  if (groupUntil <= now() || maxAttempts > 0) return now();
  const event: AlertEvent = JSON.parse(firstEvent);
  const quietAt = newestAt + waitFor(event).quietMs;
  // The wait is cut into short steps, so that a more urgent alert which comes meanwhile keeps its deadline.
  if (quietAt > now()) return Math.min(quietAt, groupUntil, now() + WAIT.quietMs);
  const pendingKey = PENDING_STATE[event.type];
  const moreToCome = pendingKey && (await hasMonitorWith(db, channel.tenant_id, pendingKey));
  return moreToCome ? Math.min(now() + POLL_MS, groupUntil) : now();
}
