import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../../base/time.ts';
import type { Service } from '../../../service/context.ts';
import { type Claim, claimConfirming, claimDue, releaseClaim, runClaim } from '../../../service/monitors/leases.ts';
import { sendHeartbeat } from '../../../service/monitors/watchdog.ts';
import { MAX_RUNNING_CHECKS } from '../../../service/slots.ts';

const TICK_MS = 250;
/** An event loop that lags this much shows that the process has more work than time. */
const BUSY_MS = 100;
const LOOP_SAMPLE_MS = 50;
/** How often a check waits for the event loop: to connect, in the TLS handshake, and for each request. */
const WAITS_IN_A_CHECK = 10;
const MIN_PER_TICK = 10;
const MAX_PER_TICK = 200;
/** Long enough for most running checks to end and close their sessions. */
const STOP_TIMEOUT_MS = 3000;

/** Claims monitors just before they are due and starts each on time. The more it lags, the fewer it claims. */
export class Scheduler {
  private readonly running = new Map<Claim, Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly loopDelay = monitorEventLoopDelay({ resolution: LOOP_SAMPLE_MS });
  private readonly loop: Promise<void>;
  private perTick = MIN_PER_TICK;
  private lag = { ticks: 0, totalMs: 0 };
  private failing = false;
  /** The last tick may have left due monitors unclaimed. */
  private isBehind = false;
  private minute = { endsAt: 0, stored: 0, skipped: 0, failed: 0, late: 0 };

  constructor(
    private readonly service: Service,
    private readonly heartbeatUrl?: URL,
  ) {
    this.loopDelay.enable();
    this.loop = this.run();
  }

  /** Releases the monitors whose checks have not finished, so that the next start or another node goes on at once. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.loop;
    this.loopDelay.disable();
    await Promise.race([Promise.all(this.running.values()), sleep(STOP_TIMEOUT_MS, null, { ref: false })]);
    await Promise.allSettled([...this.running.keys()].map((claim) => releaseClaim(this.service, claim)));
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      // Without jitter, a node that always ticked just after another would find little left to claim.
      const nextTickAt = performance.now() + TICK_MS * (1 - Math.random() / 4);
      await this.tick();
      await sleep(Math.max(0, nextTickAt - performance.now()), null, { signal }).catch(() => {});
      const lagMs = Math.max(this.loopDelay.max / 1e6 - LOOP_SAMPLE_MS, performance.now() - nextTickAt);
      this.loopDelay.reset();
      this.lag = { ticks: this.lag.ticks + 1, totalMs: this.lag.totalMs + lagMs };
      if (lagMs > BUSY_MS)
        this.perTick = Math.max(MIN_PER_TICK, Math.ceil(this.perTick * Math.max(0.5, BUSY_MS / lagMs)));
      else this.perTick = Math.min(this.perTick + 10, MAX_PER_TICK);
    }
  }

  private async tick(): Promise<void> {
    const { service } = this;
    try {
      // Checks that wait at a crowded host must not keep those of other hosts from being claimed.
      const admitted = this.running.size - (service.admission?.waiting ?? 0);
      const capacity = Math.min(this.perTick, MAX_RUNNING_CHECKS - admitted);
      const urgent = this.isBehind && capacity > 0 ? await claimConfirming(service, capacity, TICK_MS) : [];
      this.startOnTime(urgent);
      const others = capacity > urgent.length ? await claimDue(service, capacity - urgent.length, TICK_MS) : [];
      this.startOnTime(others);
      const claimed = urgent.length + others.length;
      this.isBehind = claimed >= capacity;
      // An idle tick does not show that the process could handle more, so the limit stays near real use.
      this.perTick = Math.min(this.perTick, 2 * claimed + 20);
      if (this.failing) service.log.info({}, 'the scheduler can use the database again');
      this.failing = false;
      if (performance.now() >= this.minute.endsAt) this.endMinute();
    } catch (error) {
      if (!this.failing) service.log.error({ err: error }, 'the scheduler cannot claim monitors, and keeps trying');
      this.failing = true;
    }
  }

  private startOnTime(claims: Claim[]): void {
    const { service, lag: before } = this;
    const now = service.now();
    const ownDelayMs = (): number =>
      (WAITS_IN_A_CHECK * (this.lag.totalMs - before.totalMs)) / Math.max(1, this.lag.ticks - before.ticks);
    for (const [index, claim] of claims.entries()) {
      const untilDueMs = (claim.due_at ?? now) - now;
      if (untilDueMs < -MINUTE_MS) this.minute.late++;
      // Overdue checks are spread over the tick, so that a backlog does not start all at once.
      const delayMs = untilDueMs > 0 ? Math.min(untilDueMs, TICK_MS) : (index * TICK_MS) / claims.length;
      // A timer can fire a millisecond early, and three checks would then fall just short of `confirm_for`.
      const run = runClaim(service, claim, {
        start: sleep(delayMs + 1),
        ownDelayMs,
        stopping: this.stopping.signal,
      }).then((outcome) => {
        this.running.delete(claim);
        this.minute[outcome]++;
      });
      this.running.set(claim, run);
    }
  }

  private endMinute(): void {
    const { service, heartbeatUrl } = this;
    const { endsAt: _, ...counts } = this.minute;
    this.minute = { endsAt: performance.now() + MINUTE_MS, stored: 0, skipped: 0, failed: 0, late: 0 };
    const missed = counts.skipped + counts.failed + counts.late;
    if (missed > 0)
      service.log.warn(counts, 'some checks of the last minute were late or skipped: that lowers coverage, not uptime');
    if (heartbeatUrl && missed * 2 <= counts.stored) {
      sendHeartbeat(service, heartbeatUrl).catch((err) => service.log.error({ err }, 'the heartbeat failed'));
    }
  }
}
