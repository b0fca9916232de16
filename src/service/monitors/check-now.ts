import type { CheckResult } from '../../probe/result.ts';
import { type Caller, type Service, serviceForMonitor, type Tenant, withBytePool } from '../context.ts';
import { notFound, ServiceError } from '../errors.ts';
import { withQuota } from '../quota.ts';
import { withSlot } from '../slots.ts';
import { compareRound } from './compare-round.ts';
import { checkClaim, claimOne } from './leases.ts';
import { loadMonitor, type Monitor } from './monitor.ts';
import { observeRound } from './observe.ts';
import type { MonitorView } from './schemas.ts';
import { getMonitor, withDrift } from './views.ts';

async function checkAndStore(service: Service, id: string): Promise<CheckResult | null> {
  const claim = await claimOne(service, id);
  if (!claim) throw notFound('monitor');
  return (await checkClaim(service, claim)).result;
}

/** Half a check must neither count for the monitor nor put off its next whole one, so nothing of it is stored. */
function checkWithoutCalls(service: Service, tenant: Tenant, stored: Monitor): Promise<CheckResult | null> {
  const monitor = { ...stored, settings: { ...stored.settings, calls: [] } };
  const url = new URL(monitor.settings.url);
  return withBytePool(serviceForMonitor(service, tenant, url), async (metered) => {
    const { observed } = await withSlot(metered, tenant, url, (admitted) => observeRound(admitted, tenant, monitor));
    const { main, comparison } = await compareRound(service, stored, observed);
    const firstSeen = stored.progress.lists.latest === null;
    return main && { ...main.result, drift: comparison?.drift ?? null, firstSeen };
  });
}

/** Runs a monitor's check now, counted against the daily quota. It takes the lease from a check that is running. */
export async function checkMonitorNow(
  service: Service,
  caller: Caller & { tenant: Tenant },
  id: string,
  { withoutCalls = false } = {},
): Promise<CheckResult & { monitor: MonitorView }> {
  const { monitor: stored } = await loadMonitor(service, caller.tenant, id);
  const leavesOutCalls = withoutCalls && stored.settings.calls.length > 0;
  const result = await withQuota(service, caller, async () => {
    const checked = await (leavesOutCalls
      ? checkWithoutCalls(service, caller.tenant, stored)
      : checkAndStore(service, id));
    if (!checked) throw new ServiceError('unavailable', "None of the monitor's locations answered.");
    return checked;
  });
  const monitor = await getMonitor(service, caller.tenant, id);
  return { ...(result.drift ? result : withDrift(result, monitor)), monitor };
}
