import { setTimeout as sleep } from 'node:timers/promises';
import { plural } from '../../base/text.ts';
import { visitDue } from '../../hosts/node/jobs/crawler.ts';
import { withService } from '../../hosts/node/open-service.ts';
import type { AddressRange } from '../../net/address.ts';
import { RegistryError } from '../../registry/client.ts';
import type { Service } from '../../service/context.ts';
import { publishContact } from '../../service/directory/crawler-identity.ts';
import { syncRegistry } from '../../service/directory/registry-sync.ts';
import { directoryTotals } from '../../service/directory/search.ts';
import { EXIT } from '../exit-status.ts';
import { progressLine } from '../progress.ts';
import { DEFAULT_SERVICE_URL } from '../remote/options.ts';
import { stopSignal } from '../stop-signal.ts';
import { errorColors, jsonLine, notice, print, safe } from '../terminal.ts';
import { type Summary, summaryLines } from './summary.ts';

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

const RETRY_WAITS_MS = [500, 2000];
const MAX_RETRY_WAIT_MS = 30_000;

/** Returns false, without waiting, if the retries are used up or the registry asks for too long a wait. */
async function waitBeforeRetry(
  { retryAfterMs }: RegistryError,
  earlierFailures: number,
  signal: AbortSignal,
): Promise<boolean> {
  const waitMs = Math.max(RETRY_WAITS_MS[earlierFailures] ?? Infinity, retryAfterMs ?? 0);
  if (waitMs > MAX_RETRY_WAIT_MS) return false;
  await sleep(waitMs, null, { signal }).catch(() => {});
  return true;
}

async function crawl(service: Service, options: CrawlOptions, signal: AbortSignal): Promise<Summary> {
  const startedAt = performance.now();
  const settings = { registry: options.registry, contact: options.contact, opened: options.allowPrivate ?? [] };
  const progress = progressLine();
  await publishContact(service, settings);

  let sync: Summary['sync'] = { outcome: 'unfinished', entries: 0, added: 0, delisted: 0 };
  progress.show(`Reading ${settings.registry.host}`);
  try {
    sync = await syncRegistry(service, settings, {
      full: options.full,
      signal,
      retry: (error, earlierFailures) => waitBeforeRetry(error, earlierFailures, signal),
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

export async function runCrawl(options: CrawlOptions): Promise<void> {
  if (!options.publicUrl)
    notice(`The User-Agent links to ${DEFAULT_SERVICE_URL}/bot. Set --public-url, so that owners can open it.`);
  const stopping = new AbortController();
  stopSignal().then(() => {
    notice('\nStopping once the visits in flight are stored.');
    stopping.abort();
  });
  const summary = await withService(options.db, (service) =>
    crawl({ ...service, publicUrl: options.publicUrl ?? DEFAULT_SERVICE_URL }, options, stopping.signal),
  );
  for (const line of options.json ? [jsonLine(summary)] : summaryLines(summary)) print(line);
  if (summary.sync.outcome === 'failed') process.exitCode = EXIT.unhealthy;
}
