import { narrowWatch } from '../../health/clients.ts';
import { INCIDENT_KINDS, type Resolution } from '../../health/events.ts';
import { closeIncidents, noteOn } from '../../health/health.ts';
import { applyPatch, withSecrets } from '../../health/monitor-secrets.ts';
import type { MonitorInput, MonitorPatch } from '../../health/monitor-settings.ts';
import type { MonitorSettings } from '../../health/resolve-settings.ts';
import { effectiveGrant } from '../../oauth/grant.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { assertCapacity } from '../../store/caps.ts';
import type { Database, Statement } from '../../store/database.ts';
import { deleteFailedChecksOf } from '../../store/failed-checks.ts';
import { deleteIncidentsOf } from '../../store/incidents.ts';
import { deleteLabels, insertLabels } from '../../store/labels.ts';
import { deleteLatenciesOf } from '../../store/latencies.ts';
import { deleteMonitorRow, insertMonitor, type MonitorRow } from '../../store/monitors.ts';
import { deleteHistory, deletePin } from '../../store/snapshots.ts';
import { assertKnownChannels, channelNames, monitorWebhook } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { endStatus } from '../history/record.ts';
import { newId } from '../ids.ts';
import { planOf } from '../plans.ts';
import { announce } from './announce.ts';
import { columnsOf, type Edit, type Planned, reassess, saveEdit, withMonitor } from './edit.ts';
import { driftSubject, type Monitor, NEW_PROGRESS } from './monitor.ts';
import { withOwnName } from './names.ts';
import type { MonitorView } from './schemas.ts';
import { assertAllowed, resolveFor, type Validated, withFieldErrors } from './validate.ts';
import { getMonitor } from './views.ts';

/** `webhookSecret` is there only in the reply that made the `webhook_url` channel. */
export type SavedMonitor = MonitorView & { webhookSecret?: string };

function assertNotManaged(row: MonitorRow): void {
  if (row.managed) throw new ServiceError('conflict', 'This monitor comes from the config file. Change it there.');
}

async function changeWebhook(
  service: Service,
  tenant: Tenant,
  id: string,
  from: string | null,
  to: string | null,
): ReturnType<typeof monitorWebhook> {
  return from === to ? { statements: [] } : monitorWebhook(service, tenant, id, to);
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

/** Settings that affect only who is alerted, and not what a check does or finds. */
const ALERT_ONLY_SETTINGS = new Set(['name', 'labels', 'channels', 'webhook_url', 'drift_severity', 'maintenance']);
const DRIFT_SETTINGS = ['drift_mode', 'drift_scope', 'drift_tools', 'drift_ignore', 'expect_auth', 'clients'] as const;

export function changedKeys(before: MonitorSettings, after: MonitorSettings): Set<keyof MonitorSettings> {
  const keys = Object.keys(after) as (keyof MonitorSettings)[];
  return new Set(keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key])));
}

/** Closes every incident and ends the open status span. If the URL changed (`reconfigured`), it drops the baseline too. */
export function interrupt(service: Service, monitor: Monitor, resolution: Resolution): Edit {
  const moved = resolution === 'reconfigured';
  const { id, progress } = monitor;
  const now = service.now();
  const { health, changes } = closeIncidents(progress.health, INCIDENT_KINDS, resolution, now);
  const statements = endStatus(service, id, progress.span, now);
  if (moved) statements.push(deletePin(service.db, id, 'baseline'), deletePin(service.db, driftSubject(id), 'drift'));
  const kept = moved
    ? { ...NEW_PROGRESS, latency: progress.latency }
    : { ...progress, span: null, health: { ...health, seenAlive: false } };
  return { monitor: { ...monitor, progress: kept }, changes, statements };
}

/** OAuth tokens are dropped when the monitor moves to another origin, or its OAuth client is changed or removed. */
function endsGrant({ grant, settings: before }: Monitor, { url, oauth }: MonitorSettings): boolean {
  if (new URL(url).origin !== new URL(before.url).origin || (before.oauth && !oauth)) return true;
  return grant !== null && effectiveGrant(grant, url, oauth) === null;
}

