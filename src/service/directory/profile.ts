import { runYielding } from '../../base/steps.ts';
import { DAY_MS } from '../../base/time.ts';
import type { ClientVerdict } from '../../compat/result.ts';
import { judgeClientsSteps } from '../../compat/verdicts.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { dailyUptime } from '../../health/uptime.ts';
import type { CheckResult } from '../../probe/result.ts';
import { selectListingsOf } from '../../store/listings.ts';
import { readSpans } from '../../store/spans.ts';
import type { Service } from '../context.ts';
import { type ChangeRecord, readChanges, readUptime, type UptimeReport } from '../history/read.ts';
import { readSnapshot } from '../history/snapshots.ts';
import type { Page } from '../paging.ts';
import { type DirectoryEntry, getListed, toEntry } from './entries.ts';
import { lastVisit } from './history.ts';

const UPTIME_DAYS = 30;
const MAX_LISTINGS = 20;
const CHANGES_PER_PAGE = 10;

/** All that the directory knows of one endpoint. */
export interface Profile {
  entry: DirectoryEntry;
  listings: { name: string; version: string; website: string | null }[];
  /** Null if it is never visited. */
  nextVisitAt: number | null;
  lastCheck: CheckResult | null;
  uptime: UptimeReport;
  days: ReturnType<typeof dailyUptime>;
  /** The latest complete tool list. */
  tools: { list: Tool[]; observedAt: number } | null;
  changes: Page<ChangeRecord>;
  /** Judged by the current rules, from what the last visit saw. Null unless that visit met an MCP server. */
  clients: ClientVerdict[] | null;
}

/** `cursor` pages the changes. */
export async function readProfile(service: Service, id: string, cursor?: string): Promise<Profile> {
  const now = service.now();
  const row = await getListed(service, id);
  const [listings, visit, uptime, spans, changes] = await Promise.all([
    selectListingsOf(service.db, id, MAX_LISTINGS),
    lastVisit(service, id),
    readUptime(service, id, UPTIME_DAYS),
    readSpans(service.db, id, now - UPTIME_DAYS * DAY_MS),
    readChanges(service, id, 0, { cursor, limit: CHANGES_PER_PAGE }),
  ]);
  const head = visit?.state.tools;
  const list = head && (await readSnapshot(service, head.hash))?.tools;
  return {
    entry: toEntry(row),
    listings,
    nextVisitAt: row.due_at,
    lastCheck: visit?.result ?? null,
    uptime,
    days: dailyUptime(spans, UPTIME_DAYS, now),
    tools: head && list ? { list, observedAt: head.observedAt } : null,
    changes,
    clients:
      visit && !['down', 'inconclusive', 'skipped'].includes(row.status)
        ? await runYielding(
            judgeClientsSteps({
              result: visit.result,
              evidence: visit.evidence,
              tools: visit.result.toolsHash === head?.hash ? (list ?? null) : null,
              hasQuery: row.url.includes('?'),
            }),
          )
        : null,
  };
}
