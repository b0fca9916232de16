import { MINUTE_MS } from '../../base/time.ts';
import type { DelayCause } from '../../health/overdue.ts';
import { nextScheduledAt } from '../../health/schedule.ts';
import { OverloadedError } from '../../net/errors.ts';
import type { Priority } from '../../net/slot-queue.ts';
import type { CheckResult } from '../../probe/result.ts';
import {
  type Claim,
  claimConfirmingRows,
  claimDueRows,
  claimRow,
  type Lease,
  releaseLease,
  renewLease,
} from '../../store/monitor-leases.ts';
import { CLOCK_TOLERANCE_MS } from '../../store/rewind.ts';
import { type Service, serviceForMonitor, withBytePool } from '../context.ts';
import { planOf } from '../plans.ts';
import { withSlot } from '../slots.ts';
import { judgeRound } from './check.ts';
import { type CheckSummary, type Monitor, toMonitor } from './monitor.ts';
import { observeRound, type Round } from './observe.ts';

export type { Claim, Lease };

/** Without this limit, one busy moment could delay a daily monitor's first or confirming check by hours. */
const MAX_WAIT_AFTER_SKIP_MS = 5 * MINUTE_MS;

/** A server whose check took this long counts as one that hangs, even if it answered in the end. */
const HANGS_AFTER_MS = 5000;

/** After a wait this long for a slot, the monitor may have changed, so its lease is checked before anything is sent. */
const LONG_WAIT_MS = 1000;

/** A second run of such a write finds the lease's version changed, or takes a lease that then runs out. */
const LEASE_WRITE = { routine: true, repeatable: true };

/** What the scheduler tells each check that it runs. */
interface Timing {
  /** Resolves when it is time to probe. */
  start?: Promise<void>;
  /** About how much of the check's time went by because this process was too busy to read its answers. */
  ownDelayMs?: () => number;
  /** Once it is aborted, a check that has not begun is released. One that began now might not close its session. */
  stopping?: AbortSignal;
}

/** Short, so that a dead node's monitors move on within two intervals. A check that takes longer renews it. */
export function leaseMsFor(intervalSeconds: number): number {
  return Math.round(Math.min(Math.max(intervalSeconds, 5), 30) * 1000);
}

async function claimWith(
  rows: typeof claimDueRows,
  service: Service,
  limit: number,
  aheadMs: number,
): Promise<Claim[]> {
  const now = service.now();
  return (await service.db.write(rows(service.db, { now, until: now + aheadMs, limit }), LEASE_WRITE)).rows;
}

/** Claims up to `limit` monitors that are due now or within `aheadMs`. Each must go to `runClaim` or be released. */
export function claimDue(service: Service, limit: number, aheadMs = 0): Promise<Claim[]> {
  return claimWith(claimDueRows, service, limit, aheadMs);
}

/** As `claimDue`, but only monitors whose next check confirms a failure or a recovery. */
export function claimConfirming(service: Service, limit: number, aheadMs = 0): Promise<Claim[]> {
  return claimWith(claimConfirmingRows, service, limit, aheadMs);
}

/** Takes over a monitor's lease. Given a version, it takes over only that lease, so a queue message can carry a claim. */
export async function claimOne(service: Service, id: string, version: number | null = null): Promise<Claim | null> {
  return (await service.db.write(claimRow(service.db, id, version, service.now()), LEASE_WRITE)).rows[0] ?? null;
}

/** Lets another node, or the next start, take the monitor at once. */
export async function releaseClaim(
  service: Service,
  claim: Claim,
  dueAt = claim.due_at,
  delayCause: DelayCause | null = null,
): Promise<void> {
  const { id, version } = claim;
  await service.db.write(releaseLease(service.db, { id, version, dueAt, delayCause, now: service.now() }), LEASE_WRITE);
}

interface HeldLease {
  /** Asks the database, so it also notices an edit, a pause or a deletion. */
  renew(): Promise<boolean>;
  /** Stops renewing, and says whether the lease was renewed in time all along. */
  end(): boolean;
}

function keepLeaseAlive(service: Service, { id, version, lease_ms, claim_at }: Claim): HeldLease {
  let until = claim_at ?? service.now() + lease_ms;
  const renew = async (): Promise<boolean> => {
    const now = service.now();
    if (now > until) return false;
    const { changes } = await service.db.write(renewLease(service.db, { id, version, now }), LEASE_WRITE);
    until = now + lease_ms;
    return changes > 0;
  };
  // After a failure the lease runs out, and the scheduler has logged the cause.
  const timer = setInterval(() => renew().catch(() => {}), lease_ms / 3);
  return {
    renew,
    end() {
      clearInterval(timer);
      // If the clock was set back during the check, its start and end times do not fit together.
      return service.now() <= until && service.now() >= until - lease_ms - CLOCK_TOLERANCE_MS;
    },
  };
}

