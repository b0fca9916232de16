import { plural } from '../../base/text.ts';
import type { SyncReport } from '../../service/directory/registry-sync.ts';
import type { DirectoryTotals } from '../../service/directory/search.ts';
import type { VisitOutcome } from '../../service/directory/visit.ts';
import { indent, table } from '../layout.ts';

export interface Summary {
  sync: Omit<SyncReport, 'outcome'> & { outcome: SyncReport['outcome'] | 'failed'; error?: string };
  visited: number;
  outcomes: Partial<Record<VisitOutcome, number>>;
  directory: DirectoryTotals;
  seconds: number;
}

const OUTCOMES: Record<VisitOutcome, string> = {
  up: 'up',
  auth_required: 'need authorization',
  degraded: 'degraded',
  inconclusive: 'inconclusive',
  down: 'down',
  skipped: 'skipped: not public https, and not inside --allow-private',
  postponed: 'postponed: the crawler was busy',
};

const SYNC_OUTCOMES: Record<Summary['sync']['outcome'], string> = {
  synced: '',
  unfinished: ' Stopped early; the next run goes on from there.',
  failed: ' The sync failed; the next run goes on from there.',
  elsewhere: ' Another crawler is reading the rest.',
};

export function summaryLines({ sync, visited, outcomes, directory, seconds }: Summary): string[] {
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const count = outcomes[outcome as VisitOutcome];
    return count ? [[String(count), words]] : [];
  });
  const { template } = directory.byStatus;
  return [
    `Registry: ${plural(sync.entries, 'row')} read, ${plural(sync.added, 'endpoint')} added, ${sync.delisted} delisted.${SYNC_OUTCOMES[sync.outcome]}`,
    `Visited ${plural(visited, 'endpoint')} in ${seconds} s${counts.length ? ':' : '.'}`,
    ...indent(table(counts)),
    `Directory: ${plural(directory.endpoints, 'endpoint')} on ${plural(directory.hosts, 'host')}${template ? `; ${template} with a placeholder, never visited` : ''}.`,
  ];
}
