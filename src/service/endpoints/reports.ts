import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { checkResultSchema, toolSchema } from '../../probe/result.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { type ChangeRecord, driftHorizon, readChanges, readUptime, uptimeReportSchema } from '../history/read.ts';
import { type SnapshotHead, toolsHashOf } from '../history/record-snapshot.ts';
import { readSnapshot } from '../history/snapshots.ts';
import { describeSnapshot, statusOf } from '../monitors/reports.ts';
import { monitorStatusSchema } from '../monitors/schemas.ts';
import { getMonitor } from '../monitors/views.ts';
import type { Page, PageQuery } from '../paging.ts';
import { findMonitorOf, monitorStateSchema, stateOfMonitor } from './monitored.ts';
import { KEEP_DAYS, type ReadableRecord, readableRecords } from './records.ts';

export const daysSchema = z.coerce
  .number()
  .int()
  .min(1)
  .max(KEEP_DAYS)
  .default(KEEP_DAYS)
  .describe('How many days to look back');

export const statusReportSchema = z.object({
  endpoint: z.string(),
  ...uptimeReportSchema.shape,
  incidents: z
    .array(
      monitorStatusSchema.shape.incidents.element.partial().extend(uptimeReportSchema.shape.incidents.element.shape),
    )
    .describe('Newest first. For a URL that you monitor, they are its incidents, with all their keys'),
  successPercent: z
    .number()
    .nullable()
    .optional()
    .describe('The share of checks that passed, for a URL that you monitor'),
  lastCheck: checkResultSchema.nullable().describe('Without its tools'),
  monitor: monitorStateSchema,
});

export const knownToolsSchema = z.object({
  endpoint: z.string(),
  tools: z.array(toolSchema),
  toolCount: z.number(),
  toolsHash: z.string(),
  ...checkResultSchema.pick({ instructions: true, prompts: true, resources: true, resourceTemplates: true }).shape,
  capabilities: checkResultSchema.shape.capabilities.optional(),
  snapshotHash: z.string(),
  observedAt: z.string(),
  lastChangedAt: z.string().nullable().describe('Null if no change was ever seen'),
  monitor: monitorStateSchema,
});

type StatusReport = z.infer<typeof statusReportSchema>;
type KnownTools = Omit<z.infer<typeof knownToolsSchema>, keyof Snapshot> & Snapshot;

/** The histories that a report may draw on. One on-demand check must not hide the month that the crawler saw. */
function candidateRecords(records: ReadableRecord[]): ReadableRecord[] {
  const [first] = records;
  return records.filter((it) => it === first || first?.source === 'public');
}

export async function endpointStatus(
  service: Service,
  tenant: Tenant | null,
  url: URL,
  days: number,
): Promise<StatusReport> {
  const monitor = await findMonitorOf(service, tenant, url);
  if (monitor && tenant) {
    const view = await getMonitor(service, tenant, monitor.id);
    return { ...(await statusOf(service, view, days)), monitor: stateOfMonitor(view) };
  }
  const records = await readableRecords(service, url, tenant);
  const reports = await Promise.all(candidateRecords(records).map(({ id }) => readUptime(service, id, days)));
  const bestCovered = reports.reduce((best, report) =>
    report.coveragePercent > best.coveragePercent || (best.checks === 0 && report.checks > 0) ? report : best,
  );
  return {
    endpoint: displayUrl(url),
    ...bestCovered,
    lastCheck: records.find(({ state }) => state)?.state?.lastCheck ?? null,
  };
}

async function recordsWithTools(service: Service, tenant: Tenant | null, url: URL): Promise<ReadableRecord[]> {
  return candidateRecords((await readableRecords(service, url, tenant)).filter(({ state }) => state?.tools));
}

const firstWithChanges = (records: ReadableRecord[]): ReadableRecord | undefined =>
  records.find(({ state }) => state?.tools?.changedAt);

async function readKnownTools(
  service: Service,
  url: URL,
  latest: SnapshotHead | null | undefined,
): Promise<KnownTools> {
  const snapshot = latest && (await readSnapshot(service, latest.hash));
  if (!latest || !snapshot) {
    throw new ServiceError('not_found', 'No tool list is known for this exact URL. Check it first.');
  }
  return describeSnapshot(url, latest, snapshot);
}

export async function knownTools(service: Service, tenant: Tenant | null, url: URL): Promise<KnownTools> {
  const monitor = await findMonitorOf(service, tenant, url);
  if (monitor && tenant) {
    const known = await readKnownTools(service, url, monitor.progress.lists.latest);
    return { ...known, monitor: stateOfMonitor(await getMonitor(service, tenant, monitor.id)) };
  }
  const records = await recordsWithTools(service, tenant, url);
  const known = await readKnownTools(service, url, records[0]?.state?.tools);
  const agreeing = records.filter(({ state }) => state?.tools && toolsHashOf(state.tools) === known.toolsHash);
  return { ...known, lastChangedAt: isoTime(firstWithChanges(agreeing)?.state?.tools?.changedAt ?? null) };
}

export async function endpointChanges(
  service: Service,
  tenant: Tenant,
  url: URL,
  page: PageQuery,
): Promise<Page<ChangeRecord>> {
  const from = driftHorizon(service, tenant);
  const history =
    (await findMonitorOf(service, tenant, url)) ?? firstWithChanges(await recordsWithTools(service, tenant, url));
  return history ? readChanges(service, history.id, from, page) : { items: [], nextCursor: null };
}
