import { groupBy } from '../../base/memo.ts';
import { deliverToChannel } from '../../service/alerts/deliver-to-channel.ts';
import type { Service } from '../../service/context.ts';
import { type Claim, claimDue, claimOne, type Lease, priorityOf, runClaim } from '../../service/monitors/leases.ts';
import { selectDueChannels, selectNextSend } from '../../store/outbox.ts';
import { invocation, REQUESTS_AT_ONCE } from './invocation.ts';
import { type AlertJob, enqueue, inGroupsOf, type Message, type Queues, secondsUntil } from './queue.ts';
import { CRON_GAP_MS } from './settings.ts';

/** They run at once, within one invocation's connections. */
const CHECKS_PER_JOB = 4;
/** Checks that fall due this close together may share a job. */
const GROUP_WINDOW_MS = 5000;
/**
 * How far ahead a job queues checks between cron runs, which may come at any second. It covers every confirming check,
 * and leaves the next regular one, a minute away, for later, when it can share a job.
 */
const LOOK_AHEAD_MS = 45_000;
const CLAIMS_AT_ONCE = 500;
const MAX_CLAIMS = 20_000;

function checkMessages(service: Service, claims: readonly Claim[]): Message[] {
  const now = service.now();
  // A call to a location takes connections too, and does not go through the semaphore.
  const size = service.locations?.length ? 1 : CHECKS_PER_JOB;
  const dueAt = (claim: Claim): number => Math.max(claim.due_at ?? now, now);
  const windows = groupBy(claims, (claim) => (dueAt(claim) === now ? 0 : Math.ceil(dueAt(claim) / GROUP_WINDOW_MS)));
  return [...windows.values()]
    .flatMap((window) => inGroupsOf(size, window))
    .map((group) => ({
      body: { kind: 'check', leases: group.map(({ id, version }) => ({ id, version })) },
      delaySeconds: secondsUntil(Math.max(...group.map(dueAt)), now),
    }));
}

async function queueChecks(service: Service, { JOBS, CHORES }: Queues, until: number): Promise<void> {
  for (let claimed = 0; claimed < MAX_CLAIMS; claimed += CLAIMS_AT_ONCE) {
    const claims = await claimDue(service, CLAIMS_AT_ONCE, until - service.now());
    // Checks that hang share no job and no queue with the others, so they take neither their connections nor their turn.
    const byQueue = groupBy(claims, (claim) => (priorityOf(claim).hangs ? CHORES : JOBS));
    await Promise.all([...byQueue].map(([queue, own]) => enqueue(queue, checkMessages(service, own))));
    if (claims.length < CLAIMS_AT_ONCE) return;
  }
}

/** A job for each channel. Those that fail, and may hang, take the slow queue and so hold up no other. */
async function queueAlerts({ JOBS, CHORES }: Queues, jobs: readonly AlertJob[], delaySeconds = 0): Promise<void> {
  const messages = (failing: boolean): Message[] =>
    jobs
      .filter(({ isFailing }) => isFailing === failing)
      .map((job) => ({ body: { kind: 'alert', ...job }, delaySeconds }));
  await Promise.all([enqueue(JOBS, messages(false)), enqueue(CHORES, messages(true))]);
}

/** Queues the alerts that are due, and the checks that fall due within about `aheadMs`, each for its own time. */
export async function queueDue(service: Service, queues: Queues, aheadMs = LOOK_AHEAD_MS): Promise<void> {
  // Whole windows are claimed, so that their checks are not split among more jobs than needed.
  const until = Math.ceil((service.now() + aheadMs) / GROUP_WINDOW_MS) * GROUP_WINDOW_MS;
  const channels = await selectDueChannels(service.db, service.now());
  const alerts = channels.map(({ id, last_error }) => ({ channelId: id, isFailing: last_error !== null }));
  await Promise.all([queueAlerts(queues, alerts), queueChecks(service, queues, until)]);
}

export async function runChecks(service: Service, queues: Queues, leases: readonly Lease[]): Promise<void> {
  await Promise.all(
    leases.map(async ({ id, version }) => {
      const claim = await claimOne(service, id, version);
      if (claim) await runClaim(service, claim);
    }),
  );
  // Neither an alert nor the check that confirms a failure should wait for the cron.
  await queueDue(service, queues);
}

export async function sendAlerts(service: Service, queues: Queues, { channelId, isFailing }: AlertJob): Promise<void> {
  const { db, now } = service;
  const due = await selectNextSend(db, channelId);
  // In these cases another job has served the channel meanwhile, and has queued the next attempt.
  if (!due || due.at > now() || (due.isFailing && !isFailing)) return;
  await deliverToChannel(service, channelId, invocation().signal(CRON_GAP_MS), REQUESTS_AT_ONCE);
  const next = await selectNextSend(db, channelId);
  if (next && next.at < now() + CRON_GAP_MS) {
    await queueAlerts(queues, [{ channelId, isFailing: next.isFailing }], secondsUntil(next.at, now()));
  }
}
