import { applyPatch } from '../../health/monitor-secrets.ts';
import type { MonitorInput, MonitorPatch } from '../../health/monitor-settings.ts';
import { type MonitorSettings, probeTargetOf } from '../../health/resolve-settings.ts';
import type { UpdateGrant } from '../../oauth/check-with-grant.ts';
import { effectiveGrant, type Grant } from '../../oauth/grant.ts';
import type { Observation } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { type Caller, isTrusted, type Service, type Tenant, withBytePool } from '../context.ts';
import { probeForCaller } from '../endpoints/target.ts';
import { type Probed, probeLocally } from '../locations/probe-locally.ts';
import { grantUpdater } from '../oauth/keeper.ts';
import { observeWithGrant } from '../oauth/observe-with-grant.ts';
import { withQuota } from '../quota.ts';
import { loadMonitor, type Monitor, NEW_PROGRESS } from './monitor.ts';
import { assertAllowed, resolveFor, withFieldErrors } from './validate.ts';

type Owner = Caller & { tenant: Tenant };

/**
 * A token from client credentials is thrown away afterwards. A grant from an authorization code belongs to the stored
 * monitor, so a refresh token that is rotated here must be saved.
 */
async function tryWithGrant(
  service: Service,
  tenant: Tenant,
  settings: MonitorSettings,
  grant: Grant,
  stored?: Monitor,
): Promise<Observation> {
  let current = grant;
  const inMemory: UpdateGrant = async (change) => {
    current = await change(current);
    return current;
  };
  const update = stored && grant.type === 'authorization_code' ? grantUpdater(service, stored) : inMemory;
  const [probed] = await observeWithGrant(
    service,
    tenant,
    { settings, grant, progress: NEW_PROGRESS },
    update,
    async (headers) => [await probeLocally(service, { ...probeTargetOf(settings), headers }, isTrusted(tenant))],
  );
  return (probed as Probed).observation;
}

/** One check with settings that are not saved. It counts against the day's quota, and nothing of it is stored. */
export async function tryMonitor(
  service: Service,
  owner: Owner,
  input: MonitorInput,
  stored?: Monitor,
): Promise<CheckResult> {
  const { settings } = resolveFor(service, owner.tenant, input);
  await assertAllowed(service, owner.tenant, settings, null);
  const grant = effectiveGrant(stored?.grant ?? null, settings.url, settings.oauth);
  const { result, list } = await withBytePool(service, async (metered) =>
    grant
      ? withQuota(metered, owner, () => tryWithGrant(metered, owner.tenant, settings, grant, stored))
      : (await probeForCaller(metered, owner, probeTargetOf(settings))).observation,
  );
  return { ...result, tools: list?.read() };
}

/** As `tryMonitor`, with the stored secrets that saving the patch would keep. */
export async function tryPatch(service: Service, owner: Owner, id: string, patch: MonitorPatch): Promise<CheckResult> {
  const { monitor } = await loadMonitor(service, owner.tenant, id);
  const input = withFieldErrors(() => applyPatch(monitor.input, patch));
  return tryMonitor(service, owner, input, monitor);
}
