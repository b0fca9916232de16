import type { Alert } from '../../alerts/alert.ts';
import type { Alerts, Failure, SendContext } from '../../alerts/channel.ts';
import { channelType } from '../../alerts/channel-types.ts';
import type { AlertEvent } from '../../health/events.ts';
import { findTenant } from '../../store/accounts.ts';
import { type ChannelRow, changeStatus } from '../../store/channels.ts';
import type { Statement } from '../../store/database.ts';
import * as outbox from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';
import { openAddress, sendContextFor } from './channel-rows.ts';
import { groupWaitUntil } from './group-wait.ts';
import { nextAttemptAt, retryAfterOf } from './retry.ts';

/** The lease is short, and is renewed while a message is in flight, so a crash delays an alert by no more than this. */
export const LEASE_MS = 5000;
const RENEW_EVERY_MS = 1000;
const MAX_ALERTS_PER_MESSAGE = 1000;
const MAX_CONCURRENT_MESSAGES = 4;
const PAUSE_AFTER_FAILURE_MS = 1000;
const ROUTINE = { routine: true };

const NOT_SENT: Partial<Record<ChannelRow['status'], Failure>> = {
  disabled: { verdict: 'refused', reason: 'Not sent: the receiver answered 410 earlier. Test the channel to resume.' },
  unconfirmed: { verdict: 'refused', reason: 'Not sent: the e-mail address is not confirmed.' },
};

/** The deliveries that one message carries, oldest first. */
type Batch = [outbox.DeliveryRow, ...outbox.DeliveryRow[]];

interface Attempt {
  batch: Batch;
  failure: Failure | null;
}

function toAlert({ publicUrl }: Service, row: outbox.DeliveryRow): Alert {
  const event: AlertEvent = JSON.parse(row.event);
  const section = 'monitor' in event.data ? 'monitors' : 'watches';
  return { id: row.event_id, event, link: `${publicUrl}/${section}/${row.subject_id}` };
}

/** The messages to send now. If there are none, `idleUntil` says when to look again. */
async function nextBatches(service: Service, channel: ChannelRow): Promise<{ batches: Batch[]; idleUntil: number }> {
  const { groups, gapMs } = channelType(channel.type);
  const now = service.now();
  if (!groups) {
    const rows = await outbox.selectDue(service.db, channel.id, now, gapMs > 0 ? 1 : MAX_CONCURRENT_MESSAGES);
    return { batches: rows.map((row) => [row]), idleUntil: now };
  }
  const rows = await outbox.selectPending(service.db, channel.id, MAX_ALERTS_PER_MESSAGE);
  if (rows.length === 0) return { batches: [], idleUntil: now };
  const idleUntil = rows.length < MAX_ALERTS_PER_MESSAGE ? await groupWaitUntil(service, channel, rows) : now;
  return { batches: idleUntil > service.now() ? [] : [rows as Batch], idleUntil };
}

async function attempt(service: Service, channel: ChannelRow, batch: Batch, context: SendContext): Promise<Attempt> {
  const logFields = { channel: channel.name, host: channel.host };
  try {
    const alerts = batch.map((row) => toAlert(service, row)) as Alerts;
    const failure =
      NOT_SENT[channel.status] ??
      (await channelType(channel.type).send(openAddress(service, channel), alerts, context));
    if (failure && batch[0].attempts === 0)
      service.log.warn({ ...logFields, reason: failure.reason }, 'an alert failed');
    return { batch, failure };
  } catch (error) {
    service.log.error({ ...logFields, err: error }, 'an alert could not be sent');
    return { batch, failure: { verdict: 'retry', reason: 'The service failed. Its log has the cause.' } };
  }
}

