import * as z from 'zod';
import { ALERT_KINDS, kindOf } from '../../alerts/alert.ts';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { deleteRetiredChannels } from '../../store/channels.ts';
import {
  type DeliveryFilter,
  deleteDeliveriesBefore,
  type LoggedDelivery,
  selectDeliveries,
} from '../../store/delivery-log.ts';
import { requeue, retryNow } from '../../store/outbox.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound, ServiceError } from '../errors.ts';
import { invalidCursor, type Page, type PageQuery, toPage } from '../paging.ts';

const LOG_DAYS = 30;

export const deliverySchema = z.object({
  id: z.string().describe("The event's id, which a webhook gets as `webhook-id`"),
  channel: z.object({ id: z.string(), name: z.string() }),
  type: z.string(),
  kind: z.enum(ALERT_KINDS).nullable().describe('Null for a test or a request to confirm'),
  subject: z.object({ id: z.string(), name: z.string(), host: z.string() }).nullable().describe('The monitor or watch'),
  incidentId: z.string().nullable(),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.number(),
  createdAt: z.string(),
  lastAttemptAt: z.string().nullable(),
  nextAttemptAt: z.string().nullable().describe('A failed alert is still resent while what it says is true'),
  canResend: z.boolean().describe('It failed, no later alert has replaced it, and its channel is active'),
  error: z.string().nullable().describe('Why the last attempt failed'),
});

export type Delivery = z.infer<typeof deliverySchema>;

function nextAttemptAt({ due_at, failed, replaced, status, busy_until, lease_token }: LoggedDelivery): number | null {
  if (due_at === null || (failed && replaced) || status === 'disabled' || status === 'unconfirmed') return null;
  return lease_token === null ? Math.max(due_at, busy_until) : due_at;
}

function view(row: LoggedDelivery): Delivery {
  const event = JSON.parse(row.event);
  const subject = event.data.monitor ?? event.data.watch;
  const unlessFailed = row.due_at === null ? 'delivered' : 'pending';
  return {
    id: row.event_id,
    channel: { id: row.channel_id, name: row.channel_name },
    type: event.type,
    kind: subject ? kindOf(event) : null,
    subject: subject ? { id: subject.id, name: subject.name, host: subject.host } : null,
    incidentId: row.incident_id,
    status: row.failed ? 'failed' : unlessFailed,
    attempts: row.attempts,
    createdAt: isoTime(row.created_at),
    lastAttemptAt: isoTime(row.last_attempt_at),
    nextAttemptAt: isoTime(nextAttemptAt(row)),
    canResend: Boolean(subject && row.failed && !row.replaced && (row.status === 'active' || row.status === 'retired')),
    error: row.error,
  };
}

/** The deliveries of one channel or one incident, newest first. */
export async function listDeliveries(
  { db }: Service,
  tenant: Tenant,
  filter: Omit<DeliveryFilter, 'beforeSeq'>,
  { cursor, limit }: PageQuery,
): Promise<Page<Delivery>> {
  if (cursor && !/^\d{1,15}$/.test(cursor)) throw invalidCursor();
  const rows = await selectDeliveries(db, tenant.id, { ...filter, beforeSeq: Number(cursor) || undefined }, limit + 1);
  const page = toPage(rows, limit, (last) => String(last.seq));
  return { ...page, items: page.items.map(view) };
}

/** Queues a failed alert again, to be sent at once. */
export async function resendDelivery(
  { db, now }: Service,
  tenant: Tenant,
  channelId: string,
  eventId: string,
): Promise<Delivery> {
  async function read(): Promise<LoggedDelivery> {
    const [row] = await selectDeliveries(db, tenant.id, { channelId, eventId }, 1);
    if (!row) throw notFound('delivery');
    return row;
  }
  const row = await read();
  if (view(row).kind === null) throw new ServiceError('conflict', 'This is not an alert. Test the channel instead.');
  if (await db.attempt([...retryNow(db, channelId, now()), requeue(db, row.seq, now())])) return view(await read());
  const why = (await read()).failed ? 'a later alert has replaced it' : 'it has not failed';
  throw new ServiceError('conflict', `This alert is not resent, because ${why}.`);
}

export async function pruneDeliveries({ db, now }: Service): Promise<void> {
  await deleteDeliveriesBefore(db, now() - LOG_DAYS * DAY_MS);
  await db.write(deleteRetiredChannels(db));
}
