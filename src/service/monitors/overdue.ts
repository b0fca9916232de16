import { MINUTE_MS, sleep } from '../../base/time.ts';
import { overdueAfterMs, withOverdueChecks } from '../../health/overdue.ts';
import { isInMaintenance } from '../../health/silence.ts';
import type { Statement } from '../../store/database.ts';
import { updateMonitorRow } from '../../store/monitors.ts';
import { type OverdueRow, selectOverdue, setOverdueAt, tickRunningClock } from '../../store/overdue.ts';
import type { Service } from '../context.ts';
import { newId } from '../ids.ts';
import { announce } from './announce.ts';
import { withPlanInterval } from './leases.ts';
import { rankOf, toMonitor } from './monitor.ts';

const MONITORS_PER_BATCH = 100;

/** The statements that deal with one overdue monitor. They always move its `overdue_at` past `runningMs`. */
async function planOverdue(service: Service, row: OverdueRow, runningMs: number): Promise<Statement[]> {
  const { db } = service;
  const now = service.now();
  const monitor = withPlanInterval(service, row, toMonitor(service, row));
  const { settings, progress } = monitor;
  const allowedMs = overdueAfterMs(settings);
  const lookAgainIn = (ms: number): Statement => setOverdueAt(db, row, runningMs + ms);
  if (row.overdue_at === 0) return [lookAgainIn(allowedMs)];
  if (isInMaintenance(progress.health, settings, now)) return [lookAgainIn(MINUTE_MS)];

  // Without a stored cause, no node has come round to the check.
  const lapse = { cause: row.delay_cause ?? 'overloaded', since: now - allowedMs, now };
  const update = withOverdueChecks(progress.health, lapse, () => newId('inc'));
  if (!update) return [lookAgainIn(allowedMs)];
  const after = { ...monitor, progress: { ...progress, health: update.health } };
  return [
    // This takes the lease from a check that is waiting or running, since that would store a state without the incident.
    updateMonitorRow(db, row, {
      progress: JSON.stringify(after.progress),
      state_rank: rankOf(after),
      claim_at: row.due_at,
    }),
    lookAgainIn(allowedMs),
    ...(await announce(service, after, update)),
  ];
}

/**
 * Opens an incident for each running monitor that has gone too long without a counted check. It needs nothing but the
 * database, so it works when no check can run. Call it regularly: a gap of over `maxGapMs` counts as a stop of the
 * service, during which no monitor falls overdue.
 */
export async function markOverdue(service: Service, maxGapMs: number, signal?: AbortSignal): Promise<void> {
  const { db, log } = service;
  const runningMs = await tickRunningClock(db, service.now(), maxGapMs);
  while (!signal?.aborted) {
    const rows = await selectOverdue(db, runningMs, MONITORS_PER_BATCH);
    const plans = await Promise.all(
      rows.map((row) =>
        planOverdue(service, row, runningMs).catch((err) => {
          log.error({ err, monitor: row.id }, 'an overdue monitor could not be read');
          return [setOverdueAt(db, row, runningMs + MINUTE_MS)];
        }),
      ),
    );
    // One monitor that was claimed meanwhile undoes the whole batch. It is found again by the next call.
    if (!(await db.attempt(plans.flat()))) for (const plan of plans) if (!signal?.aborted) await db.attempt(plan);
    if (rows.length < MONITORS_PER_BATCH) return;
    await sleep(0);
  }
}
