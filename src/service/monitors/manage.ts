import { applyPatch, withSecrets } from '../../health/monitor-secrets.ts';
import type { MonitorInput, MonitorPatch } from '../../health/monitor-settings.ts';
import { assertCapacity } from '../../store/caps.ts';
import type { Database, Statement } from '../../store/database.ts';
import { deleteFailedChecksOf } from '../../store/failed-checks.ts';
import { deleteIncidentsOf } from '../../store/incidents.ts';
import { deleteLabels, insertLabels } from '../../store/labels.ts';
import { deleteLatenciesOf } from '../../store/latencies.ts';
import { deleteMonitorRow, insertMonitor, type MonitorRow } from '../../store/monitors.ts';
import { deleteHistory, deletePin } from '../../store/snapshots.ts';
import { assertKnownChannels, channelNames } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { newId } from '../ids.ts';
import { revokeGrant } from '../oauth/revoke.ts';
import { planOf } from '../plans.ts';
import { announce } from './announce.ts';
import { columnsOf, type Edit, withMonitor } from './edit.ts';
import { driftSubject, type Monitor, NEW_PROGRESS } from './monitor.ts';
import { withOwnName } from './names.ts';
import type { MonitorView } from './schemas.ts';
import { changeWebhook, interrupt, saveSettings } from './update.ts';
import { assertAllowed, resolveFor, type Validated, withFieldErrors } from './validate.ts';
import { getMonitor } from './views.ts';

/** `webhookSecret` is there only in the reply that made the `webhook_url` channel. */
export type SavedMonitor = MonitorView & { webhookSecret?: string };

function assertNotManaged(row: MonitorRow): void {
  if (row.managed) throw new ServiceError('conflict', 'This monitor comes from the config file. Change it there.');
}

async function assertChannels(service: Service, tenant: Tenant, names: string[] | null | undefined): Promise<void> {
  if (names) assertKnownChannels(await channelNames(service, tenant), names);
}

export async function insert(
  service: Service,
  tenant: Tenant,
  validated: Validated,
  { managed = false, awaitAuthorization = false },
): Promise<{ id: string; webhookSecret?: string }> {
  const { db } = service;
  // An OAuth client without a secret can only be meant for an authorization by its owner.
  const waits = awaitAuthorization || validated.settings.oauth !== null;
  const health = { ...NEW_PROGRESS.health, unauthorizedSince: waits ? service.now() : undefined };
  const progress = { ...NEW_PROGRESS, health };
  const monitor: Monitor = { id: newId('mon'), tenantId: tenant.id, ...validated, progress, grant: null };
  const webhook = await changeWebhook(service, tenant, monitor.id, null, validated.settings.webhook_url);
  const limit = planOf(service, tenant).monitors;
  const row = { id: monitor.id, tenant_id: tenant.id, managed: Number(managed), created_at: service.now(), version: 0 };
  const inserted = await db.attempt([
    ...assertCapacity(db, 'monitors', tenant.id, limit),
    insertMonitor(db, { ...row, ...columnsOf(service, monitor, null), brief: null, last_check: null }),
    ...insertLabels(db, tenant.id, monitor.id, validated.settings.labels),
    ...webhook.statements,
  ]);
  if (!inserted) throw new ServiceError('plan_limit', `Your plan allows ${limit} monitors.`);
  return { id: monitor.id, webhookSecret: webhook.secret };
}

/** With `awaitAuthorization`, a server that asks for OAuth leaves the monitor pending until its owner authorizes it. */
export async function createMonitor(
  service: Service,
  tenant: Tenant,
  input: MonitorInput,
  options: { awaitAuthorization?: boolean } = {},
): Promise<SavedMonitor> {
  const validated = resolveFor(
    service,
    tenant,
    withFieldErrors(() => withSecrets(input, {})),
  );
  await assertAllowed(service, tenant, validated.settings, null);
  await assertChannels(service, tenant, input.channels);
  const { id, webhookSecret } = await insert(
    service,
    tenant,
    await withOwnName(service, tenant, '', validated),
    options,
  );
  return { ...(await getMonitor(service, tenant, id)), webhookSecret };
}

export async function updateMonitor(
  service: Service,
  tenant: Tenant,
  id: string,
  patch: MonitorPatch,
): Promise<SavedMonitor> {
  const webhookSecret = await saveSettings(service, tenant, id, async (row, monitor) => {
    assertNotManaged(row);
    const input = withFieldErrors(() => applyPatch(monitor.input, patch));
    const given = resolveFor(service, tenant, input);
    await assertAllowed(service, tenant, given.settings, monitor.settings);
    await assertChannels(service, tenant, patch.channels);
    const isRenamed = given.settings.name !== monitor.settings.name;
    return isRenamed ? withOwnName(service, tenant, id, given) : given;
  });
  return { ...(await getMonitor(service, tenant, id)), webhookSecret };
}

/** Open incidents are resolved first, so that nobody stays paged for a monitor that is gone. */
export async function planRemoval(service: Service, tenant: Tenant, row: MonitorRow, edit: Edit): Promise<Statement[]> {
  const webhook = await changeWebhook(service, tenant, row.id, edit.monitor.settings.webhook_url, null);
  return [
    deleteMonitorRow(service.db, row),
    ...edit.statements,
    ...(await announce(service, edit.monitor, edit)),
    ...webhook.statements,
  ];
}

export function eraseHistory(db: Database, id: string): Statement[] {
  return [
    ...deleteIncidentsOf(db, id),
    deleteLatenciesOf(db, id),
    deleteFailedChecksOf(db, id),
    deleteLabels(db, id),
    deletePin(db, driftSubject(id), 'drift'),
    ...deleteHistory(db, id),
  ];
}

export async function deleteMonitor(service: Service, tenant: Tenant, id: string): Promise<void> {
  const deleted = await withMonitor(service, tenant, id, async (row, monitor) => {
    assertNotManaged(row);
    const removal = await planRemoval(service, tenant, row, interrupt(service, monitor, 'deleted'));
    return { statements: [...removal, ...eraseHistory(service.db, id)], result: monitor };
  });
  await revokeGrant(service, tenant, deleted);
}
