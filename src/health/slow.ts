import type { CheckResult } from '../probe/result.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Vote } from './verdict.ts';

/** The time to the end of the tool list, plus that of the calls. */
export function checkDurationMs({ latencyMs, calls = [] }: CheckResult): number {
  return calls.reduce((sum, call) => sum + (call.latencyMs ?? 0), latencyMs);
}

/** Only a check that passed says how fast the server is. */
export function slowVote(durationMs: number, outage: Vote, { slow_after: limitMs }: MonitorSettings): Vote {
  if (limitMs === null) return 'good';
  if (outage !== 'good') return null;
  if (durationMs <= limitMs) return 'good';
  const message = `Checks take longer than ${limitMs} ms. The latest took ${Math.round(durationMs)} ms.`;
  return { key: 'slow', code: 'slow', message };
}
