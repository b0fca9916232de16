import { DAY_MS, HOUR_MS } from '../base/time.ts';

/** Each bucket is 4% wider than the one before, which bounds the error of a percentile at 2%. */
const GROWTH = 1.04;

/** The latencies of one period that is still running. */
interface Histogram {
  start: number;
  maxMs: number;
  /** From bucket number to count. */
  buckets: Record<string, number>;
}

/** The current hour, and the earlier hours of the same day. */
export interface LatencyTally {
  hour: Histogram;
  day: Histogram;
}

export type LatencyPeriod = 'hour' | 'day';

export interface LatencySummary {
  period: LatencyPeriod;
  start: number;
  checks: number;
  p50Ms: number;
  p95Ms: number;
  p99Ms: number;
  maxMs: number;
}

const empty = (at: number, length: number): Histogram => ({ start: at - (at % length), maxMs: 0, buckets: {} });

function merged(into: Histogram, from: Omit<Histogram, 'start'>): Histogram {
  const buckets = { ...into.buckets };
  for (const [bucket, count] of Object.entries(from.buckets)) buckets[bucket] = (buckets[bucket] ?? 0) + count;
  return { start: into.start, maxMs: Math.max(into.maxMs, from.maxMs), buckets };
}

function summarize(period: LatencyPeriod, { start, maxMs, buckets }: Histogram): LatencySummary {
  // Keys that are whole numbers come in rising order.
  const counts = Object.entries(buckets);
  const checks = counts.reduce((sum, [, count]) => sum + count, 0);
  const percentile = (share: number): number => {
    let left = Math.ceil(checks * share);
    for (const [bucket, count] of counts) {
      left -= count;
      if (left <= 0) return Math.min(maxMs, Math.round(GROWTH ** Number(bucket)));
    }
    return maxMs;
  };
  return { period, start, checks, p50Ms: percentile(0.5), p95Ms: percentile(0.95), p99Ms: percentile(0.99), maxMs };
}

/** The hour and the day that are still running. */
export function runningSummaries({ hour, day }: LatencyTally): [LatencySummary, LatencySummary] {
  return [summarize('hour', hour), summarize('day', merged(day, hour))];
}

/** Counts one latency, and returns the summaries of the periods that ended before it. */
export function tallyLatency(
  before: LatencyTally | null,
  at: number,
  latencyMs: number,
): { tally: LatencyTally; finished: LatencySummary[] } {
  let { hour, day } = before ?? { hour: empty(at, HOUR_MS), day: empty(at, DAY_MS) };
  let finished: LatencySummary[] = [];
  if (at >= hour.start + HOUR_MS || at < hour.start) {
    const sameDay = day.start === empty(at, DAY_MS).start;
    finished = runningSummaries({ hour, day }).slice(0, sameDay ? 1 : 2);
    day = sameDay ? merged(day, hour) : empty(at, DAY_MS);
    hour = empty(at, HOUR_MS);
  }
  const bucket = Math.round(Math.log(Math.max(1, latencyMs)) / Math.log(GROWTH));
  return { tally: { hour: merged(hour, { maxMs: Math.round(latencyMs), buckets: { [bucket]: 1 } }), day }, finished };
}
