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

const CHECKS_AT_ONCE = 16;
const WRITES_AT_ONCE = 8;
/** How far the checks may run ahead of a silent server, whose row comes before theirs. */
const MAX_UNSTORED = 200;
/** Longer than that many checks of one silent host can keep each other waiting. */
const MAX_WAIT_FOR_HOST_MS = 10 * MINUTE_MS;

interface Started {
  ended: Promise<void>;
  /** Absent while it runs, and if it failed or the run was stopped before its turn. */
  checked?: Checked;
}

/** Checks the input's URLs and stores their rows in its order. Gives the run's status message. */
export async function runChecks(signal: AbortSignal): Promise<string> {
  const { entries, options } = readInput(await Actor.getInput());
  const tools = {
    network: createNodeNetwork(),
    // The Actor's owner sets its environment. Its users cannot.
    guard: serviceGuard(parseRanges(process.env.LOOKOUT_ALLOW_PRIVATE ?? '')),
    semaphore: new HostSemaphore(REQUESTS_PER_HOST, MAX_WAIT_FOR_HOST_MS),
    sha256,
    now: Date.now,
  };
  const snapshots = await Actor.openKeyValueStore(options.store_name ?? DEFAULT_STORE);
  const ledger = await Ledger.open();
  const inTurn = pLimit(CHECKS_AT_ONCE);
  const unstored: Started[] = [];

  function start(entry: Target | Unusable): void {
    const started: Started = {
      ended: inTurn(async () => {
        if (signal.aborted) return;
        started.checked =
          'url' in entry ? await checkTarget(entry, options, tools, snapshots) : { row: unusableRow(entry) };
      }),
    };
    // A failure is thrown in its turn, after the rows before it are stored.
    started.ended.catch(() => {});
    unstored.push(started);
  }

  /** Waits for the oldest check, and stores it with those behind it that are ready: each write is a round trip. */
  async function storeReady(): Promise<void> {
    await unstored[0]?.ended;
    const gap = unstored.findIndex(({ checked }, at) => at > 0 && !checked);
    const ready = unstored.splice(0, gap < 0 ? unstored.length : gap).flatMap(({ checked }) => checked ?? []);
    await ledger.record(ready.map(({ row }) => row));
    await pLimit(WRITES_AT_ONCE).map(ready, ({ remember }) => remember?.());
  }

  // No check starts unless the budget covers it and all that are not yet charged.
  const hasRoom = (): boolean => unstored.length < Math.min(MAX_UNSTORED, ledger.affordable());
  for (const entry of entries.filter(({ index }) => !ledger.has(index))) {
    while (unstored.length > 0 && !hasRoom()) await storeReady();
    if (!hasRoom() || signal.aborted) break;
    start(entry);
  }
  while (unstored.length > 0) await storeReady();

  const done = `Checked ${ledger.size} of ${entries.length} URLs.`;
  return ledger.size === entries.length || signal.aborted ? done : `${done} Stopped at the run's maximum cost.`;
}
