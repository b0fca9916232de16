import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { checkResultSchema, toolSchema } from '../../probe/result.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { type ChangeRecord, driftHorizon, readChanges, readUptime, uptimeReportSchema } from '../history/read.ts';
import { readSnapshot } from '../history/snapshots.ts';
import type { Page, PageQuery } from '../paging.ts';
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
  lastCheck: checkResultSchema.nullable().describe('Without its tools and drift'),
});

export const knownToolsSchema = z.object({
  endpoint: z.string(),
  tools: z.array(toolSchema),
  toolCount: z.number(),
  toolsHash: z.string(),
  observedAt: z.string(),
  lastChangedAt: z.string().nullable().describe('Null if no change was ever seen'),
});

type StatusReport = z.infer<typeof statusReportSchema>;
type KnownTools = Omit<z.infer<typeof knownToolsSchema>, 'tools'> & { tools: Tool[] };

/** The histories that a report may draw on. One on-demand check must not hide the month that the crawler or a monitor saw. */
function candidateRecords(records: ReadableRecord[]): ReadableRecord[] {
  const [first] = records;
  return records.filter((it) => it === first || first?.source === 'public' || it.source === 'monitor');
}

export async function endpointStatus(
  service: Service,
  tenant: Tenant | null,
  url: URL,
  days: number,
): Promise<StatusReport> {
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

export async function knownTools(service: Service, tenant: Tenant | null, url: URL): Promise<KnownTools> {
  const records = await recordsWithTools(service, tenant, url);
  const latest = records[0]?.state?.tools;
  const snapshot = latest && (await readSnapshot(service, latest.hash));
  if (!latest || !snapshot)
    throw new ServiceError('not_found', 'No tool list is known for this exact URL. Check it first.');
  const agreeing = records.filter(({ state }) => state?.tools?.hash === latest.hash);
  return {
    endpoint: displayUrl(url),
    tools: snapshot.tools,
    toolCount: latest.count,
    toolsHash: latest.hash,
    observedAt: isoTime(latest.observedAt),
    lastChangedAt: isoTime(firstWithChanges(agreeing)?.state?.tools?.changedAt ?? null),
  };
}

export async function endpointChanges(
  service: Service,
  tenant: Tenant,
  url: URL,
  page: PageQuery,
): Promise<Page<ChangeRecord>> {
  const from = driftHorizon(service, tenant);
  const record = firstWithChanges(await recordsWithTools(service, tenant, url));
  return record ? readChanges(service, record.id, from, page) : { items: [], nextCursor: null };
}
