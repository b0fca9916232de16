import { Actor } from 'apify';
import pLimit from 'p-limit';
import { MINUTE_MS } from '../../base/time.ts';
import { parseRanges } from '../../net/address.ts';
import { serviceGuard } from '../../net/guard.ts';
import { HostSemaphore } from '../../net/host-semaphore.ts';
import { REQUESTS_PER_HOST } from '../../service/context.ts';
import { createNodeNetwork } from '../node/network/network.ts';
import { sha256 } from '../node/sha256.ts';
import { type Checked, checkTarget } from './check.ts';
import { DEFAULT_STORE, readInput, type Target, type Unusable } from './input.ts';
import { Ledger } from './ledger.ts';
import { unusableRow } from './row.ts';

const MAX_CONCURRENT_CHECKS = 16;
const MAX_CONCURRENT_WRITES = 8;
/** Rows are stored in input order, so a slow server holds back the rows after it. This many may wait. */
const MAX_UNSTORED = 200;
/** Longer than `MAX_UNSTORED` checks of one unresponsive host can queue for it. */
const MAX_WAIT_FOR_HOST_MS = 10 * MINUTE_MS;

interface PendingCheck {
  ended: Promise<void>;
  /** Absent while the check runs, if it failed, or if the run was stopped before it began. */
  checked?: Checked;
}

/** Checks the input's URLs and stores their rows in the same order. Returns the run's status message. */
export async function runChecks(signal: AbortSignal): Promise<string> {
  const { entries, options } = readInput(await Actor.getInput());
  const context = {
    network: createNodeNetwork(),
    // The Actor's owner sets its environment. Its users cannot.
    guard: serviceGuard(parseRanges(process.env.LOOKOUT_ALLOW_PRIVATE ?? '')),
    semaphore: new HostSemaphore(REQUESTS_PER_HOST, MAX_WAIT_FOR_HOST_MS),
    sha256,
    now: Date.now,
  };
  const snapshots = await Actor.openKeyValueStore(options.store_name ?? DEFAULT_STORE);
  const ledger = await Ledger.open();
  const limit = pLimit(MAX_CONCURRENT_CHECKS);
  const unstored: PendingCheck[] = [];

  function start(entry: Target | Unusable): void {
    const pending: PendingCheck = {
      ended: limit(async () => {
        if (signal.aborted) return;
        pending.checked =
          'url' in entry ? await checkTarget(entry, options, context, snapshots) : { row: unusableRow(entry) };
      }),
    };
    // `storeReady` rethrows a failure later, once the rows before it are stored.
    pending.ended.catch(() => {});
    unstored.push(pending);
  }

  /** Waits for the oldest check, then stores it and the finished ones after it in one write, to save round trips. */
  async function storeReady(): Promise<void> {
    await unstored[0]?.ended;
    const gap = unstored.findIndex(({ checked }, at) => at > 0 && !checked);
    const ready = unstored.splice(0, gap < 0 ? unstored.length : gap).flatMap(({ checked }) => checked ?? []);
    await ledger.record(ready.map(({ row }) => row));
    await pLimit(MAX_CONCURRENT_WRITES).map(ready, ({ remember }) => remember?.());
  }

  // No check starts unless the budget covers it and all that are not yet charged.
  const canStartCheck = (): boolean => unstored.length < Math.min(MAX_UNSTORED, ledger.affordable());
  for (const entry of entries.filter(({ index }) => !ledger.has(index))) {
    while (unstored.length > 0 && !canStartCheck()) await storeReady();
    if (!canStartCheck() || signal.aborted) break;
    start(entry);
  }
  while (unstored.length > 0) await storeReady();

  const done = `Checked ${ledger.size} of ${entries.length} URLs.`;
  return ledger.size === entries.length || signal.aborted ? done : `${done} Stopped at the run's maximum cost.`;
}
