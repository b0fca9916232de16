import { HOUR_MS, MINUTE_MS } from '../base/time.ts';
import type { Status } from '../probe/vocabulary.ts';
import type { LocationResult } from './health.ts';
import type { IncidentStates } from './incident-state.ts';
import { type DelayCause, isOverdue, overdueAfterMs, whyNotCounted } from './overdue.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { recheckGapMs } from './stability.ts';

export const MAX_RETRY_AFTER_MS = HOUR_MS;
/** A server that is down must not be able to delay its own alert with a long `Retry-After`. */
const MAX_RETRY_AFTER_WHEN_FAILING_MS = 30_000;
const MAX_RECHECKS = 12;
/** Two checks resolve an incident of overdue checks, and a daily monitor should not wait a day for the second. */
const MAX_GAP_WHILE_OVERDUE_MS = 5 * MINUTE_MS;

/** A point in the interval that is fixed for each monitor and spread evenly over many (FNV-1a). */
function phaseOf(id: string, intervalMs: number): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x01000193);
  return Math.floor(((Math.imul(hash ^ (hash >>> 16), 0x9e3779b1) >>> 0) / 2 ** 32) * intervalMs);
}

/** The monitor's first scheduled time at or after `earliest`. Times that were missed are skipped. */
export function nextScheduledAt(id: string, intervalMs: number, earliest: number): number {
  const phase = phaseOf(id, intervalMs);
  return phase + Math.ceil((earliest - phase) / intervalMs) * intervalMs;
}

/** Whether a first failure, or the end of an outage that is not flapping, is waiting to be confirmed. */
function awaitsConfirmation(states: IncidentStates, notBefore: number): boolean {
  const suspected = Object.values(states).some(
    (state) => !state?.incident && state?.suspicion && state.suspicion.since > notBefore,
  );
  const { good, flapping } = states.outage ?? {};
  return suspected || Boolean(good && !flapping && good.since > notBefore);
}

interface LastCheck {
  startedAt: number;
  endedAt: number;
  status: Status | null;
  retryAfterMs: number | null;
}

export function nextCheckAt(id: string, settings: MonitorSettings, states: IncidentStates, last: LastCheck): number {
  const intervalMs = Math.min(
    Math.round(settings.interval * 1000),
    isOverdue(states.blind) ? MAX_GAP_WHILE_OVERDUE_MS : Infinity,
  );
  const throttled = last.status === 'inconclusive';
  const maxWaitMs = throttled ? MAX_RETRY_AFTER_MS : Math.max(intervalMs, MAX_RETRY_AFTER_WHEN_FAILING_MS);
  const earliest = last.endedAt + Math.ceil(Math.min(last.retryAfterMs ?? 0, maxWaitMs));
  const scheduledAt = nextScheduledAt(id, intervalMs, Math.max(earliest, last.startedAt + intervalMs / 2));

  const gapMs = recheckGapMs(settings, states);
  if (throttled || gapMs >= intervalMs) return scheduledAt;
  const shouldRecheck = awaitsConfirmation(states, last.startedAt - MAX_RECHECKS * recheckGapMs(settings));
  return shouldRecheck ? Math.max(earliest, last.startedAt + gapMs) : scheduledAt;
}

/** What the scheduler stores about a monitor's next check. */
export interface NextCheck {
  /** Null while paused. */
  dueAt: number | null;
  /** 1 if an alert is waiting for it, so that it goes before other checks. */
  confirming: number;
  /** Null if the last check did not count, and so does not put off the time at which the monitor is overdue. */
  overdueAfterMs: number | null;
  delayCause: DelayCause | null;
}

export function planNextCheck(
  id: string,
  settings: MonitorSettings,
  states: IncidentStates,
  last: LastCheck,
  locationResults: readonly LocationResult[],
): NextCheck {
  const dueAt = settings.paused ? null : nextCheckAt(id, settings, states, last);
  const notCounted = whyNotCounted(locationResults);
  const allowedMs = overdueAfterMs(settings);
  const waitsTooLong = dueAt !== null && dueAt - last.endedAt >= allowedMs - settings.timeout;
  const longestConfirmationMs = MAX_RECHECKS * Math.max(settings.interval, settings.confirm_for) * 1000;
  return {
    dueAt,
    confirming: Number(awaitsConfirmation(states, last.startedAt - longestConfirmationMs)),
    overdueAfterMs: notCounted ? null : allowedMs,
    delayCause: notCounted ?? (last.retryAfterMs && waitsTooLong ? 'throttled' : null),
  };
}
