import { groupBy } from '../../drift/memo.ts';
import { serveChannel } from '../../service/alerts/serve-channel.ts';
import type { Service } from '../../service/context.ts';
import { type Claim, claimDue, claimOne, type Lease, runClaim } from '../../service/monitors/leases.ts';
import { selectDueChannels, selectReadyAt } from '../../store/outbox.ts';
import { invocation } from './invocation.ts';
import { enqueue, inGroupsOf, type JobQueue, type Message, secondsUntil } from './queue.ts';
import { CRON_GAP_MS } from './settings.ts';

/** They run at once, within one invocation's connections. */
const CHECKS_IN_A_JOB = 4;
/** Checks that fall due this close together may share a job. */
const SLOT_MS = 5000;
const CLAIMS_AT_ONCE = 500;
const MOST_CLAIMS = 20_000;

function checkMessages(claims: readonly Claim[], now: number): Message[] {
  const dueAt = (claim: Claim): number => Math.max(claim.due_at ?? now, now);
  const slots = groupBy(claims, (claim) => Math.ceil((dueAt(claim) - now) / SLOT_MS));
  return [...slots.values()]
    .flatMap((slot) => inGroupsOf(CHECKS_IN_A_JOB, slot))
    .map((group) => ({
      body: { kind: 'check', leases: group.map(({ id, version }) => ({ id, version })) },
      delaySeconds: secondsUntil(Math.max(...group.map(dueAt)), now),
    }));
}

async function queueChecks(service: Service, queue: JobQueue): Promise<void> {
  for (let claimed = 0; claimed < MOST_CLAIMS; claimed += CLAIMS_AT_ONCE) {
    const untilNextCron = CRON_GAP_MS - (service.now() % CRON_GAP_MS);
    const claims = await claimDue(service, CLAIMS_AT_ONCE, untilNextCron);
    await enqueue(queue, checkMessages(claims, service.now()));
    if (claims.length < CLAIMS_AT_ONCE) return;
  }
}

/** A job for each channel, so that a receiver that hangs takes no other's connections. */
async function queueAlerts({ db, now }: Service, queue: JobQueue): Promise<void> {
  const channels = await selectDueChannels(db, now());
  await enqueue(
    queue,
    channels.map(({ id }) => ({ body: { kind: 'alert', channelId: id } })),
  );
}

/** Queues the alerts that are due, and the checks that fall due before the next cron run, each for its own time. */
export async function queueDue(service: Service, queue: JobQueue): Promise<void> {
  await Promise.all([queueAlerts(service, queue), queueChecks(service, queue)]);
}

export async function runChecks(service: Service, queue: JobQueue, leases: readonly Lease[]): Promise<void> {
  await Promise.all(
    leases.map(async ({ id, version }) => {
      const claim = await claimOne(service, id, version);
      if (claim) await runClaim(service, claim);
    }),
  );
  // Neither an alert nor the check that confirms a failure should wait for the cron.
  await queueDue(service, queue);
}

export async function sendAlerts(service: Service, queue: JobQueue, channelId: string): Promise<void> {
  const { db, now } = service;
  // A channel that is not ready has been served by another job, which also comes back to it.
  if (((await selectReadyAt(db, channelId)) ?? Infinity) > now()) return;
  await serveChannel(service, channelId, invocation().signal(CRON_GAP_MS));
  const delaySeconds = secondsUntil((await selectReadyAt(db, channelId)) ?? Infinity, now());
  if (delaySeconds * 1000 < CRON_GAP_MS) await enqueue(queue, [{ body: { kind: 'alert', channelId }, delaySeconds }]);
}
