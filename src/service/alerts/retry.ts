import type { Failure } from '../../alerts/channel.ts';
import { HOUR_MS } from '../../base/time.ts';
import type { DeliveryRow } from '../../store/outbox.ts';

const GIVE_UP_AFTER_MS = 72 * HOUR_MS;
/** About two hours of retries, even if an alert looks expired because the service was stopped or its clock jumped. */
const MIN_ATTEMPTS = 40;

/** How long the receiver asked us to wait, up to a day. */
export function retryAfterOf(failure: Failure | null): number {
  return Math.min(failure?.retryAfterMs ?? 0, 24 * HOUR_MS);
}

/** Each wait is a fifth longer than the last, so an alert is late by about a fifth of its receiver's outage. */
export function retryDelayMs(failure: Failure, attempts: number): number {
  const firstMs = failure.verdict === 'retry' ? 1000 : 5000;
  return Math.max(retryAfterOf(failure), Math.round(Math.min(firstMs * 1.2 ** (attempts - 1), HOUR_MS)));
}

/**
 * What becomes of a delivery whose attempt has just failed. `failed`: it delays no later alert any more, but is still
 * resent, since someone may fix the receiver. `abandoned`: it is not even resent, which never happens to the alert of
 * an open incident.
 */
export function fateOf(row: DeliveryRow, failure: Failure, now: number): 'pending' | 'failed' | 'abandoned' {
  const isOld = now - row.created_at > GIVE_UP_AFTER_MS;
  if (failure.verdict === 'retry' && !row.failed && !(isOld && row.attempts + 1 >= MIN_ATTEMPTS)) return 'pending';
  return isOld && (row.incident_id === null || row.resolves) ? 'abandoned' : 'failed';
}
