import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../base/time.ts';
import { RegistryClient, RegistryError } from '../../registry/client.ts';
import type { Statement } from '../../store/database.ts';
import { dropStale, markStale } from '../../store/listings.ts';
import { readSetting, swapSetting } from '../../store/settings.ts';
import type { Service } from '../context.ts';
import { announceStoppedWatches } from './announce.ts';
import { type CrawlSettings, crawlerUserAgent } from './crawler-identity.ts';
import { listingChanges } from './listings.ts';

const SETTING = 'registry_sync';
/** The registry asks to be read about hourly. */
const SYNC_GAP_MS = HOUR_MS;
/** Only a full sync shows that the registry was reset, or lost an entry without marking it deleted. */
const FULL_SYNC_GAP_MS = DAY_MS;
/** More than a write at the registry takes to become visible. */
const OVERLAP_MS = 5 * MINUTE_MS;
const MAX_PAGES = 20_000;

/** One pass over the registry's list, from its first page to its last. */
interface Pass {
  /** Null for a full sync. */
  since: number | null;
  cursor: string | null;
  pages: number;
  /** By the registry's clock. */
  startedAt: number | null;
  newestUpdate: number | null;
}

interface SyncState {
  registry: string;
  /** Every update up to this time has been read. */
  since: number | null;
  syncedAt: number | null;
  fullSyncedAt: number | null;
  pass: Pass | null;
}

export interface SyncReport {
  /** `unfinished`: stopped by the signal, to go on later. `elsewhere`: another node is doing it. */
  outcome: 'synced' | 'unfinished' | 'elsewhere';
  /** Rows read. */
  entries: number;
  added: number;
  delisted: number;
}

interface SyncOptions {
  /** Read the whole registry, whenever that was last done. */
  full?: boolean;
  signal?: AbortSignal;
  onPage?: (report: SyncReport) => void;
  /** Called with a transient error and the number of errors in a row before it. Return true to retry the page. */
  retry?: (error: RegistryError, earlierFailures: number) => Promise<boolean>;
}

const isOlder = (time: number | null, now: number, gapMs: number): boolean =>
  time === null || Math.abs(now - time) >= gapMs;
const newPass = (since: number | null): Pass => ({
  since,
  cursor: null,
  pages: 0,
  startedAt: null,
  newestUpdate: since,
});

/** A database follows one registry: naming another starts afresh, and its entries replace the old ones. */
function stateFor(stored: string | null, registry: string): SyncState {
  const state: SyncState | null = JSON.parse(stored ?? 'null');
  return state?.registry === registry
    ? state
    : { registry, since: null, syncedAt: null, fullSyncedAt: null, pass: null };
}

/** Each page is stored together with the cursor that follows it, and only if no other node stored one meanwhile. */
class Sync {
  readonly report: SyncReport = { outcome: 'unfinished', entries: 0, added: 0, delisted: 0 };
  state: SyncState;

  constructor(
    private readonly service: Service,
    private readonly client: RegistryClient,
    private stored: string | null,
  ) {
    this.state = stateFor(stored, client.url);
  }

  async run(first: Pass, { signal, onPage, retry }: SyncOptions): Promise<void> {
    const cursorsRead = new Set<string | null>();
    let failures = 0;
    this.report.outcome = 'unfinished';
    for (let pass: Pass | null = first; pass && !signal?.aborted; ) {
      const { since, cursor, pages }: Pass = pass;
      try {
        if (cursorsRead.has(cursor) || pages >= MAX_PAGES) throw new RegistryError('Its pages never end.', 200);
        pass = await this.step(pass);
        cursorsRead.add(cursor);
        failures = 0;
        onPage?.(this.report);
      } catch (error) {
        if (!(error instanceof RegistryError)) throw error;
        if (error.isTransient && (await retry?.(error, failures++))) continue;
        // A cursor that the registry no longer accepts must not block every later sync.
        if (!error.isTransient && cursor) await this.commit({ ...this.state, pass: newPass(since) }, []);
        throw error;
      }
    }
  }

