import { Actor } from 'apify';
import { MINUTE_MS } from '../../base/time.ts';
import { parseRanges } from '../../net/address.ts';
import { serviceGuard } from '../../net/guard.ts';
import { HostGate } from '../../net/host-gate.ts';
import { REQUESTS_PER_HOST } from '../../service/context.ts';
import { createNodeNetwork } from '../node/network/network.ts';
import { sha256 } from '../node/sha256.ts';
import { type Checked, checkTarget } from './check.ts';
import { DEFAULT_STORE, readInput } from './input.ts';
import { Ledger } from './ledger.ts';
import { unusableRow } from './row.ts';

const CHECKS_AT_ONCE = 16;
/** Longer than that many checks of one silent host can keep each other waiting. */
const LONGEST_WAIT_FOR_HOST_MS = 10 * MINUTE_MS;

/** Checks the input's URLs and stores their rows in its order. Gives the run's status message. */
export async function runChecks(signal: AbortSignal): Promise<string> {
  const { entries, options } = readInput(await Actor.getInput());
  const tools = {
    network: createNodeNetwork(),
    // The Actor's owner sets its environment. Its users cannot.
    guard: serviceGuard(parseRanges(process.env.LOOKOUT_ALLOW_PRIVATE ?? '')),
    gate: new HostGate(REQUESTS_PER_HOST, LONGEST_WAIT_FOR_HOST_MS),
    sha256,
    now: Date.now,
  };
  const snapshots = await Actor.openKeyValueStore(options.store_name ?? DEFAULT_STORE);
  const ledger = await Ledger.open();
  const running: Promise<Checked>[] = [];

  async function storeOldest(): Promise<void> {
    const { row, remember } = await (running.shift() as Promise<Checked>);
    await ledger.record(row);
    await remember?.();
  }

  // No check starts unless the budget covers it and all that are running.
  const hasRoom = (): boolean => running.length < Math.min(CHECKS_AT_ONCE, ledger.affordable());
  for (const entry of entries.filter(({ index }) => !ledger.has(index))) {
    while (running.length > 0 && !hasRoom()) await storeOldest();
    if (!hasRoom() || signal.aborted) break;
    const checking =
      'url' in entry ? checkTarget(entry, options, tools, snapshots) : Promise.resolve({ row: unusableRow(entry) });
    // A failure is thrown in its turn, after the rows before it are stored.
    checking.catch(() => {});
    running.push(checking);
  }
  while (running.length > 0) await storeOldest();

  const done = `Checked ${ledger.size} of ${entries.length} URLs.`;
  return ledger.size === entries.length || signal.aborted ? done : `${done} Stopped at the run's maximum cost.`;
}
