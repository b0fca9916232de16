import * as z from 'zod';
import type { Failure } from '../../alerts/channel.ts';
import { type ChannelRow, noteAttempt } from '../../store/channels.ts';
import { logDelivery } from '../../store/delivery-log.ts';
import type { Service } from '../context.ts';
import { newId } from '../ids.ts';

export const sentSchema = z.object({
  id: z.string(),
  delivered: z.boolean(),
  error: z.string().nullable(),
});

export type Sent = z.infer<typeof sentSchema>;

/** Makes one attempt outside the queue, for a caller who waits for the outcome, and logs it like any other. */
export async function sendNow(
  { db, now }: Service,
  channel: ChannelRow,
  type: 'channel.test' | 'channel.confirmation',
  send: (id: string) => Promise<Failure | null>,
): Promise<Sent> {
  const id = newId('evt');
  const error = (await send(id))?.reason ?? null;
  const at = now();
  await db.batch([
    noteAttempt(db, channel, at, error),
    logDelivery(db, {
      channel_id: channel.id,
      subject_id: channel.id,
      incident_id: null,
      event_id: id,
      event: JSON.stringify({ type, data: {} }),
      created_at: at,
      attempts: 1,
      last_attempt_at: at,
      failed: Number(error !== null),
      error,
    }),
  ]);
  return { id, delivered: error === null, error };
}
