import { narrowWatch } from '../../health/clients.ts';
import { INCIDENT_KINDS, type IncidentKind, type Resolution } from '../../health/events.ts';
import { closeIncidents, noteOn } from '../../health/health.ts';
import type { MonitorSettings } from '../../health/resolve-settings.ts';
import { effectiveGrant } from '../../oauth/grant.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { deleteLabels, insertLabels } from '../../store/labels.ts';
import type { MonitorRow } from '../../store/monitors.ts';
import { restartOverdueTimer } from '../../store/overdue.ts';
import { deletePin } from '../../store/snapshots.ts';
import { monitorWebhook } from '../alerts/monitor-channels.ts';
import type { Service, Tenant } from '../context.ts';
import { endStatus } from '../history/record.ts';
import { revokeGrant } from '../oauth/revoke.ts';
import { announceToNewChannels } from './announce.ts';
import { type Edit, type Planned, reassess, saveEdit, withMonitor } from './edit.ts';
import { currentDrift, driftSubject, type Monitor, NEW_PROGRESS, type Progress } from './monitor.ts';
import type { Validated } from './validate.ts';

// What a change of settings does to a monitor's incidents, its baseline and what its checks have learnt.

type Changed = Set<keyof MonitorSettings>;

/** Settings that affect only who is alerted, and not what a check does or finds. */
const ALERT_ONLY_SETTINGS = new Set(['name', 'labels', 'channels', 'webhook_url', 'drift_severity', 'maintenance']);
const ROUTING_SETTINGS = ['labels', 'channels', 'webhook_url'] as const;
const DRIFT_SETTINGS = [
  'drift_mode',
  'drift_scope',
  'drift_tools',
  'drift_ignore',
  'expect_auth',
  'clients',
  'calls',
] as const;

export function changedKeys(before: MonitorSettings, after: MonitorSettings): Changed {
  const keys = Object.keys(after) as (keyof MonitorSettings)[];
  return new Set(keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key])));
}

export async function changeWebhook(
  service: Service,
  tenant: Tenant,
  id: string,
  from: string | null,
  to: string | null,
): ReturnType<typeof monitorWebhook> {
  return from === to ? { statements: [] } : monitorWebhook(service, tenant, id, to);
}

function close(service: Service, monitor: Monitor, kinds: readonly IncidentKind[], resolution: Resolution): Edit {
  const { health, changes } = closeIncidents(monitor.progress.health, kinds, resolution, service.now());
  return { monitor: { ...monitor, progress: { ...monitor.progress, health } }, changes, statements: [] };
}

/** Closes incidents and ends the open status span, since the checks so far say nothing about what comes next. */
export function interrupt(
  service: Service,
  monitor: Monitor,
  resolution: Resolution,
  kinds: readonly IncidentKind[] = INCIDENT_KINDS,
): Edit {
  const { monitor: closed, changes } = close(service, monitor, kinds, resolution);
  const { health, span } = closed.progress;
  const progress = { ...closed.progress, span: null, health: { ...health, seenAlive: false } };
  return { monitor: { ...closed, progress }, changes, statements: endStatus(service, monitor.id, span, service.now()) };
}

/** A new URL starts a new baseline, unless it is the old one spelled otherwise, or that would accept drift unseen. */
function move(service: Service, monitor: Monitor, from: URL): Edit {
  const { id, progress, settings } = monitor;
  const spelling = (url: URL): string => displayUrl(url).replace(/\/+$/, '');
  const hasDrift = progress.health.tracks.drift !== null || currentDrift(progress) !== null;
  if (hasDrift || spelling(from) === spelling(new URL(settings.url))) {
    return interrupt(
      service,
      monitor,
      'reconfigured',
      INCIDENT_KINDS.filter((kind) => kind !== 'drift'),
    );
  }
  const { changes, statements } = interrupt(service, monitor, 'reconfigured');
  const { silencedUntil, unauthorizedSince } = progress.health;
  const health = { ...NEW_PROGRESS.health, silencedUntil, unauthorizedSince };
  return {
    monitor: { ...monitor, progress: { ...NEW_PROGRESS, health, latency: progress.latency } },
    changes,
    statements: [
      ...statements,
      deletePin(service.db, id, 'baseline'),
      deletePin(service.db, driftSubject(id), 'drift'),
    ],
  };
}

/** OAuth tokens are dropped when the monitor moves to another origin, or its OAuth client is changed or removed. */
export function endsGrant({ grant, settings: before }: Monitor, { url, oauth }: MonitorSettings): boolean {
  if (new URL(url).origin !== new URL(before.url).origin || (before.oauth && !oauth)) return true;
  return grant !== null && effectiveGrant(grant, url, oauth) === null;
}

const needsRecheck = (changed: Changed): boolean => [...changed].some((key) => !ALERT_ONLY_SETTINGS.has(key));

