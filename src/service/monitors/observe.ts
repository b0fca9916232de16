import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import { probeSettingsAfter } from '../../check/step.ts';
import { openingsOf } from '../../compat/clients/all.ts';
import { isUndecided } from '../../health/incident-state.ts';
import { LOCAL } from '../../health/monitor-settings.ts';
import { probeTargetOf } from '../../health/resolve-settings.ts';
import { nextScheduledAt } from '../../health/schedule.ts';
import type { StandingCall } from '../../health/standing-calls.ts';
import { withExpiry } from '../../health/verdict.ts';
import { privateKind } from '../../net/address.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { isTrusted, type NetworkAccess, type Service } from '../context.ts';
import { probeLocally } from '../locations/probe-locally.ts';
import { probeRemotely, warnOfNoVote } from '../locations/probe-remotely.ts';
import { grantUpdater } from '../oauth/keeper.ts';
import { observeWithGrant } from '../oauth/observe-with-grant.ts';
import { knownOutcome } from './baseline.ts';
import type { Monitor, Progress } from './monitor.ts';
import { RoundCalls } from './round-calls.ts';
import { readPinned } from './snapshot-state.ts';

// The one place where a monitor's probes are made.

export interface Observed {
  location: string;
  /** Null when the location could not be reached. */
  observation: Observation | null;
  /** The check failed while the location's own network was out. */
  offline: boolean;
}

/** What every location saw in one check. */
export interface Round {
  startedAt: number;
  endedAt: number;
  thorough: boolean;
  observed: Observed[];
  /** The outcomes that stand after this check, for the calls that have `every`. */
  standingCalls?: StandingCall[];
}

/** The first check is thorough, and then one a day, at a time that depends on the monitor's id. */
function isThoroughDue({ id, progress: { thoroughAt } }: Monitor, now: number): boolean {
  // A time in the future was recorded before the clock was set back.
  if (thoroughAt === null || thoroughAt > now + HOUR_MS) return true;
  return now >= Math.min(thoroughAt + DAY_MS, nextScheduledAt(id, DAY_MS, thoroughAt + HOUR_MS));
}

async function probeFrom(
  service: Service,
  owner: NetworkAccess,
  monitor: Monitor,
  location: string,
  target: ProbeTarget & { timeoutMs: number },
): Promise<Observed> {
  const { settings, progress } = monitor;
  const trusted = isTrusted(owner);
  if (location === LOCAL) return { location, ...(await probeLocally(service, target, trusted)) };

  const knownHash = progress.lists.latest?.hash ?? null;
  const judgesClients = settings.clients.length > 0;
  // Once changing fields come to rest, a snapshot that is known is compared again.
  const mayBeRead = judgesClients || progress.lists.changing !== undefined;
  const needsSnapshot = knownHash !== null && (mayBeRead || knownOutcome(monitor, knownHash) === undefined);
  const readKnown = needsSnapshot ? () => readPinned(service, knownHash) : null;
  const request = { target, trusted, knownHash, readKnown, withOlderList: judgesClients };
  return { location, observation: null, offline: false, ...(await probeRemotely(service, location, request)) };
}

/** Whether the older era's snapshot has changed, or is back at the baseline during drift. */
function hintsAtChange({ lists, health }: Progress, memory: ProbeMemory, result: CheckResult): boolean {
  // A thorough check remembers the older era's tools, but not the rest of its snapshot.
  const [snapshot, list] = [memory.snapshots?.handshake, memory.lists.handshake];
  const hasChanged = snapshot ? snapshot.hash !== result.snapshotHash : list && list.hash !== result.toolsHash;
  // The two eras declare other capabilities, so only their tools can be held against the baseline.
  const isBack = result.toolsHash === lists.baseline?.toolsHash && result.toolsHash !== lists.drifted?.listHash;
  return hasChanged || (health.tracks.drift !== null && isBack);
}

/** Drift is measured in the newer protocol era, so a change that shows in the older era is checked in the newer at once. */
async function observeFrom(
  service: Service,
  owner: NetworkAccess,
  monitor: Monitor,
  location: string,
  common: ProbeTarget,
): Promise<Observed> {
  const { settings, progress } = monitor;
  const memory = progress.memory[location];
  const target = {
    ...common,
    timeoutMs: settings.timeout,
    ...probeSettingsAfter({ memory, snapshot: progress.lists.latest }),
  };
  const first = await probeFrom(service, owner, monitor, location, target);
  const { observation: it } = first;
  const checkedOlderEra = target.alternateEras && memory?.turn === 'handshake' && it?.olderEra;
  if (!checkedOlderEra || it.result.error || !hintsAtChange(progress, memory, it.result)) return first;
  // No call is made twice in one check.
  const again = { ...target, memory: it.memory, alternateEras: false, calls: undefined };
  const second = await probeFrom(service, owner, monitor, location, again);
  const { calls } = it.result;
  if (second.observation && calls) second.observation.result = { ...second.observation.result, calls };
  return second;
}

const isBlocked = ({ observation }: Observed): boolean => observation?.result.error?.code === 'blocked_target';

const reachedPrivateAddress = (it: Observed): boolean =>
  !isBlocked(it) && Boolean(it.observation?.evidence.addresses.some(privateKind));

/** If one location reached the server at a private address, those whose address guard refused it are not counted. */
function withoutBlocked(service: Service, observed: Observed[]): Observed[] {
  if (!observed.some(isBlocked) || !observed.some(reachedPrivateAddress)) return observed;
  return observed.map((it) => {
    if (!isBlocked(it)) return it;
    warnOfNoVote(service, it.location, 'It may not enter the private range of a monitor: see --allow-private.');
    return { ...it, observation: null };
  });
}

/** Probes from each of the monitor's locations. Throws `OverloadedError` when we are too busy to do so. */
export async function observeRound(service: Service, owner: NetworkAccess, monitor: Monitor): Promise<Round> {
  const startedAt = service.now();
  const thorough = isThoroughDue(monitor, startedAt);
  const { settings, progress, grant } = monitor;
  const { tracks } = progress.health;
  const target: ProbeTarget = {
    ...probeTargetOf(settings),
    thorough,
    // Each client's opening costs a session, so only those of the watched clients are sent.
    openings: thorough && settings.clients.length > 0 ? openingsOf(settings.clients) : undefined,
    offerCapabilities: progress.offersCapabilities,
    // A check of the older era cannot confirm or clear drift, so none is made while drift is undecided. The exception
    // is a failing monitor, where the older era may be the one that fails.
    alternateEras: Boolean(tracks.outage || tracks.blind) || !isUndecided(tracks.drift),
  };
  const calls = new RoundCalls(monitor, startedAt);
  const probeAll = (headers: ProbeTarget['headers']): Promise<Observed[]> =>
    Promise.all(
      settings.locations.map((location) =>
        calls.probe(location, headers, (own) =>
          observeFrom(service, owner, monitor, location, { ...target, headers, calls: own }),
        ),
      ),
    );
  const observed = await (grant
    ? observeWithGrant(service, owner, { ...monitor, grant }, grantUpdater(service, monitor), probeAll)
    : probeAll(target.headers));
  const standingCalls = calls.shareOutcomes(observed);
  for (const { observation } of observed) {
    if (observation) observation.result = withExpiry(observation.result, settings, progress.health.credentialWorked);
  }
  return { startedAt, endedAt: service.now(), thorough, observed: withoutBlocked(service, observed), standingCalls };
}
