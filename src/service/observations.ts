import type { Observation } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';

const MAX_STORED_CAPABILITIES_LENGTH = 16 * 1024;

/** Whether the address guard (which prevents SSRF) refused the URL itself, so that nothing was sent. */
export function wasRefusedOutright({ result, evidence }: Observation): boolean {
  const { error, timings } = result;
  return error?.code === 'blocked_target' && timings.connectMs === null && evidence.redirects.length === 0;
}

/** A result as it is stored: oversized capabilities are left out. */
export function storableResult({ result }: Observation, firstSeen: boolean): CheckResult {
  const isOversized = JSON.stringify(result.capabilities).length > MAX_STORED_CAPABILITIES_LENGTH;
  return { ...result, firstSeen, capabilities: isOversized ? null : result.capabilities };
}