/** Forgets what the checks have learnt that the new settings may make untrue. */
function progressAfter(before: Monitor, settings: MonitorSettings, changed: Changed, now: number): Progress {
  const { health, calls } = before.progress;
  const newCredential = changed.has('url') || changed.has('headers') || changed.has('oauth');
  const needsAuthorization = endsGrant(before, settings) ? before.grant : changed.has('oauth') && !before.grant;
  return {
    ...before.progress,
    ...(needsRecheck(changed) && { memory: {}, thoroughAt: null }),
    calls: newCredential || changed.has('calls') ? undefined : calls,
    health: {
      ...health,
      credentialWorked: health.credentialWorked && !newCredential,
      unauthorizedSince: needsAuthorization ? now : health.unauthorizedSince,
      signIn: settings.expect_auth ? health.signIn : null,
      clients: health.clients && narrowWatch(health.clients, settings),
    },
  };
}

/** The incidents about something that is no longer looked at. Further checks would say that they have recovered. */
function obsoleteKinds({ settings, progress }: Monitor): IncidentKind[] {
  const isAboutCalls = progress.health.tracks.outage?.incident?.cause.code === 'mcp_call_failed';
  return [
    ...(settings.slow_after === null ? ['slow' as const] : []),
    ...(settings.calls.length === 0 && isAboutCalls ? ['outage' as const] : []),
  ];
}

function followedBy(first: Edit, next: Edit): Edit {
  const { monitor, changes, statements } = next;
  return { monitor, changes: [...first.changes, ...changes], statements: [...first.statements, ...statements] };
}

export async function planUpdate(
  service: Service,
  tenant: Tenant,
  row: MonitorRow,
  before: Monitor,
  validated: Validated,
): Promise<Planned<string | undefined>> {
  const { db } = service;
  const { settings } = validated;
  const changed = changedKeys(before.settings, settings);
  const monitor = { ...before, ...validated, progress: progressAfter(before, settings, changed, service.now()) };
  let edit = close(service, monitor, obsoleteKinds(monitor), 'reconfigured');

  // A URL that differs only in its query is taken for the same server with a rotated token.
  const oldUrl = new URL(before.settings.url);
  const moved = displayUrl(new URL(settings.url)) !== displayUrl(oldUrl);
  if (moved) edit = followedBy(edit, move(service, edit.monitor, oldUrl));
  if (changed.has('paused') && settings.paused) edit = followedBy(edit, interrupt(service, edit.monitor, 'paused'));
  const driftSettings = DRIFT_SETTINGS.filter((key) => changed.has(key));
  if (driftSettings.length > 0) {
    const note = { type: 'reconfigured' as const, message: `Changed ${driftSettings.join(', ')}.` };
    edit = followedBy(edit, await reassess(service, edit.monitor, note));
  }
  const drift = edit.monitor.progress.health.tracks.drift?.incident;
  if (drift && (moved || changed.has('drift_severity'))) {
    const message = moved
      ? 'Changed url. The baseline stays.'
      : `Changed drift_severity to ${settings.drift_severity}.`;
    edit.changes = [...edit.changes, noteOn('drift', drift, { type: 'reconfigured', message })];
  }
  if (changed.has('labels')) {
    edit.statements.push(deleteLabels(db, row.id), ...insertLabels(db, tenant.id, row.id, settings.labels));
  }
  if (row.due_at === null || changed.has('interval')) edit.statements.push(restartOverdueTimer(db, row.id));

  const webhook = await changeWebhook(service, tenant, row.id, before.settings.webhook_url, settings.webhook_url);
  const more = {
    ...(needsRecheck(changed) && { due_at: null }),
    ...(moved && { brief: null, last_check: null }),
    ...(endsGrant(before, settings) && { oauth_grant: null, oauth_pending: null }),
  };
  const statements = [...(await saveEdit(service, row, edit, more)), ...webhook.statements];
  if (ROUTING_SETTINGS.some((key) => changed.has(key)))
    statements.push(...(await announceToNewChannels(service, edit.monitor)));
  return { statements, result: webhook.secret };
}

/** Saves the settings that `settingsFor` makes from the monitor as it is. Gives the secret of a new webhook, if any. */
export async function saveSettings(
  service: Service,
  tenant: Tenant,
  id: string,
  settingsFor: (row: MonitorRow, monitor: Monitor) => Validated | Promise<Validated>,
): Promise<string | undefined> {
  const { webhookSecret, ungranted } = await withMonitor(service, tenant, id, async (row, monitor) => {
    const validated = await settingsFor(row, monitor);
    const { statements, result } = await planUpdate(service, tenant, row, monitor, validated);
    return {
      statements,
      result: { webhookSecret: result, ungranted: endsGrant(monitor, validated.settings) && monitor },
    };
  });
  if (ungranted) await revokeGrant(service, tenant, ungranted);
  return webhookSecret;
}
