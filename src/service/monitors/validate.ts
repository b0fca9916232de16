import type { MonitorInput } from '../../health/monitor-settings.ts';
import { type MonitorSettings, resolveSettings, SettingError } from '../../health/resolve-settings.ts';
import { inRanges, literalAddress } from '../../net/address.ts';
import { fetchText } from '../../net/fetch-text.ts';
import { assertReachable, type Guard, serviceGuard } from '../../net/guard.ts';
import { guardFor, rangesOpenTo, type Service, type Tenant } from '../context.ts';
import { invalidFields, ServiceError } from '../errors.ts';
import { PLAIN_HTTP_REFUSAL } from '../locations/probe-locally.ts';
import { assertKnownLocations } from '../locations/table.ts';
import { planOf } from '../plans.ts';

/** Turns a `SettingError` into an API error that names the field. */
export function withFieldErrors<Value>(work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw error instanceof SettingError ? invalidFields({ [error.key]: error.problem }) : error;
  }
}

/** Resolves the URL's host without connecting: this address guard notes the first address and refuses them all. */
async function resolveHost({ network }: Service, url: URL): Promise<string | null> {
  let found: string | null = null;
  const guard: Guard = (_, address) => {
    found ??= address;
    return address && 'only looking';
  };
  await fetchText({ url: new URL(url.origin) }, { network, guard, timeoutMs: 5000, maxBytes: 0 }).catch(() => {});
  return found;
}

async function mayUsePlainHttp(service: Service, tenant: Tenant, url: URL): Promise<boolean> {
  const ranges = rangesOpenTo(service, tenant);
  if (ranges.length === 0) return false;
  const literal = literalAddress(url);
  // An internal name need not resolve yet: its container may start after ours. Each check judges the address.
  if (!literal && serviceGuard()(url, null) !== null) return true;
  const address = literal ?? (await resolveHost(service, url));
  return address !== null && inRanges(address, ranges);
}

async function assertTarget(service: Service, tenant: Tenant, url: URL): Promise<void> {
  assertReachable(guardFor(service, tenant), url);
  if (url.protocol === 'http:' && !(await mayUsePlainHttp(service, tenant, url))) {
    throw invalidFields({ url: `must be https: ${PLAIN_HTTP_REFUSAL}` });
  }
}

export interface Validated {
  /** With the interval filled in, so that the settings no longer depend on the plan. */
  input: MonitorInput;
  settings: MonitorSettings;
}

export function resolveFor(service: Service, tenant: Tenant, input: MonitorInput): Validated {
  const settings = withFieldErrors(() => resolveSettings(input, planOf(service, tenant).fastestIntervalMs));
  return { input: { ...input, interval: settings.interval }, settings };
}

/** Checks settings against the plan and the address guard (which prevents SSRF). Unchanged values are not checked again. */
export async function assertAllowed(
  service: Service,
  tenant: Tenant,
  settings: MonitorSettings,
  before: MonitorSettings | null,
): Promise<void> {
  const unsupported = service.unsupported?.(settings) ?? {};
  if (Object.keys(unsupported).length > 0) throw invalidFields(unsupported);
  const fastest = planOf(service, tenant).fastestIntervalMs / 1000;
  if (settings.interval < fastest && settings.interval !== before?.interval) {
    const problem = `the fastest that your plan allows is ${fastest} s`;
    throw new ServiceError('plan_limit', `interval: ${problem}`, { fields: { interval: problem } });
  }
  assertKnownLocations(
    service,
    settings.locations.filter((name) => !before?.locations.includes(name)),
  );
  if (settings.url !== before?.url) await assertTarget(service, tenant, new URL(settings.url));
}
