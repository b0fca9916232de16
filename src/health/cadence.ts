import { DAY_MS, HOUR_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { ErrorCode } from '../probe/vocabulary.ts';

const MIN_GAP_MS = 6 * HOUR_MS;
const ALERT_PERIOD_MS = 3 * DAY_MS;
const NOT_MCP_GAP_MS = 3 * DAY_MS;
export const MAX_GAP_MS = 7 * DAY_MS;
const MAX_RETRY_AFTER_MS = 90 * DAY_MS;

const NO_ANSWER: readonly (ErrorCode | undefined)[] = ['dns_error', 'connection_error', 'tls_error', 'timeout'];

/** What the crawler remembers of an endpoint to time its visits. */
export interface Cadence {
  /** Visits in a row that got no answer. */
  silences: number;
  /** When its tools or its sign-in last changed. */
  changedAt: number | null;
}

interface Visit extends Pick<CheckResult, 'status' | 'error'> {
  at: number;
  changed: boolean;
  retryAfterMs: number | null;
  /** From 0 to 1, and the same at each visit: it moves endpoints that were found together apart. */
  spread: number;
}

export const FIRST_CADENCE: Cadence = { silences: 0, changedAt: null };

function gapAfter({ silences, changedAt }: Cadence, { status, at, spread }: Visit): number {
  if (silences > 0) return Math.min(MIN_GAP_MS * 2 ** (silences - 1), MAX_GAP_MS);
  if (status === 'down' || status === 'inconclusive') return NOT_MCP_GAP_MS;
  if (changedAt !== null && at - changedAt < ALERT_PERIOD_MS) return MIN_GAP_MS;
  // Just under a day, so that a crawl which runs once a day finds everything due.
  return DAY_MS - Math.round(((1 + spread) * HOUR_MS) / 2);
}

/** How long to stay away after a visit. */
export function nextVisit(before: Cadence, visit: Visit): { cadence: Cadence; gapMs: number } {
  const isSilent = visit.status === 'down' && NO_ANSWER.includes(visit.error?.code);
  const cadence = {
    silences: isSilent ? before.silences + 1 : 0,
    changedAt: visit.changed ? visit.at : before.changedAt,
  };
  return { cadence, gapMs: Math.max(gapAfter(cadence, visit), obeyed(visit.retryAfterMs)) };
}

/** How much of a `Retry-After` the crawler waits out. */
export function obeyed(retryAfterMs: number | null): number {
  return Math.min(Math.ceil(retryAfterMs ?? 0), MAX_RETRY_AFTER_MS);
}