function record({ db, log }: Service, channel: ChannelRow, { batch, failure }: Attempt, now: number): Statement[] {
  const [oldest] = batch;
  if (!failure) {
    const delivered = outbox.recordAttempt(db, batch, { due_at: null, last_attempt_at: now, error: null });
    const wake = outbox.reschedule(db, channel.id, { direction: 'sooner', dueAt: now });
    // The receiver works again, so the other pending alerts need not wait for their retry time.
    return oldest.attempts > 0 ? [delivered, wake] : [delivered];
  }
  const dueOf = (row: outbox.DeliveryRow): number | null =>
    nextAttemptAt(failure, row.attempts + 1, row.created_at, now);
  const abandoned = batch.filter((row) => dueOf(row) === null);
  const kept = batch.filter((row) => dueOf(row) !== null);
  const outcome = { last_attempt_at: now, error: failure.reason };
  const statements: Statement[] = [];
  if (abandoned.length > 0) {
    log.error({ channel: channel.name, alerts: abandoned.length, reason: failure.reason }, 'gave up on alerts');
    statements.push(outbox.recordAttempt(db, abandoned, { ...outcome, due_at: null }));
  }
  if (kept.length > 0) {
    // A grouped message is as urgent as the newest alert in it.
    const dueAt = dueOf(kept.at(-1) as outbox.DeliveryRow) as number;
    const subjectId = channelType(channel.type).groups ? undefined : oldest.subject_id;
    statements.push(
      outbox.recordAttempt(db, kept, { ...outcome, due_at: dueAt }),
      outbox.reschedule(db, channel.id, { direction: 'later', dueAt, subjectId }),
    );
  }
  return statements;
}

/** The update to the channel's row after these attempts. The lease is kept only if no pause is needed. */
function channelChanges(channel: ChannelRow, attempts: Attempt[], now: number): Partial<ChannelRow> {
  const failures = attempts.map(({ failure }) => failure);
  const unreachable = failures.every((failure) => failure?.verdict === 'retry');
  const pauseMs = Math.max(
    channelType(channel.type).gapMs,
    unreachable ? PAUSE_AFTER_FAILURE_MS : 0,
    ...failures.map(retryAfterOf),
  );
  return {
    last_attempt_at: now,
    last_error: failures.find(Boolean)?.reason ?? null,
    ...(pauseMs > 0 ? { lease_token: null, busy_until: now + pauseMs } : { busy_until: now + LEASE_MS }),
  };
}

/** Sends what is due on one channel, unless another node has its lease. */
export async function deliverToChannel(service: Service, channelId: string, signal?: AbortSignal): Promise<void> {
  const { db, now } = service;
  const lease = { channelId, token: randomHex(8) };
  let channel = await outbox.claimChannel(db, lease, now(), now() + LEASE_MS);
  if (!channel) return;
  const renew = (): Promise<unknown> =>
    db.attempt([outbox.underLease(db, lease, { busy_until: now() + LEASE_MS })], ROUTINE);
  // If a renewal fails, the lease expires, and the next write detects that.
  const renewal = setInterval(() => renew().catch(() => {}), RENEW_EVERY_MS);
  try {
    const context = sendContextFor(service, await findTenant(db, 'id', channel.tenant_id));
    while (channel?.lease_token) {
      const leased: ChannelRow = channel;
      const { batches, idleUntil } = await nextBatches(service, leased);
      if (batches.length === 0 || signal?.aborted) {
        await db.attempt([outbox.underLease(db, lease, { lease_token: null, busy_until: idleUntil })], ROUTINE);
        return;
      }
      const attempts = await Promise.all(batches.map((batch) => attempt(service, leased, batch, context)));
      const at = now();
      const records = attempts.flatMap((one) => record(service, leased, one, at));
      const fence = outbox.underLease(db, lease, channelChanges(leased, attempts, at));
      const gone = attempts.some(({ failure }) => failure?.verdict === 'gone');
      const disable = gone ? [changeStatus(db, leased, 'active', 'disabled')] : [];
      // The channel's row is written before its deliveries, as everywhere, so that PostgreSQL meets no deadlock.
      const outcomes = await db.attempt([...disable, fence, ...records], ROUTINE);
      channel = outcomes?.[disable.length]?.rows[0] as ChannelRow | undefined;
    }
  } finally {
    clearInterval(renewal);
  }
}
