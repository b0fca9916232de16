import type { MonitorInput } from '../../health/monitor-settings.ts';
import { type MonitorSettings, resolveSettings } from '../../health/resolve-settings.ts';
import { selectManaged } from '../../store/monitors.ts';
import { assertKnownChannels, monitorWebhook } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, ServiceError, toServiceError } from '../errors.ts';
import { assertKnownLocations } from '../locations/table.ts';
import { planOf } from '../plans.ts';
import { withMonitor } from './edit.ts';
import { changedKeys, insert, planDelete, planUpdate } from './manage.ts';
import { assertAllowed, resolveFor, type Validated } from './validate.ts';

/** A declared monitor that cannot be used. */
export class DeclarationError extends ServiceError {
  constructor(
    readonly index: number,
    cause: ServiceError,
  ) {
    super(cause.code, `monitors[${index}]: ${cause.message}`, cause.details);
  }
}

type Write = () => Promise<unknown>;

export interface MonitorSync {
  created: number;
  updated: number;
  deleted: number;
  apply(): Promise<void>;
}

const WRITES_AT_ONCE = 100;

/**
 * Works out how to make the tenant's config-file monitors equal to `inputs`, matched by name. It throws a
 * `DeclarationError` before anything is written. `channelNames` are channels that will exist by the time of `apply`.
 */
export async function planMonitorSync(
  service: Service,
  tenant: Tenant,
  inputs: readonly MonitorInput[],
  channelNames: ReadonlySet<string>,
): Promise<MonitorSync> {
  const stored = new Map<string, { id: string; settings: MonitorSettings }>();
  for (const { id, name, input } of await selectManaged(service.db, tenant.id)) {
    stored.set(name, { id, settings: resolveSettings(JSON.parse(service.secrets.open(id, input))) });
  }
  const limit = planOf(service, tenant).monitors;
  if (inputs.length > limit) throw new ServiceError('plan_limit', `The plan allows ${limit} monitors.`);

  const names = new Set<string>();
  const creations: Write[] = [];
  const updates: Write[] = [];
  async function declare(validated: Validated): Promise<void> {
    const { settings } = validated;
    if (names.has(settings.name)) throw invalidFields({ name: `another monitor is named ${settings.name}` });
    names.add(settings.name);
    assertKnownChannels(channelNames, settings.channels);
    assertKnownLocations(service, settings.locations);
    const before = stored.get(settings.name);
    if (before && changedKeys(before.settings, settings).size === 0) return;
    await assertAllowed(service, tenant, settings, before?.settings ?? null);
    // Planning the channel is what validates its address.
    if (settings.webhook_url) await monitorWebhook(service, tenant, 'unsaved', settings.webhook_url);
    if (!before) creations.push(() => insert(service, tenant, validated, true));
    else
      updates.push(() =>
        withMonitor(service, tenant, before.id, (row, it) => planUpdate(service, tenant, row, it, validated)),
      );
  }
  for (const [index, input] of inputs.entries()) {
    try {
      await declare(resolveFor(service, tenant, input));
    } catch (error) {
      throw new DeclarationError(index, toServiceError(error, service.log));
    }
  }

  const deletions = [...stored]
    .filter(([name]) => !names.has(name))
    .map(
      ([, { id }]): Write =>
        () =>
          withMonitor(service, tenant, id, (row, it) => planDelete(service, tenant, row, it)),
    );
  return {
    created: creations.length,
    updated: updates.length,
    deleted: deletions.length,
    async apply() {
      for (const writes of [deletions, updates, creations]) {
        for (let start = 0; start < writes.length; start += WRITES_AT_ONCE) {
          await Promise.all(writes.slice(start, start + WRITES_AT_ONCE).map((write) => write()));
        }
      }
    },
  };
}
