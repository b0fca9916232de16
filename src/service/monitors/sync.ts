import { mapSteps, runYielding, type Steps } from '../../base/steps.ts';
import { sleep } from '../../base/time.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { type MonitorSettings, resolveSettings } from '../../health/resolve-settings.ts';
import { type MonitorRow, mapMonitors } from '../../store/monitors.ts';
import { selectRemoved } from '../../store/removed-monitors.ts';
import { assertKnownChannels, monitorWebhook } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, ServiceError, toServiceError } from '../errors.ts';
import { assertKnownLocations } from '../locations/table.ts';
import { planOf } from '../plans.ts';
import { insert } from './manage.ts';
import { restore, softDelete } from './removed.ts';
import { changedKeys, saveSettings } from './update.ts';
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

const BATCH_SIZE = 50;

interface Stored {
  id: string;
  settings: MonitorSettings;
  /** Set for a monitor that was removed from the config file and can still be restored. */
  removed?: MonitorRow;
}

type KeyOf = (settings: MonitorSettings) => string;
const byName: KeyOf = ({ name }) => name;
const byTarget: KeyOf = ({ url, headers }) => JSON.stringify([url, headers]);

/** Matches each declared monitor to a stored one: by name or, for a renamed monitor, by URL and headers. */
function* matchMonitorsSteps(declared: readonly Validated[], ...pools: Stored[][]): Steps<Map<Validated, Stored>> {
  const matches = new Map<Validated, Stored>();
  for (const pool of pools) {
    for (const keyOf of [byName, byTarget]) {
      const taken = new Set(matches.values());
      const free = new Map(pool.filter((it) => !taken.has(it)).map((it) => [keyOf(it.settings), it]));
      for (const validated of declared.filter((it) => !matches.has(it))) {
        const key = keyOf(validated.settings);
        const stored = free.get(key);
        if (stored) matches.set(validated, stored);
        free.delete(key);
        yield;
      }
    }
  }
  return matches;
}

/** Runs `step` on each declaration, yielding to the event loop at times. An error names the declaration that caused it. */
async function forEachDeclared<Item>(
  service: Service,
  items: readonly Item[],
  step: (item: Item) => unknown,
): Promise<void> {
  for (const [index, item] of items.entries()) {
    if (index % BATCH_SIZE === 0) await sleep(0);
    try {
      await step(item);
    } catch (error) {
      throw new DeclarationError(index, toServiceError(error, service.log));
    }
  }
}

/**
 * Works out how to make the tenant's config-file monitors equal to `inputs`. It throws a `DeclarationError` before
 * anything is written. `channelNames` are channels that will exist by the time of `apply`.
 */
export async function planMonitorSync(
  service: Service,
  tenant: Tenant,
  inputs: readonly MonitorInput[],
  channelNames: ReadonlySet<string>,
): Promise<MonitorSync> {
  const limit = planOf(service, tenant).monitors;
  if (inputs.length > limit) throw new ServiceError('plan_limit', `The plan allows ${limit} monitors.`);
  const open = ({ id, input }: Pick<MonitorRow, 'id' | 'input'>): Stored => ({
    id,
    settings: resolveSettings(JSON.parse(service.secrets.open(id, input))),
  });
  const { db } = service;
  const running = (
    await mapMonitors(db, tenant.id, ['managed', 'input'], (row) => (row.managed ? [open(row)] : []))
  ).flat();
  const removed = await runYielding(
    mapSteps(await selectRemoved(db, tenant.id), (row) => ({ ...open(row), removed: row })),
  );
  const declared: Validated[] = [];
  await forEachDeclared(service, inputs, (input) => declared.push(resolveFor(service, tenant, input)));
  const matches = await runYielding(matchMonitorsSteps(declared, running, removed));

  const names = new Set<string>();
  const creations: Write[] = [];
  const updates: Write[] = [];
  async function declare(validated: Validated): Promise<void> {
    const { settings } = validated;
    if (names.has(settings.name)) throw invalidFields({ name: `another monitor is named ${settings.name}` });
    names.add(settings.name);
    assertKnownChannels(channelNames, settings.channels);
    assertKnownLocations(service, settings.locations);
    const stored = matches.get(validated);
    const kept = stored?.removed;
    const before = kept ? undefined : stored;
    if (before && changedKeys(before.settings, settings).size === 0) return;
    await assertAllowed(service, tenant, settings, before?.settings ?? null);
    // Planning the channel is what validates its address.
    if (settings.webhook_url) await monitorWebhook(service, tenant, 'unsaved', settings.webhook_url);
    if (kept) creations.push(() => restore(service, tenant, kept, validated));
    else if (!before) creations.push(() => insert(service, tenant, validated, { managed: true }));
    else updates.push(() => saveSettings(service, tenant, before.id, () => validated));
  }
  await forEachDeclared(service, declared, declare);

  const matched = new Set(matches.values());
  const gone = running.filter((it) => !matched.has(it));
  const deletions: Write[] = gone.map((it) => () => softDelete(service, tenant, it.id));
  return {
    created: creations.length,
    updated: updates.length,
    deleted: deletions.length,
    async apply() {
      for (const writes of [deletions, updates, creations]) {
        for (let start = 0; start < writes.length; start += BATCH_SIZE) {
          await Promise.all(writes.slice(start, start + BATCH_SIZE).map((write) => write()));
        }
      }
    },
  };
}
