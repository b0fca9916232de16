import * as z from 'zod';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { type Drift, driftSchema } from '../../drift/model/drift.ts';
import { findUnhealthyPeriods, SAME_MOMENT_MS } from '../../health/uptime.ts';
import { selectChanges } from '../../store/snapshots.ts';
import { readSpansAfter } from '../../store/spans.ts';
import type { Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { invalidCursor, type Page, type PageQuery, toPage } from '../paging.ts';
import { planOf } from '../plans.ts';
import { readDrifts } from './snapshots.ts';
import { readRollingUptime } from './uptime.ts';

export const uptimeReportSchema = z.object({
  days: z.number(),
  uptimePercent: z.number().nullable().describe('Weighted by time; null without any evidence'),
  degradedPercent: z.number().nullable(),
  coveragePercent: z.number().describe('The share of the period that has evidence'),
  checks: z.number(),
  incidents: z
    .array(
      z.object({
        startedAt: z.string(),
        endedAt: z.string().nullable(),
        status: z.enum(['down', 'degraded']),
        code: z.string().nullable(),
      }),
    )
    .describe('Newest first'),
});

export const changeRecordSchema = z.object({
  observedAt: z.string(),
  toolsHash: z.string(),
  previousHash: z.string().nullable().describe('The `toolsHash` before the change'),
  snapshotHash: z.string(),
  drift: driftSchema,
});

type UptimeReport = z.infer<typeof uptimeReportSchema>;
export type ChangeRecord = z.infer<typeof changeRecordSchema>;

/** For an endpoint, which has no incidents of its own: its unhealthy periods stand in for them. */
export async function readUptime(service: Service, subject: string, days: number): Promise<UptimeReport> {
  const now = service.now();
  const { successPercent: _, ...figures } = await readRollingUptime(service, subject, days);
  const read = await readSpansAfter(service.db, { [subject]: now - days * DAY_MS }, now + SAME_MOMENT_MS);
  const spans = (read.get(subject) ?? []).filter(({ endsAt }) => endsAt > now - days * DAY_MS);
  const incidents = findUnhealthyPeriods(spans, now).map((trouble) => ({
    ...trouble,
    startedAt: isoTime(trouble.startedAt),
    endedAt: isoTime(trouble.endedAt),
  }));
  return { days, ...figures, incidents };
}

/** The earliest time whose changes this tenant's plan shows. */
export function driftHorizon(service: Service, tenant: Tenant): number {
  const days = planOf(service, tenant).driftHistoryDays;
  if (days === 0) throw new ServiceError('plan_limit', 'Your plan has no drift history.');
  return Math.max(0, service.now() - days * DAY_MS);
}

const MAX_PAGE_BYTES = 16 * 2 ** 20;

/** The changes recorded since `from`, newest first. */
export async function readChanges(
  service: Service,
  subject: string,
  from: number,
  page: PageQuery,
): Promise<Page<ChangeRecord>> {
  const before = page.cursor ? Number(page.cursor) : Number.MAX_SAFE_INTEGER;
  if (!Number.isSafeInteger(before)) throw invalidCursor();
  const rows = await selectChanges(service.db, subject, { from, before, limit: page.limit + 1 });
  let bytes = 0;
  const firstOverLimit = rows.findIndex((row) => {
    bytes += row.drift_bytes;
    return bytes > MAX_PAGE_BYTES;
  });
  const limit = firstOverLimit < 0 ? page.limit : Math.max(1, firstOverLimit);
  const { items, nextCursor } = toPage(rows, limit, (last) => String(last.observed_at));
  const drifts = await readDrifts(
    service,
    items.map((row) => row.drift_hash as string),
  );
  return {
    items: items.map((row) => ({
      observedAt: isoTime(row.observed_at),
      toolsHash: row.list_hash ?? row.tools_hash,
      previousHash: row.previous_list_hash ?? row.previous_hash,
      snapshotHash: row.tools_hash,
      drift: drifts.get(row.drift_hash as string) as Drift,
    })),
    nextCursor,
  };
}
