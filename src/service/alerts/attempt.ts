import type { Failure, SendContext } from '../../alerts/channel.ts';
import { channelType } from '../../alerts/channel-types.ts';
import { groupBy } from '../../base/memo.ts';
import { HOUR_MS } from '../../base/time.ts';
import type { ChannelRow } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
import { type DeliveryRow, recordOutcome, reschedule } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { alertsOf, type Batch } from './batches.ts';
import { openAddress } from './channel-rows.ts';
import { fateOf, retryDelayMs } from './retry.ts';

export interface Attempt {
  batch: Batch;
  failure: Failure | null;
  /** The channel as it was when the attempt started. */
  channel: ChannelRow;
}

const NOT_SENT: Partial<Record<ChannelRow['status'], Failure>> = {
  disabled: { verdict: 'refused', reason: 'Not sent: the receiver answered 410 earlier. Test the channel to resume.' },
  unconfirmed: { verdict: 'refused', reason: 'Not sent: the e-mail address is not confirmed.' },
};

export const wasSent = ({ channel }: Attempt): boolean => !NOT_SENT[channel.status];

/** Sends one message. It never throws. */
export async function attempt(
  service: Service,
  channel: ChannelRow,
  batch: Batch,
  context: SendContext,
): Promise<Attempt> {
  const logFields = { channel: channel.name, host: channel.host };
  try {
    const failure =
      NOT_SENT[channel.status] ??
      (await channelType(channel.type).send(openAddress(service, channel), await alertsOf(service, batch), context));
    if (failure && batch[0].attempts === 0 && !batch[0].failed) {
      service.log.warn({ ...logFields, reason: failure.reason }, 'an alert failed');
    }
    return { batch, channel, failure };
  } catch (error) {
    service.log.error({ ...logFields, err: error }, 'an alert could not be sent');
    return { batch, channel, failure: { verdict: 'retry', reason: 'The service failed. Its log has the cause.' } };
  }
}

function recordFailure({ db, log }: Service, made: Attempt, failure: Failure, now: number): Statement[] {
  const { batch, channel } = made;
  // The alerts that had failed before may be what the receiver refuses, so the others get an attempt without them.
  const isMixed = wasSent(made) && batch.some((row) => row.failed) && batch.some((row) => !row.failed);
  const failureOf = (row: DeliveryRow): Failure =>
    isMixed && !row.failed ? { ...failure, verdict: 'retry' } : failure;
  return [...groupBy(batch, (row) => fateOf(row, failureOf(row), now))].flatMap(([fate, rows]) => {
    // A grouped message is as urgent as the newest alert in it.
    const newest = rows.at(-1) as DeliveryRow;
    const dueAt = now + (wasSent(made) ? retryDelayMs(failureOf(newest), newest.attempts + 1) : HOUR_MS);
    const statements = recordOutcome(db, rows, {
      due_at: fate === 'abandoned' ? null : dueAt,
      failed: Number(fate !== 'pending'),
      error: failure.reason,
      attemptedAt: wasSent(made) ? now : null,
    });
    if (fate === 'pending') {
      const subjectId = channelType(channel.type).groups ? undefined : newest.subject_id;
      return [...statements, reschedule(db, channel.id, { direction: 'later', dueAt, subjectId })];
    }
    const alerts = rows.filter((row) => !row.failed).length;
    if (alerts > 0) log.error({ channel: channel.name, alerts, reason: failure.reason }, 'alerts were not delivered');
    return statements;
  });
}

/** The statements that store what became of an attempt's deliveries. */
export function recordAttempt(service: Service, made: Attempt, now: number): Statement[] {
  const { db } = service;
  const { batch, channel, failure } = made;
  if (failure) return recordFailure(service, made, failure, now);
  const delivered = recordOutcome(db, batch, { due_at: null, failed: 0, error: null, attemptedAt: now });
  // If the receiver works again, the other alerts need not wait for their retry time.
  const worksAgain = batch[0].attempts > 0 || channel.last_error !== null;
  return worksAgain ? [...delivered, reschedule(db, channel.id, { direction: 'sooner', dueAt: now })] : delivered;
}