export async function planUpdate(
  service: Service,
  tenant: Tenant,
  row: MonitorRow,
  before: Monitor,
  validated: Validated,
): Promise<Planned<string | undefined>> {
  const { settings } = validated;
  const changed = changedKeys(before.settings, settings);
  const recheck = [...changed].some((key) => !ALERT_ONLY_SETTINGS.has(key));
  const newCredential = changed.has('url') || changed.has('headers') || changed.has('oauth');
  const { health } = before.progress;
  const progress = {
    ...before.progress,
    ...(recheck && { memory: {}, thoroughAt: null }),
    health: {
      ...health,
      credentialWorked: health.credentialWorked && !newCredential,
      signIn: settings.expect_auth ? health.signIn : null,
      clients: health.clients && narrowWatch(health.clients, settings),
    },
  };

  // A URL that differs only in its query is taken for the same server with a rotated token.
  const moved = displayUrl(new URL(settings.url)) !== displayUrl(new URL(before.settings.url));
  let edit: Edit = { monitor: { ...before, ...validated, progress }, changes: [], statements: [] };
  if (moved || (changed.has('paused') && settings.paused))
    edit = interrupt(service, edit.monitor, moved ? 'reconfigured' : 'paused');
  if (DRIFT_SETTINGS.some((key) => changed.has(key))) {
    const next = await reassess(service, edit.monitor, {
      type: 'reconfigured',
      message: 'The settings for drift were changed.',
    });
    edit = {
      monitor: next.monitor,
      changes: [...edit.changes, ...next.changes],
      statements: [...edit.statements, ...next.statements],
    };
  }
  const drift = edit.monitor.progress.health.tracks.drift?.incident;
  if (drift && changed.has('drift_severity')) {
    const message = `Drift now makes the monitor ${settings.drift_severity}.`;
    edit.changes = [...edit.changes, noteOn('drift', drift, { type: 'reconfigured', message })];
  }
  if (changed.has('labels')) {
    edit.statements.push(
      deleteLabels(service.db, row.id),
      ...insertLabels(service.db, tenant.id, row.id, settings.labels),
    );
  }

  const webhook = await changeWebhook(service, tenant, row.id, before.settings.webhook_url, settings.webhook_url);
  const more = {
    ...(recheck && { due_at: null }),
    ...(moved && { brief: null, last_check: null }),
    ...(endsGrant(before, settings) && {
      oauth_grant: null,
      oauth_pending: null,
    }),
  };
  return { statements: [...(await saveEdit(service, row, edit, more)), ...webhook.statements], result: webhook.secret };
}

export async function updateMonitor(
  service: Service,
  tenant: Tenant,
  id: string,
  patch: MonitorPatch,
): Promise<SavedMonitor> {
  const webhookSecret = await withMonitor(service, tenant, id, async (row, monitor) => {
    assertNotManaged(row);
    const validated = resolveFor(
      service,
      tenant,
      withFieldErrors(() => applyPatch(monitor.input, patch)),
    );
    await assertAllowed(service, tenant, validated.settings, monitor.settings);
    await assertChannels(service, tenant, patch.channels);
    const isRenamed = validated.settings.name !== monitor.settings.name;
    return planUpdate(
      service,
      tenant,
      row,
      monitor,
      isRenamed ? await withOwnName(service, tenant, id, validated) : validated,
    );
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

export function deleteMonitor(service: Service, tenant: Tenant, id: string): Promise<void> {
  return withMonitor(service, tenant, id, async (row, monitor) => {
    assertNotManaged(row);
    const removal = await planRemoval(service, tenant, row, interrupt(service, monitor, 'deleted'));
    return { statements: [...removal, ...eraseHistory(service.db, id)], result: undefined };
  });
}
