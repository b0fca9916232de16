import type { Observation } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';

const MAX_KEPT_CAPABILITIES = 16 * 1024;

/** Whether the guard refused the URL itself, so that nothing was sent. */
export function wasRefusedOutright({ result, evidence }: Observation): boolean {
  const { error, timings } = result;
  return error?.code === 'blocked_target' && timings.connectMs === null && evidence.redirects.length === 0;
}

/** A result as an endpoint's history keeps it. */
export function storableResult({ result }: Observation, firstSeen: boolean): CheckResult {
  const isOversized = JSON.stringify(result.capabilities).length > MAX_KEPT_CAPABILITIES;
  return { ...result, firstSeen, capabilities: isOversized ? null : result.capabilities };
}
