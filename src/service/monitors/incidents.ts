import * as z from 'zod';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { INCIDENT_KINDS, type IncidentSummary } from '../../health/events.ts';
import type { Attempt } from '../../health/incident-state.ts';
import { labelFilterSchema, parseLabelFilter } from '../../health/labels.ts';
import * as store from '../../store/incidents.ts';
import type { Service, Tenant } from '../context.ts';
import { notFound } from '../errors.ts';
import { readDrift } from '../history/snapshots.ts';
import { invalidCursor, type Page, type PageQuery, pageQuerySchema, toPage } from '../paging.ts';
import { loadMonitor } from './monitor.ts';
import type { IncidentDetail, IncidentWithAttempts, TenantIncident } from './schemas.ts';

export const incidentQuerySchema = pageQuerySchema.extend({
  open: z.stringbool().optional().describe('`true` for open incidents alone, `false` for those that have ended'),
  kind: z.enum(INCIDENT_KINDS).optional(),
  monitor: z.string().max(64).optional().describe("A monitor's id"),
  label: labelFilterSchema,
});

const MAX_INCIDENTS = 1000;

function summaryOf(row: store.IncidentRow): IncidentSummary {
  const { id, kind, status, code, message, resolution } = row;
  const times = {
    startedAt: isoTime(row.started_at),
    confirmedAt: isoTime(row.confirmed_at),
    endedAt: isoTime(row.ended_at),
  };
  return { id, kind, status, code, message, ...times, resolution };
}

async function withAttempts(service: Service, rows: store.IncidentRow[]): Promise<IncidentWithAttempts[]> {
  const rounds = new Map(rows.map(({ id }): [string, Attempt[][]] => [id, []]));
  for (const round of await store.selectRounds(service.db, [...rounds.keys()])) {
    rounds.get(round.incident_id)?.push(JSON.parse(round.attempts));
  }
  return rows.map((row) => ({
    ...summaryOf(row),
    attempts: (rounds.get(row.id) ?? []).flatMap((round, index) => round.map((it) => ({ ...it, round: index + 1 }))),
  }));
}

const cursorOf = ({ started_at, id }: store.IncidentRow): string => `${started_at}.${id}`;

function positionOf(cursor: string | undefined): [startedAt: number, id: string] | undefined {
  if (!cursor) return undefined;
  const [, startedAt, id] = /^(\d{1,15})\.(\w+)$/.exec(cursor) ?? [];
  if (!id) throw invalidCursor();
  return [Number(startedAt), id];
}

/** The incidents of all of a tenant's monitors, newest first. */
export async function listTenantIncidents(
  service: Service,
  tenant: Tenant,
  { open, kind, monitor, label, cursor, limit }: z.output<typeof incidentQuerySchema>,
): Promise<Page<TenantIncident>> {
  const rows = await store.selectTenantIncidents(service.db, tenant.id, {
    open,
    kind,
    monitorId: monitor,
    labels: parseLabelFilter(label),
    before: positionOf(cursor),
    limit: limit + 1,
  });
  const { items, nextCursor } = toPage(rows, limit, cursorOf);
  return {
    items: items.map((row) => ({ ...summaryOf(row), monitorId: row.monitor_id, monitorName: row.monitor_name })),
    nextCursor,
  };
}

/** One monitor's incidents, newest first. */
export async function listIncidents(
  service: Service,
  tenant: Tenant,
  id: string,
  { cursor, limit }: PageQuery,
): Promise<Page<IncidentWithAttempts>> {
  await loadMonitor(service, tenant, id);
  const rows = await store.selectIncidents(service.db, id, { before: positionOf(cursor), limit: limit + 1 });
  const { items, nextCursor } = toPage(rows, limit, cursorOf);
  return { items: await withAttempts(service, items), nextCursor };
}

/** The incidents of the last `days`, newest first. The caller must have checked that the monitor is the tenant's. */
export async function recentIncidents({ db, now }: Service, id: string, days: number): Promise<IncidentSummary[]> {
  const rows = await store.selectIncidents(db, id, { since: now() - days * DAY_MS, limit: MAX_INCIDENTS });
  return rows.map(summaryOf);
}

export async function getIncident(
  service: Service,
  tenant: Tenant,
  id: string,
  incidentId: string,
): Promise<IncidentDetail> {
  await loadMonitor(service, tenant, id);
  const row = await store.findIncident(service.db, id, incidentId);
  if (!row) throw notFound('incident');
  const [incident] = (await withAttempts(service, [row])) as [IncidentWithAttempts];
  const notes = await store.selectNotes(service.db, incidentId);
  const updates = notes.map(async ({ noted_at, type, message, drift_hash }) => ({
    at: isoTime(noted_at),
    type,
    message,
    drift: drift_hash && drift_hash !== row.drift_hash ? await readDrift(service, drift_hash) : null,
  }));
  const drift = row.drift_hash === null ? null : await readDrift(service, row.drift_hash);
  return { ...incident, drift, updates: await Promise.all(updates) };
}
