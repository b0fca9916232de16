import { applyPatch } from '../../health/monitor-secrets.ts';
import type { MonitorInput, MonitorPatch } from '../../health/monitor-settings.ts';
import { probeTargetOf } from '../../health/resolve-settings.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Caller, Service, Tenant } from '../context.ts';
import { probeForCaller } from '../endpoints/target.ts';
import { loadMonitor } from './monitor.ts';
import { assertAllowed, namingFields, resolveFor } from './validate.ts';

type Owner = Caller & { tenant: Tenant };

/** One check with settings that are not saved. It counts against the day's quota, and nothing of it is stored. */
export async function tryMonitor(service: Service, owner: Owner, input: MonitorInput): Promise<CheckResult> {
  const { settings } = resolveFor(service, owner.tenant, input);
  await assertAllowed(service, owner.tenant, settings, null);
  const { result, list } = (await probeForCaller(service, owner, probeTargetOf(settings))).observation;
  return { ...result, tools: list?.read() };
}

/** As `tryMonitor`, with the stored secrets that saving the patch would keep. */
export async function tryPatch(service: Service, owner: Owner, id: string, patch: MonitorPatch): Promise<CheckResult> {
  const { monitor } = await loadMonitor(service, owner.tenant, id);
  const input = namingFields(() => applyPatch(monitor.input, patch));
  return tryMonitor(service, owner, input);
}
