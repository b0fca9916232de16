import { isoTime } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { LocationResult } from './health.ts';
import type { Attempt } from './incident-state.ts';
import { withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { slowDurationMs } from './slow.ts';

// What is kept of a check as evidence for an incident.

/** What the server said in its own words, without the paths of URLs. */
export function ownerDetailsOf({ error, calls }: CheckResult, withCalls = true): Pick<Attempt, 'detail' | 'calls'> {
  const shown = withCalls && calls?.map((call) => ({ ...call, message: call.message && withoutPaths(call.message) }));
  return { ...(error?.detail && { detail: withoutPaths(error.detail) }), ...(shown && { calls: shown }) };
}

export function attemptOf(
  { location, result, offline }: LocationResult,
  at: number,
  settings: MonitorSettings,
): Attempt {
  const slowMs = result && !result.error ? slowDurationMs(result, settings) : null;
  return {
    location,
    checkedAt: result?.checkedAt ?? isoTime(at),
    status: offline ? 'offline' : (result?.status ?? 'unreachable'),
    code: result?.error?.code ?? null,
    message: result?.error ? withoutPaths(result.error.message) : null,
    latencyMs: result?.latencyMs ?? null,
    protocolVersion: result?.protocolVersion ?? null,
    toolsHash: result?.toolsHash ?? null,
    ...(slowMs !== null && { slowMs }),
    ...(result && ownerDetailsOf(result, slowMs !== null || result.error?.code === 'mcp_call_failed')),
  };
}
