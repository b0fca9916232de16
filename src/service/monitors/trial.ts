import { resultOf } from '../../check/step.ts';
import { applyPatch, withSecrets } from '../../health/monitor-secrets.ts';
import type { MonitorInput, MonitorPatch } from '../../health/monitor-settings.ts';
import { type MonitorSettings, probeTargetOf } from '../../health/resolve-settings.ts';
import type { UpdateGrant } from '../../oauth/check-with-grant.ts';
import { effectiveGrant, type Grant } from '../../oauth/grant.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { isTrusted, type Owner, type Service, serviceForMonitor, type Tenant, withBytePool } from '../context.ts';
import { probeForCaller } from '../endpoints/target.ts';
import { type Probed, probeLocally } from '../locations/probe-locally.ts';
import { grantUpdater } from '../oauth/keeper.ts';
import { observeWithGrant } from '../oauth/observe-with-grant.ts';
import { withQuota } from '../quota.ts';
import { withSlot } from '../slots.ts';
import { loadMonitor, type Monitor, NEW_PROGRESS } from './monitor.ts';
import { assertAllowed, resolveFor, withFieldErrors } from './validate.ts';

/**
 * A token from client credentials is thrown away afterwards. A grant from an authorization code belongs to the stored
 * monitor, so a refresh token that is rotated here must be saved.
 */
async function tryWithGrant(
  service: Service,
  tenant: Tenant,
  { settings, grant, target }: { settings: MonitorSettings; grant: Grant; target: ProbeTarget },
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
    async (headers) => [
      await probeLocally(
        service,
        { ...target, headers, calls: headers.authorization ? target.calls : undefined },
        isTrusted(tenant),
      ),
    ],
  );
  return (probed as Probed).observation;
}

/** `callOutputs` holds the start of what each call returned, for its owner to make an expectation of. */
type TrialResult = CheckResult & Pick<Observation, 'callOutputs'>;

/** One check with settings that are not saved. It counts against the day's quota, and nothing of it is stored. */
export async function tryMonitor(
  service: Service,
  owner: Owner,
  input: MonitorInput,
  stored?: Monitor,
): Promise<TrialResult> {
  const { tenant } = owner;
  const { settings } = resolveFor(
    service,
    tenant,
    withFieldErrors(() => withSecrets(input, {})),
  );
  await assertAllowed(service, tenant, settings, null);
  const url = new URL(settings.url);
  const grant = effectiveGrant(stored?.grant ?? null, settings.url, settings.oauth);
  const { offersCapabilities } = stored?.progress ?? NEW_PROGRESS;
  const target = {
    ...probeTargetOf(settings),
    offerCapabilities: offersCapabilities,
    errorDetail: true,
    keepCallOutputs: true,
  };
  const observation = await withBytePool(serviceForMonitor(service, tenant, url), async (metered) => {
    if (!grant) return (await probeForCaller(metered, owner, target)).observation;
    const check = (admitted: Service): Promise<Observation> =>
      tryWithGrant(admitted, tenant, { settings, grant, target }, stored);
    return withQuota(metered, owner, () => withSlot(metered, tenant, url, check));
  });
  return { ...resultOf(observation, true), callOutputs: observation.callOutputs };
}

/** As `tryMonitor`, with the stored secrets that saving the patch would keep. */
export async function tryPatch(service: Service, owner: Owner, id: string, patch: MonitorPatch): Promise<TrialResult> {
  const { monitor } = await loadMonitor(service, owner.tenant, id);
  const input = withFieldErrors(() => applyPatch(monitor.input, patch));
  return tryMonitor(service, owner, input, monitor);
}
