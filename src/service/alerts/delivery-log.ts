import * as z from 'zod';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { deleteRetiredChannels } from '../../store/channels.ts';
import { type DeliveryFilter, deleteDeliveriesBefore, selectDeliveries } from '../../store/outbox.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidCursor, type Page, type PageQuery, toPage } from '../paging.ts';

const LOG_DAYS = 30;

export const deliverySchema = z.object({
  id: z.string().describe("The event's id, which a webhook gets as `webhook-id`"),
  channel: z.object({ id: z.string(), name: z.string() }),
  type: z.string(),
  subject: z.object({ id: z.string(), name: z.string(), host: z.string() }).nullable().describe('The monitor or watch'),
  incidentId: z.string().nullable(),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.number(),
  createdAt: z.string(),
  lastAttemptAt: z.string().nullable(),
  nextAttemptAt: z.string().nullable(),
  error: z.string().nullable().describe('Why the last attempt failed'),
});

export type Delivery = z.infer<typeof deliverySchema>;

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
  const items = page.items.map((row): Delivery => {
    const { type, data } = JSON.parse(row.event);
    const ending = row.error === null ? 'delivered' : 'failed';
    return {
      id: row.event_id,
      channel: { id: row.channel_id, name: row.channel_name },
      type,
      subject: data.monitor ?? data.watch ?? null,
      incidentId: row.incident_id,
      status: row.due_at === null ? ending : 'pending',
      attempts: row.attempts,
      createdAt: isoTime(row.created_at),
      lastAttemptAt: isoTime(row.last_attempt_at),
      nextAttemptAt: isoTime(row.due_at),
      error: row.error,
    };
  });
  return { ...page, items };
}

export async function pruneDeliveries({ db, now }: Service): Promise<void> {
  await deleteDeliveriesBefore(db, now() - LOG_DAYS * DAY_MS);
  await db.write(deleteRetiredChannels(db));
}
