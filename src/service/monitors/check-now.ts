import type { CheckResult } from '../../probe/result.ts';
import { type Owner, type Service, serviceForMonitor, type Tenant, withBytePool } from '../context.ts';
import { notFound, ServiceError } from '../errors.ts';
import { recordSnapshot } from '../history/record-snapshot.ts';
import { withQuota } from '../quota.ts';
import { withSlot } from '../slots.ts';
import { snapshotsAfterCheck } from './baseline.ts';
import { compareRound } from './compare-round.ts';
import { saveEdit, withMonitor } from './edit.ts';
import { checkClaim, claimOne } from './leases.ts';
import { historyOf, loadMonitor, type Monitor } from './monitor.ts';
import { observeRound, type Round } from './observe.ts';
import type { MonitorView } from './schemas.ts';
import { getMonitor, withDrift } from './views.ts';

async function checkAndStore(service: Service, id: string): Promise<CheckResult | null> {
  const claim = await claimOne(service, id);
  if (!claim) throw notFound('monitor');
  return (await checkClaim(service, claim)).result;
}

/** Stores a snapshot and its drift, and leaves the monitor's incidents, uptime and schedule as they are. */
function storeSnapshot(
  service: Service,
  tenant: Tenant,
  id: string,
  { observed, startedAt }: Round,
): Promise<CheckResult | null> {
  return withMonitor(service, tenant, id, async (row, stored) => {
    const { main, comparison, monitor } = await compareRound(service, stored, observed);
    const { latest } = monitor.progress.lists;
    const result = main && { ...main.result, firstSeen: latest === null };
    if (!comparison || comparison.snapshot.hash === latest?.hash) return { statements: [], result };
    const recorded = await recordSnapshot(service, historyOf(monitor), latest, comparison.snapshot, startedAt);
    const { state, statements } = await snapshotsAfterCheck(service, monitor, comparison, recorded.head);
    const after = { ...monitor, progress: { ...monitor.progress, lists: state } };
    const edit = { monitor: after, changes: [], statements: [...recorded.statements, ...statements] };
    return { statements: await saveEdit(service, row, edit), result };
  });
}

/** Half a check must neither count for the monitor nor put off its next whole one, so only its snapshot is stored. */
function checkWithoutCalls(service: Service, tenant: Tenant, stored: Monitor): Promise<CheckResult | null> {
  const monitor = { ...stored, settings: { ...stored.settings, calls: [] } };
  const url = new URL(monitor.settings.url);
  return withBytePool(serviceForMonitor(service, tenant, url), async (metered) => {
    const round = await withSlot(metered, tenant, url, (admitted) => observeRound(admitted, tenant, monitor));
    return storeSnapshot(service, tenant, stored.id, round);
  });
}

/** Runs a monitor's check now, counted against the daily quota. It takes the lease from a check that is running. */
export async function checkMonitorNow(
  service: Service,
  caller: Owner,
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
  return { ...withDrift(result, monitor), monitor };
}
