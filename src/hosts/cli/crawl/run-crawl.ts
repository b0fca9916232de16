import { plural } from '../../../base/text.ts';
import type { AddressRange } from '../../../net/address.ts';
import { RegistryError } from '../../../registry/client.ts';
import type { Service } from '../../../service/context.ts';
import { publishContact } from '../../../service/crawl/identity.ts';
import type { SyncReport } from '../../../service/crawl/sync.ts';
import type { VisitOutcome } from '../../../service/crawl/visit.ts';
import { type DirectoryTotals, directoryTotals } from '../../../service/directory/search.ts';
import { syncPatiently, visitDue } from '../../node/jobs/crawler.ts';
import { withService } from '../../node/open-service.ts';
import { EXIT } from '../exit-status.ts';
import { indent, table } from '../layout.ts';
import { stopSignal } from '../stop-signal.ts';
import { errorColors, isInteractive, jsonLine, notice, print, safe } from '../terminal.ts';

export interface CrawlOptions {
  db: string;
  contact: string;
  registry: URL;
  publicUrl?: string;
  allowPrivate?: AddressRange[];
  concurrency: number;
  full?: boolean;
  json?: boolean;
}

interface Summary {
  sync: Omit<SyncReport, 'outcome'> & { outcome: SyncReport['outcome'] | 'failed'; error?: string };
  visited: number;
  outcomes: Partial<Record<VisitOutcome, number>>;
  directory: DirectoryTotals;
  seconds: number;
}

const LOCAL_SERVICE = 'http://127.0.0.1:8787';

const OUTCOMES: Record<VisitOutcome, string> = {
  up: 'up',
  auth_required: 'behind a sign-in',
  degraded: 'degraded',
  inconclusive: 'inconclusive',
  down: 'down',
  skipped: 'skipped: not public https, and not inside --allow-private',
  postponed: 'put off: the crawler was busy',
};

const SYNC_OUTCOMES: Record<Summary['sync']['outcome'], string> = {
  synced: '',
  unfinished: ' Stopped early; the next run goes on from there.',
  failed: ' The sync failed; the next run goes on from there.',
  elsewhere: ' Another crawler is reading the rest.',
};

/** On standard error: a line that is redrawn on a terminal, and a new one now and then in a log. */
function progressLine(): { show(text: string): void; clear(): void } {
  const redraws = isInteractive(process.stderr);
  let nextAt = 0;
  return {
    show(text) {
      if (performance.now() < nextAt) return;
      nextAt = performance.now() + (redraws ? 100 : 5000);
      process.stderr.write(redraws ? `\r\u001b[K${errorColors.dim(text)}` : `${text}\n`);
    },
    clear() {
      nextAt = 0;
      if (redraws) process.stderr.write('\r\u001b[K');
    },
  };
}

async function crawl(service: Service, options: CrawlOptions, signal: AbortSignal): Promise<Summary> {
  const startedAt = performance.now();
  const settings = { registry: options.registry, contact: options.contact, opened: options.allowPrivate ?? [] };
  const progress = progressLine();
  await publishContact(service, settings);

  let sync: Summary['sync'] = { outcome: 'unfinished', entries: 0, added: 0, delisted: 0 };
  progress.show(`Reading ${settings.registry.host}`);
  try {
    sync = await syncPatiently(service, settings, {
      full: options.full,
      signal,
      onPage(report) {
        sync = report;
        progress.show(`Reading ${settings.registry.host}: ${report.entries} entries`);
      },
    });
  } catch (error) {
    if (!(error instanceof RegistryError)) throw error;
    sync = { ...sync, outcome: 'failed', error: error.message };
  }
  progress.clear();
  if (sync.error)
    notice(
      `${errorColors.red('error:')} ${safe(`Cannot read the registry at ${settings.registry.host}. ${sync.error}`)}`,
    );

  const outcomes: Summary['outcomes'] = {};
  let done = 0;
  let total = 0;
  await visitDue(service, settings, {
    hostsAtOnce: Math.max(1, options.concurrency),
    signal,
    onRound(left) {
      const isWaiting = total > 0;
      total = done + left;
      if (left > 0)
        progress.show(isWaiting ? `Waiting for another crawler: ${left} due` : `Visiting ${plural(left, 'endpoint')}`);
    },
    onVisit(outcome) {
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      progress.show(`Visiting: ${++done} of ${total}`);
    },
  });
  progress.clear();
  const visited = done - (outcomes.skipped ?? 0) - (outcomes.postponed ?? 0);
  const seconds = Math.round((performance.now() - startedAt) / 100) / 10;
  return { sync, visited, outcomes, directory: await directoryTotals(service), seconds };
}

function describe({ sync, visited, outcomes, directory, seconds }: Summary): string[] {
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

export async function runCrawl(options: CrawlOptions): Promise<void> {
  if (!options.publicUrl)
    notice(`The User-Agent links to ${LOCAL_SERVICE}/bot. Set --public-url, so that owners can open it.`);
  const stopping = new AbortController();
  stopSignal().then(() => {
    notice('\nStopping once the visits in flight are stored.');
    stopping.abort();
  });
  const summary = await withService(options.db, (service) =>
    crawl({ ...service, publicUrl: options.publicUrl ?? LOCAL_SERVICE }, options, stopping.signal),
  );
  for (const line of options.json ? [jsonLine(summary)] : describe(summary)) print(line);
  if (summary.sync.outcome === 'failed') process.exitCode = EXIT.unhealthy;
}
