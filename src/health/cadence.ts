import { DAY_MS, HOUR_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { ErrorCode } from '../probe/vocabulary.ts';

const MIN_GAP_MS = 6 * HOUR_MS;
const RECENT_CHANGE_MS = 3 * DAY_MS;
const NOT_MCP_GAP_MS = 3 * DAY_MS;
export const MAX_GAP_MS = 7 * DAY_MS;
const MAX_RETRY_AFTER_MS = 90 * DAY_MS;

/** After the first and second failed visit to a server that was working, so that a blip or an outage is soon known. */
const CONFIRMING_GAPS_MS = [HOUR_MS, MIN_GAP_MS];

/** A gateway sends these when the server behind it does not respond: 502 to 504, and Cloudflare's 520 to 530. */
const GATEWAY_ERROR = /\bHTTP (50[2-4]|52\d|530)\b/;

const NO_RESPONSE: readonly (ErrorCode | undefined)[] = ['dns_error', 'connection_error', 'tls_error', 'timeout'];

/** What the crawler remembers of an endpoint to time its visits. */
export interface Cadence {
  /** How many visits in a row got no response. */
  silences: number;
  /** When its tools or its authorization last changed. */
  changedAt: number | null;
}

interface Visit extends Pick<CheckResult, 'status' | 'error'> {
  at: number;
  changed: boolean;
  /** How many visits in a row, this one included, have failed without yet confirming that it stopped working. */
  unconfirmedFailures: number;
  retryAfterMs: number | null;
  /** Jitter from 0 to 1, fixed for each endpoint, so that endpoints found together do not stay due together. */
  spread: number;
}

export const FIRST_CADENCE: Cadence = { silences: 0, changedAt: null };

function gotNoResponse({ status, error }: Visit): boolean {
  const isGatewayError = error?.code === 'http_server_error' && GATEWAY_ERROR.test(error.message);
  return status === 'down' && (isGatewayError || NO_RESPONSE.includes(error?.code));
}

function gapAfter({ silences, changedAt }: Cadence, { status, at, spread, unconfirmedFailures }: Visit): number {
  const confirmingGapMs = CONFIRMING_GAPS_MS[unconfirmedFailures - 1];
  if (confirmingGapMs) return confirmingGapMs;
  if (silences > 0) return Math.min(MIN_GAP_MS * 2 ** (silences - 1), MAX_GAP_MS);
  if (status === 'down' || status === 'inconclusive') return NOT_MCP_GAP_MS;
  if (changedAt !== null && at - changedAt < RECENT_CHANGE_MS) return MIN_GAP_MS;
  // Just under a day, so that a crawl which runs once a day finds everything due.
  return DAY_MS - Math.round(((1 + spread) * HOUR_MS) / 2);
}

/** How long to wait until the next visit. */
export function nextVisit(before: Cadence, visit: Visit): { cadence: Cadence; gapMs: number } {
  const cadence = {
    silences: gotNoResponse(visit) ? before.silences + 1 : 0,
    changedAt: visit.changed ? visit.at : before.changedAt,
  };
  return { cadence, gapMs: Math.max(gapAfter(cadence, visit), cappedRetryAfterMs(visit.retryAfterMs)) };
}

/** How much of a `Retry-After` the crawler honours. */
export function cappedRetryAfterMs(retryAfterMs: number | null): number {
  return Math.min(Math.ceil(retryAfterMs ?? 0), MAX_RETRY_AFTER_MS);
}