  /** Reads and stores one page. Returns the rest of the pass, or null if it is over. */
  private async step(pass: Pass): Promise<Pass | null> {
    const { db, now } = this.service;
    const { entries, nextCursor, servedAt } = await this.client.page(pass.since, pass.cursor);
    const startedAt = pass.startedAt ?? servedAt;
    const newestUpdate = Math.max(pass.newestUpdate ?? 0, ...entries.map(({ updatedAt }) => updatedAt ?? 0)) || null;
    const rest = { since: pass.since, cursor: nextCursor, pages: pass.pages + 1, startedAt, newestUpdate };
    const { additions, listings } = await listingChanges(this.service, this.client, entries);
    const opening = pass.since === null && pass.pages === 0 ? [markStale(db, null)] : [];
    const closing = nextCursor ? [] : dropStale(db, now());
    const state = nextCursor ? { ...this.state, pass: rest } : stateAfter(this.state, rest, now());
    const written = await this.commit(state, [...additions, ...opening, ...listings, ...closing]);
    if (!written) return null;
    this.report.entries += entries.length;
    this.report.added += written.slice(0, additions.length).reduce((sum, changes) => sum + changes, 0);
    if (nextCursor) return rest;
    this.report.delisted += written.at(-1) ?? 0;
    this.report.outcome = 'synced';
    await announceStoppedWatches(this.service);
    return null;
  }

  /** Returns the number of rows that each statement changed, or null if another node wrote first. */
  private async commit(state: SyncState, statements: Statement[]): Promise<number[] | null> {
    const { db } = this.service;
    const text = JSON.stringify(state);
    const outcomes = await db.attempt([swapSetting(db, SETTING, this.stored, text), ...statements], { routine: true });
    if (!outcomes) {
      this.report.outcome = 'elsewhere';
      return null;
    }
    this.state = state;
    this.stored = text;
    return outcomes.slice(1).map(({ changes }) => changes);
  }
}

function stateAfter(state: SyncState, { since, startedAt, newestUpdate }: Pass, now: number): SyncState {
  return {
    registry: state.registry,
    // Not the newest update alone: an entry that the cursor had passed may have changed before it.
    since: newestUpdate && Math.min(newestUpdate, (startedAt ?? now) - OVERLAP_MS),
    syncedAt: now,
    fullSyncedAt: since === null ? now : state.fullSyncedAt,
    pass: null,
  };
}

/**
 * Brings the listings up to date, resuming where an earlier sync stopped. Nothing is delisted before a pass has read
 * its last page. Throws `RegistryError`.
 */
export async function syncRegistry(
  service: Service,
  settings: CrawlSettings,
  options: SyncOptions = {},
): Promise<SyncReport> {
  const client = new RegistryClient(settings.registry, { ...service, userAgent: crawlerUserAgent(service, settings) });
  const sync = new Sync(service, client, await readSetting(service.db, SETTING));
  const interrupted = sync.state.pass;
  if (interrupted) {
    await sync.run(interrupted, options);
    if (sync.report.outcome !== 'synced') return sync.report;
  }
  const wantsFull = options.full && interrupted?.since !== null;
  const isFull = wantsFull || isOlder(sync.state.fullSyncedAt, service.now(), FULL_SYNC_GAP_MS);
  await sync.run(newPass(isFull ? null : sync.state.since), options);
  return sync.report;
}

/** For background syncs: a registry error is logged as a warning and returned, not thrown. */
export async function syncAndLog(
  service: Service,
  settings: CrawlSettings,
  signal: AbortSignal,
): Promise<SyncReport | RegistryError> {
  try {
    const report = await syncRegistry(service, settings, { signal });
    service.log.info(report, 'read the registry');
    return report;
  } catch (error) {
    if (!(error instanceof RegistryError)) throw error;
    service.log.warn(
      { host: settings.registry.host },
      `cannot read the registry, and will go on later. ${error.message}`,
    );
    return error;
  }
}

async function readState({ db }: Service): Promise<SyncState | null> {
  return JSON.parse((await readSetting(db, SETTING)) ?? 'null');
}

export async function lastSyncedAt(service: Service): Promise<number | null> {
  return (await readState(service))?.syncedAt ?? null;
}

/** For callers that poll: whether a sync is unfinished, or the last one on any node is an hour old. */
export async function isSyncDue(service: Service): Promise<boolean> {
  const state = await readState(service);
  return !state || state.pass !== null || isOlder(state.syncedAt, service.now(), SYNC_GAP_MS);
}