/** A tenant that moves to a smaller plan keeps its monitors, but at no less than that plan's shortest interval. */
export function withPlanInterval(service: Service, owner: { plan: string }, monitor: Monitor): Monitor {
  const interval = planOf(service, owner).fastestIntervalMs / 1000;
  return interval > monitor.settings.interval ? { ...monitor, settings: { ...monitor.settings, interval } } : monitor;
}

export function priorityOf({ brief, confirming }: Pick<Claim, 'brief' | 'confirming'>): Priority {
  const last: CheckSummary | null = brief === null ? null : JSON.parse(brief);
  return {
    confirming: confirming === 1,
    hangs: last !== null && (last.code === 'timeout' || last.latencyMs >= HANGS_AFTER_MS),
    lastCheckedAt: last ? Date.parse(last.checkedAt) : 0,
  };
}

interface ClaimOutcome {
  result: CheckResult | null;
  /** False when the lease was lost or ran out, so that nothing was written. */
  stored: boolean;
}

/** Checks a claimed monitor and stores the outcome. If it cannot be checked it is tried again later. */
export async function checkClaim(service: Service, claim: Claim, timing: Timing = {}): Promise<ClaimOutcome> {
  const owner = { plan: claim.plan, privateNetwork: claim.private_network === 1 };
  const monitor = withPlanInterval(service, owner, toMonitor(service, claim));
  await timing.start;
  // The process was stalled until the lease ran out, so another node may be running this check now.
  if (claim.claim_at !== null && service.now() > claim.claim_at) return { result: null, stored: false };
  const lease = keepLeaseAlive(service, claim);
  try {
    const url = new URL(monitor.settings.url);
    const account = { id: claim.tenant_id, plan: claim.plan };
    const queuedAt = service.now();
    const observe = async (admitted: Service): Promise<Round | null> => {
      const isLost = service.now() - queuedAt >= LONG_WAIT_MS && !(await lease.renew());
      return isLost || timing.stopping?.aborted ? null : observeRound(admitted, owner, monitor);
    };
    const checked = await withBytePool(serviceForMonitor(service, owner, url), async (metered) => {
      const round = await withSlot(metered, account, url, observe, priorityOf(claim));
      return round && judgeRound(service, claim, monitor, round);
    });
    if (!checked) {
      lease.end();
      await releaseClaim(service, claim);
      return { result: null, stored: false };
    }
    const { result, statements, routine } = checked;
    if (result?.error?.code === 'timeout' && (timing.ownDelayMs?.() ?? 0) > monitor.settings.timeout / 2) {
      throw new OverloadedError('The timeout may be our own delay.');
    }
    // If the process stalled until the lease ran out, the result reflects the stall and not the target.
    if (!lease.end()) return { result, stored: false };
    const options = { ...LEASE_WRITE, routine, deferrable: routine && timing.start !== undefined };
    return { result, stored: (await service.db.attempt(statements, options)) !== null };
  } catch (error) {
    lease.end();
    const { interval, paused } = monitor.settings;
    const gapMs = Math.min(Math.round(interval * 1000), MAX_WAIT_AFTER_SKIP_MS);
    const dueAt = paused ? null : nextScheduledAt(claim.id, gapMs, service.now() + 1000);
    const cause = error instanceof OverloadedError ? error.reason : 'failed';
    // If this fails too, the lease runs out by itself.
    await releaseClaim(service, claim, dueAt, cause).catch(() => {});
    throw error;
  }
}

/** `skipped`: we were too busy, or lost the lease. That costs coverage and says nothing about the target. */
type RunOutcome = 'stored' | 'skipped' | 'failed';

/** One scheduled check. It never throws. */
export async function runClaim(service: Service, claim: Claim, timing?: Timing): Promise<RunOutcome> {
  try {
    return (await checkClaim(service, claim, timing)).stored ? 'stored' : 'skipped';
  } catch (error) {
    if (error instanceof OverloadedError) return 'skipped';
    service.log.error({ err: error, monitor: claim.id }, 'a scheduled check could not be made or stored');
    return 'failed';
  }
}
