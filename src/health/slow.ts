import type { CheckResult } from '../probe/result.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Vote } from './verdict.ts';

/** The time to the end of the tool list, plus that of the calls which every check makes. */
function checkDurationMs({ latencyMs, calls = [] }: CheckResult, settings: MonitorSettings): number {
  const isRegular = (name: string): boolean => settings.calls.some((call) => call.name === name && !call.every);
  return calls.reduce((sum, call) => sum + (isRegular(call.name) ? (call.latencyMs ?? 0) : 0), latencyMs);
}

/** How long the check took, or null if that is within `slow_after`. */
export function slowDurationMs(result: CheckResult, settings: MonitorSettings): number | null {
  if (settings.slow_after === null) return null;
  const durationMs = checkDurationMs(result, settings);
  return durationMs > settings.slow_after ? Math.round(durationMs) : null;
}

/** Only a check that passed says how fast the server is. */
export function slowVote(result: CheckResult, outage: Vote, settings: MonitorSettings): Vote {
  const limitMs = settings.slow_after;
  if (limitMs === null) return 'good';
  if (outage !== 'good' || result.error?.code === 'credential_expired') return null;
  const durationMs = slowDurationMs(result, settings);
  if (durationMs === null) return 'good';
  const message = `Checks take longer than ${limitMs} ms. The latest took ${durationMs} ms.`;
  return { key: 'slow', code: 'slow', message };
}
