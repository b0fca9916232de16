import { channelType } from '../../alerts/channel-types.ts';
import { findTenant } from '../../store/accounts.ts';
import { type ChannelRow, changeStatus, noteAttempt } from '../../store/channels.ts';
import * as outbox from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';
import { type Attempt, attempt, recordAttempt, wasSent } from './attempt.ts';
import { type Batch, nextGroup } from './batches.ts';
import { sendContextFor } from './channel-rows.ts';
import { retryAfterOf } from './retry.ts';

/** The lease is short, and is renewed while a message is in flight, so a crash delays an alert by no more than this. */
export const LEASE_MS = 5000;
const RENEW_EVERY_MS = 1000;
const LOOK_AGAIN_MS = 1000;
/** How many messages a webhook gets at once to begin with. Each success allows one more, and each failure one fewer. */
const INITIAL_CONCURRENCY = 4;
const PAUSE_AFTER_FAILURE_MS = 1000;

/** Renews the lease and stores the finished attempts. Returns the channel as it is now, unless the lease was lost. */
async function saveAttempts(
  service: Service,
  lease: outbox.Lease,
  attempts: Attempt[],
): Promise<ChannelRow | undefined> {
  const { db } = service;
  const now = service.now();
  const fence = outbox.underLease(db, lease, { busy_until: now + LEASE_MS });
  const last = attempts.findLast(wasSent);
  const gone = attempts.find(({ failure }) => failure?.verdict === 'gone');
  // The channel's row is written before its deliveries, as everywhere, so that PostgreSQL meets no deadlock.
  const ofChannel = [
    ...(last ? [noteAttempt(db, last.channel, now, last.failure?.reason ?? null)] : []),
    ...(gone ? [changeStatus(db, gone.channel, 'active', 'disabled')] : []),
  ];
  const ofDeliveries = attempts.flatMap((one) => recordAttempt(service, one, now));
  const outcomes = await db.attempt([...ofChannel, fence, ...ofDeliveries, outbox.dropOutdated(db, lease)], {
    routine: true,
  });
  return outcomes?.[ofChannel.length]?.rows[0] as ChannelRow | undefined;
}

/** The messages in flight to one channel: at most one for each subject, which keeps a subject's alerts in order. */
class Flights {
  readonly subjects = new Set<string>();
  private finished: Attempt[] = [];
  private wake = (): void => {};

  add(batch: Batch, made: Promise<Attempt>): void {
    this.subjects.add(batch[0].subject_id);
    made.then((one) => {
      this.finished.push(one);
      this.wake();
    });
  }

  /** The attempts that have finished. Waits for one, but not so long that other alerts which become due would be late. */
  async takeFinished(): Promise<Attempt[]> {
    if (this.finished.length === 0) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, LOOK_AGAIN_MS);
      });
      clearTimeout(timer);
    }
    const attempts = this.finished.splice(0);
    for (const { batch } of attempts) this.subjects.delete(batch[0].subject_id);
    return attempts;
  }
}

/** Sends until nothing is due, the receiver needs a pause, or the lease is lost. */
async function sendUnderLease(
  service: Service,
  lease: outbox.Lease,
  claimed: ChannelRow,
  { signal, maxConcurrency }: { signal?: AbortSignal; maxConcurrency: number },
): Promise<void> {
  const { db, now } = service;
  let channel: ChannelRow | undefined = claimed;
  const context = sendContextFor(service, await findTenant(db, 'id', channel.tenant_id));
  const { groups, gapMs } = channelType(channel.type);
  const flights = new Flights();
  let concurrency = gapMs > 0 ? 1 : INITIAL_CONCURRENCY;
  /** Once this is set, nothing more is sent under this lease. */
  let pauseUntil = 0;

  async function nextBatches(leased: ChannelRow): Promise<Batch[]> {
    const limit = concurrency - flights.subjects.size;
    if (limit <= 0 || pauseUntil > 0 || signal?.aborted) return [];
    if (!groups) {
      const rows = await outbox.selectDue(db, leased.id, { now: now(), limit, except: [...flights.subjects] });
      return rows.map((row) => [row]);
    }
    const group = await nextGroup(service, leased);
    if (typeof group !== 'number') return [group];
    pauseUntil = group;
    return [];
  }

  while (channel) {
    for (const batch of await nextBatches(channel)) flights.add(batch, attempt(service, channel, batch, context));
    if (flights.subjects.size === 0) {
      const released = { lease_token: null, busy_until: Math.max(pauseUntil, now()) };
      await db.attempt([outbox.underLease(db, lease, released)], { routine: true });
      return;
    }
    const attempts = await flights.takeFinished();
    for (const { failure } of attempts.filter(wasSent)) {
      concurrency = Math.min(concurrency + (failure ? -1 : 1), maxConcurrency);
      const pauseMs = Math.max(gapMs, retryAfterOf(failure), concurrency <= 0 ? PAUSE_AFTER_FAILURE_MS : 0);
      if (pauseMs > 0) pauseUntil = Math.max(pauseUntil, now() + pauseMs);
    }
    channel = await saveAttempts(service, lease, attempts);
  }
}

/** Sends what is due on one channel, unless another node has its lease. */
export async function deliverToChannel(
  service: Service,
  channelId: string,
  signal: AbortSignal | undefined,
  maxConcurrency: number,
): Promise<void> {
  const { db, now } = service;
  const lease = { channelId, token: randomHex(8) };
  const channel = await outbox.claimChannel(db, lease, now(), now() + LEASE_MS);
  if (!channel) return;
  const renew = (): Promise<unknown> =>
    db.attempt([outbox.underLease(db, lease, { busy_until: now() + LEASE_MS })], { routine: true });
  // If a renewal fails, the lease expires, and the next write detects that.
  const renewal = setInterval(() => renew().catch(() => {}), RENEW_EVERY_MS);
  await sendUnderLease(service, lease, channel, { signal, maxConcurrency }).finally(() => clearInterval(renewal));
}
