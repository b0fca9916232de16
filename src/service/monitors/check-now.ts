import type { CheckResult } from '../../probe/result.ts';
import type { Caller, Service, Tenant } from '../context.ts';
import { notFound, ServiceError } from '../errors.ts';
import { withQuota } from '../quota.ts';
import { checkClaim, claimOne } from './leases.ts';
import { loadMonitor } from './monitor.ts';
import type { MonitorView } from './schemas.ts';
import { getMonitor, withDrift } from './views.ts';

/** Runs a monitor's check now, counted against the daily quota. It takes the lease from a check that is running. */
export async function checkMonitorNow(
  service: Service,
  caller: Caller & { tenant: Tenant },
  id: string,
  _options: { withoutCalls?: boolean } = {},
): Promise<CheckResult & { monitor: MonitorView }> {
  await loadMonitor(service, caller.tenant, id);
  const result = await withQuota(service, caller, async () => {
    const claim = await claimOne(service, id);
    if (!claim) throw notFound('monitor');
    const outcome = await checkClaim(service, claim);
    if (!outcome.result) throw new ServiceError('unavailable', "None of the monitor's locations answered.");
    return outcome.result;
  });
  const monitor = await getMonitor(service, caller.tenant, id);
  return { ...withDrift(result, monitor), monitor };
}
