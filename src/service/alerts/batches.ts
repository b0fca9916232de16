import { type Alert, kindOf, truncateEvent } from '../../alerts/alert.ts';
import type { Alerts } from '../../alerts/channel.ts';
import { mapSteps, runYielding } from '../../base/steps.ts';
import { sleep } from '../../base/time.ts';
import { fillDrift } from '../../drift/summary.ts';
import type { AlertEvent } from '../../health/events.ts';
import type { ChannelRow } from '../../store/channels.ts';
import { countAlertedIncidentsByKind, type DeliveryRow, selectPending, summarizeQueue } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { groupWaitUntil } from './group-wait.ts';

/** The deliveries that one message carries, oldest first. */
export type Batch = [DeliveryRow, ...DeliveryRow[]];

const ROWS_AT_ONCE = 500;
const MAX_ALERTS_PER_MESSAGE = 20_000;
/** A message with more than this has no room for the details of drift, so they are not kept in memory either. */
const MAX_DETAILED_LENGTH = 2 ** 21;

/** An event that an earlier version queued gets the keys that its drift lacks. */
function eventOf(row: DeliveryRow): AlertEvent {
  const event = JSON.parse(row.event);
  if (event.data.drift) event.data.drift = fillDrift(event.data.drift);
  return event;
}

/** Everything that is pending. Past the limit it stops between two subjects, so that each one's last state is there. */
async function readPending({ db }: Service, channelId: string): Promise<DeliveryRow[]> {
  const rows: DeliveryRow[] = [];
  let length = 0;
  for (;;) {
    const page = await selectPending(db, channelId, rows.at(-1), ROWS_AT_ONCE);
    for (const row of page) {
      if (rows.length >= MAX_ALERTS_PER_MESSAGE && row.subject_id !== rows.at(-1)?.subject_id) return rows;
      length += row.event.length;
      if (length > MAX_DETAILED_LENGTH) row.event = JSON.stringify(truncateEvent(eventOf(row), 1000));
      rows.push(row);
    }
    if (page.length < ROWS_AT_ONCE) return rows;
    await sleep(0);
  }
}

/** The next message of a channel that groups its alerts, or the time at which to look again. */
export async function nextGroup(service: Service, channel: ChannelRow): Promise<Batch | number> {
  const queue = await summarizeQueue(service.db, channel.id);
  const waitUntil = queue ? await groupWaitUntil(service, channel, queue) : 0;
  if (waitUntil > service.now()) return waitUntil;
  const pending = (await readPending(service, channel.id)).sort((a, b) => a.seq - b.seq);
  // Failed alerts join only the first attempt of the others, since they may be the reason why a message is refused.
  const rows = queue?.maxAttempts ? pending.filter((row) => !row.failed) : pending;
  return rows.some((row) => (row.due_at as number) <= service.now()) ? (rows as Batch) : service.now();
}

function toAlert({ publicUrl }: Service, row: DeliveryRow): Alert {
  const event = eventOf(row);
  const link = `${publicUrl}/${'monitor' in event.data ? 'monitors' : 'watches'}/${row.subject_id}`;
  return {
    id: row.event_id,
    event,
    link,
    ...(row.incident_id && { incidentLink: `${link}/incidents/${row.incident_id}` }),
  };
}

export async function alertsOf(service: Service, batch: Batch): Promise<Alerts> {
  const alerts = (await runYielding(mapSteps(batch, (row) => toAlert(service, row)))) as Alerts;
  if (alerts.length === 1) return alerts;
  const open = await countAlertedIncidentsByKind(service.db, batch[0].channel_id);
  for (const alert of alerts) {
    if (alert.incidentLink)
      alert.openOfKind = open.find(({ kind }) => kind === kindOf(alert.event as AlertEvent))?.count;
  }
  return alerts;
}
