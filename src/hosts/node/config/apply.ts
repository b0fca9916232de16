import { literalAddress } from '../../../net/address.ts';
import { NetError } from '../../../net/errors.ts';
import { defaultTenant } from '../../../service/accounts.ts';
import { allowedHost } from '../../../service/alerts/channel-rows.ts';
import { planChannelSync } from '../../../service/alerts/sync-channels.ts';
import type { Service, Tenant } from '../../../service/context.ts';
import { ServiceError } from '../../../service/errors.ts';
import { locationGuard, storeLocations } from '../../../service/locations/table.ts';
import { announceOpenIncidents } from '../../../service/monitors/announce.ts';
import { DeclarationError, type MonitorSync, planMonitorSync } from '../../../service/monitors/sync.ts';
import { plansWith } from '../../../service/plan-table.ts';
import { assertDeclarable, syncStatusPages } from '../../../service/status-pages/sync.ts';
import { storePlans } from '../../../service/stored-plans.ts';
import type { Path, Problem } from './document.ts';
import { type Config, monitorKeyPath } from './load.ts';

/** Turns a validation error into problems in the file. An error that names no field is about the `url`. */
function problemsOf(error: unknown, pathOf: (key: string) => Path): Problem[] {
  const isInvalid = error instanceof ServiceError && !['unavailable', 'internal'].includes(error.code);
  if (!isInvalid && !(error instanceof NetError)) throw error;
  const fields = (isInvalid && error.details.fields) || { url: error.message.replace(/^monitors\[\d+]: /, '') };
  return Object.entries(fields).map(([key, message]) => ({ path: pathOf(key), message }));
}

function assertChannels(service: Service, tenant: Tenant, { channels, document }: Config): void {
  const problems = channels.flatMap((channel, index) => {
    try {
      allowedHost(service, tenant, channel);
      return [];
    } catch (error) {
      return problemsOf(error, (key) => ['channels', index, key]);
    }
  });
  if (problems.length > 0) throw document.error(problems);
}

async function assertStatusPages(service: Service, tenant: Tenant, config: Config): Promise<void> {
  const names = config.monitors.map(({ name }) => name);
  for (const [index, page] of (config.status_pages ?? []).entries()) {
    await assertDeclarable(service, tenant, page, names).catch((error) => {
      const steps = (key: string): Path => key.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
      throw config.document.error(problemsOf(error, (key) => ['status_pages', index, ...steps(key)]));
    });
  }
}

/** Only IP literals can be checked here. The address guard checks a host name's address on each request. */
function assertLocations(service: Service, { locations = [], document }: Config): void {
  const problems = locations.flatMap((location, index) => {
    const url = new URL(location.url);
    const message = locationGuard(service)(url, literalAddress(url));
    return message ? [{ path: ['locations', index, 'url'], message }] : [];
  });
  if (problems.length > 0) throw document.error(problems);
}

function planMonitors(service: Service, tenant: Tenant, config: Config, channels: Set<string>): Promise<MonitorSync> {
  const { monitors, document } = config;
  return planMonitorSync(service, tenant, monitors, channels).catch((error) => {
    const pathOf = (key: string): Path =>
      error instanceof DeclarationError ? monitorKeyPath(document, error.index, key) : ['monitors'];
    throw document.error(problemsOf(error, pathOf));
  });
}

/**
 * Makes the tenant `default` hold what the file declares. Every section is planned before any is written, so a file
 * that is refused, with an `InputError`, changes nothing.
 */
export async function applyConfig(service: Service, config: Config): Promise<Omit<MonitorSync, 'apply'>> {
  const { db } = service;
  const planned = { ...service, plans: plansWith(config.plans ?? {}), locations: config.locations ?? [] };
  const tenant = await defaultTenant(service);
  assertLocations(planned, config);
  assertChannels(planned, tenant, config);
  const channels = await planChannelSync(planned, tenant, config.channels).catch((error) => {
    throw config.document.error(problemsOf(error, () => ['channels']));
  });
  const { apply: applyMonitors, ...counts } = await planMonitors(planned, tenant, config, channels.names);
  await assertStatusPages(planned, tenant, config);

  await storePlans(db, config.plans ?? {});
  service.plans = planned.plans;
  await storeLocations(service, planned.locations);
  service.locations = planned.locations;
  await db.batch(channels.additions);
  await applyMonitors();
  await syncStatusPages(service, tenant, config.status_pages ?? []);
  await db.batch(channels.removals);
  if (channels.isRerouted) await announceOpenIncidents(service, tenant);
  return counts;
}
