import type { Failure } from '../../alerts/channel.ts';
import { HOUR_MS } from '../../base/time.ts';

const GIVE_UP_AFTER_MS = 72 * HOUR_MS;
/** About two hours of retries, even if an alert looks expired because the service was stopped or its clock jumped. */
const MIN_ATTEMPTS = 40;

/** How long the receiver asked us to wait, up to a day. */
export function retryAfterOf(failure: Failure | null): number {
  return Math.min(failure?.retryAfterMs ?? 0, 24 * HOUR_MS);
}

/**
 * When to try again, or null to give up. `attempts` counts the one that has just failed. Each wait is a fifth longer
 * than the last, so an alert is late by about a fifth of its receiver's outage.
 */
export function nextAttemptAt(failure: Failure, attempts: number, createdAt: number, now: number): number | null {
  const expired = now - createdAt > GIVE_UP_AFTER_MS && attempts >= MIN_ATTEMPTS;
  if (failure.verdict !== 'retry' || expired) return null;
  return now + Math.max(retryAfterOf(failure), Math.round(Math.min(1000 * 1.2 ** (attempts - 1), HOUR_MS)));
}
