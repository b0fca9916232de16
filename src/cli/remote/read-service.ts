import pLimit from 'p-limit';
import { runSync } from '../../base/steps.ts';
import { buildSnapshot } from '../../drift/parts.ts';
import { hashSnapshotSteps, type Snapshot } from '../../drift/snapshot.ts';
import { sha256 } from '../../hosts/node/sha256.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { EXIT, EXIT_FOR_STATUS } from '../exit-status.ts';
import { notCompared, type ObservedServer, type Problem, unlessSuddenlyEmpty } from '../gate/comparison.ts';
import type { Lock } from '../gate/lock-file.ts';
import { withOffersReconciled } from '../gate/service-offers.ts';
import { findUniqueMonitor, ServiceClient, ServiceResponseError } from './client.ts';
import type { ServiceFlags } from './options.ts';

/** For more locked servers than this, reading all the monitors takes fewer requests than a search for each. */
const MAX_SEARCHES = 20;

const notJudged = (code: string, message: string): Problem => ({ code, message, exit: EXIT.notJudged });

/** A monitor's snapshot can pass the gate only if the monitor is running and its last check is recent and good. */
function problemOf({ state, lastCheck, config, openIncidents }: MonitorView): Problem | null {
  if (state === 'paused') return notJudged('stale', 'Its monitor is paused.');
  if (!lastCheck) return notJudged('not_checked', 'Its monitor has made no check yet.');
  if (Date.now() - Date.parse(lastCheck.checkedAt) > 3000 * config.interval + 60_000) {
    return notJudged('stale', `Its monitor last checked it at ${lastCheck.checkedAt}.`);
  }
  const exit = EXIT_FOR_STATUS[lastCheck.status];
  if (lastCheck.error && exit !== EXIT.ok) return { ...lastCheck.error, exit };
  const overdue = openIncidents.find(({ code }) => code === 'checks_overdue');
  return overdue ? notJudged('stale', overdue.message) : null;
}

async function latestSnapshot(
  client: ServiceClient,
  { id, lastCheck }: MonitorView,
  locked: Snapshot,
): Promise<Snapshot | null> {
  if (lastCheck?.snapshotHash === runSync(hashSnapshotSteps(locked, sha256))) return locked;
  try {
    const latest = await client.call<Snapshot>(`v1/monitors/${id}/tools`);
    // The service may keep an earlier copy of a part that its last check could not read.
    return buildSnapshot((part) =>
      lastCheck?.unreadable?.some((unread) => unread === part) ? undefined : latest[part],
    );
  } catch (error) {
    if (error instanceof ServiceResponseError && error.code === 'not_found') return null;
    throw error;
  }
}

/** A lock made from a typed URL names the server by that, so such an entry is also matched by its URL. */
async function monitorOf(
  client: ServiceClient,
  all: MonitorView[] | null,
  name: string,
  url: string | undefined,
): Promise<MonitorView | null> {
  const named = all ? findUniqueMonitor(name, all) : await client.monitor(name);
  if (named || !url) return named;
  const same = (all ?? (await client.list(URL.parse(url)?.host))).filter(({ config }) => config.url === url);
  return same.length === 1 ? (same[0] as MonitorView) : null;
}

/** The latest snapshot of each locked server's monitor, in place of a probe. */
export async function readService(lock: Lock, flags: ServiceFlags): Promise<ObservedServer[]> {
  const client = new ServiceClient(flags);
  const all = lock.servers.size > MAX_SEARCHES ? await client.list() : null;
  return pLimit(6).map(lock.servers, async ([name, locked]): Promise<ObservedServer> => {
    const monitor = await monitorOf(client, all, name, locked.source.url);
    if (!monitor) return notCompared(name, 'not_monitored', 'No monitor has this name.', EXIT.notJudged);
    const snapshot = await latestSnapshot(client, monitor, locked.snapshot);
    const problem =
      problemOf(monitor) ?? (snapshot ? null : notJudged('not_checked', 'Its monitor has read no tools.'));
    const { status = null, unreadable, countedOnly, calls } = monitor.lastCheck ?? {};
    const server = { name, status, snapshot, problem, unreadable, countedOnly, calls };
    return withOffersReconciled(unlessSuddenlyEmpty(server, locked.snapshot), locked, monitor);
  });
}
