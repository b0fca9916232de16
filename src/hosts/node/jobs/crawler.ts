import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../base/errors.ts';
import { MINUTE_MS } from '../../../base/time.ts';
import { RegistryError } from '../../../registry/client.ts';
import type { Service } from '../../../service/context.ts';
import { type CrawlSettings, publishContact } from '../../../service/directory/crawler-identity.ts';
import { isSyncDue, syncAndLog } from '../../../service/directory/registry-sync.ts';
import { dueHosts, reconsiderSkipped, type SweepOptions, sweep } from '../../../service/directory/sweep.ts';
import type { ServeSettings } from '../settings.ts';
import { type Running, repeat } from './repeat.ts';

const SYNC_RETRY_MS = 10 * MINUTE_MS;
/** A sweep starts again after this, so that one large, slow host does not hold up what falls due elsewhere. */
const MAX_SWEEP_MS = 15 * MINUTE_MS;
/** Few, since the monitors share the process. */
const HOSTS_AT_ONCE_BESIDE_MONITORS = 16;
const LEASED_HOST_WAIT_MS = 500;

/** Visits all that is due now. It waits for a host that another crawler has leased, since that crawler may have died. */
export async function visitDue(
  service: Service,
  settings: CrawlSettings,
  options: SweepOptions & { onRound?: (endpointsLeft: number) => void },
): Promise<void> {
  if (settings.opened.length > 0) await reconsiderSkipped(service);
  const dueBy = service.now();
  for (let round = 0; !options.signal?.aborted; round++) {
    const due = await dueHosts(service, dueBy);
    options.onRound?.(due.reduce((sum, { endpoints }) => sum + endpoints, 0));
    if (due.length === 0) return;
    if (round > 0) await sleep(LEASED_HOST_WAIT_MS);
    await sweep(
      service,
      settings,
      due.map(({ host }) => host),
      { ...options, dueBy },
    );
  }
}

/** What `serve --crawl` runs. The service's private ranges are for its tenants: this crawler stays on public https. */
export async function startCrawler(service: Service, { crawl, contact, registry }: ServeSettings): Promise<Running> {
  if (!crawl) return { stop: async () => {} };
  if (!contact || !registry)
    throw new InputError('--crawl needs --contact EMAIL, where owners can ask to be left alone.');
  const { log } = service;
  const settings = { registry, contact, opened: [] };
  const stopping = new AbortController();
  await publishContact(service, settings);
  if (/^https?:\/\/(localhost|127\.|\[::1\])/.test(service.publicUrl))
    log.warn({}, "set --public-url, so that owners can follow the link in the crawler's User-Agent");

  let retryAt = 0;
  async function sync(): Promise<void> {
    if (performance.now() < retryAt || !(await isSyncDue(service))) return;
    const result = await syncAndLog(service, settings, stopping.signal);
    if (result instanceof RegistryError)
      retryAt = performance.now() + Math.max(SYNC_RETRY_MS, result.retryAfterMs ?? 0);
  }

  const loop = repeat(log, 'the crawler', MINUTE_MS, async () => {
    await sync();
    const outcomes: Record<string, number> = {};
    const endsAt = performance.now() + MAX_SWEEP_MS;
    await visitDue(service, settings, {
      hostsAtOnce: HOSTS_AT_ONCE_BESIDE_MONITORS,
      signal: {
        get aborted() {
          return stopping.signal.aborted || performance.now() > endsAt;
        },
      },
      onVisit(outcome) {
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      },
    });
    if (Object.keys(outcomes).length > 0) log.info(outcomes, 'visited listed endpoints');
  });
  return {
    stop() {
      stopping.abort();
      return loop.stop();
    },
  };
}
