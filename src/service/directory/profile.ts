import { runYielding } from '../../base/steps.ts';
import type { ClientVerdict } from '../../compat/result.ts';
import { judgeClientsSteps } from '../../compat/verdicts.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Service } from '../context.ts';
import { type ChangeRecord, readChanges } from '../history/read.ts';
import { toolsHashOf } from '../history/record-snapshot.ts';
import { readSnapshot } from '../history/snapshots.ts';
import { type DailyUptime, readDailyUptime } from '../history/uptime.ts';
import type { Page } from '../paging.ts';
import { type DirectoryEntry, getListed, type Listing, listingsOf, toEntry } from './entries.ts';
import { lastVisit } from './history.ts';

const UPTIME_DAYS = 30;
const CHANGES_PER_PAGE = 10;

/** All that the directory knows of one endpoint. */
export interface Profile {
  entry: DirectoryEntry;
  listings: Listing[];
  /** Null if it is never visited. */
  nextVisitAt: number | null;
  lastCheck: CheckResult | null;
  uptime: DailyUptime;
  /** The latest complete tool list. */
  tools: { list: Tool[]; observedAt: number } | null;
  changes: Page<ChangeRecord>;
  /** Judged by the current rules, from what the last visit saw. Null unless that visit met an MCP server. */
  clients: ClientVerdict[] | null;
}

/** `cursor` pages the changes. */
export async function readProfile(service: Service, id: string, cursor?: string): Promise<Profile> {
  const row = await getListed(service, id);
  const [listings, visit, uptime, changes] = await Promise.all([
    listingsOf(service, id),
    lastVisit(service, id),
    readDailyUptime(service, [id], UPTIME_DAYS),
    readChanges(service, id, 0, { cursor, limit: CHANGES_PER_PAGE }),
  ]);
  const head = visit?.state.tools;
  const list = head && (await readSnapshot(service, head.hash))?.tools;
  return {
    entry: toEntry(row),
    listings,
    nextVisitAt: row.due_at,
    lastCheck: visit?.result ?? null,
    uptime: uptime.get(id) as DailyUptime,
    tools: head && list ? { list, observedAt: head.observedAt } : null,
    changes,
    clients:
      visit && !['down', 'inconclusive', 'skipped'].includes(row.status)
        ? await runYielding(
            judgeClientsSteps({
              result: visit.result,
              evidence: visit.evidence,
              tools: head && visit.result.toolsHash === toolsHashOf(head) ? (list ?? null) : null,
              hasQuery: row.url.includes('?'),
            }),
          )
        : null,
  };
}
