import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import { isUndecided } from '../../health/incident-state.ts';
import { LOCAL } from '../../health/monitor-settings.ts';
import { probeTargetOf } from '../../health/resolve-settings.ts';
import { nextTurn } from '../../health/schedule.ts';
import { withExpiry } from '../../health/verdict.ts';
import { privateKind } from '../../net/address.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import { isTrusted, type Service, type Tenant } from '../context.ts';
import { probeHere } from '../locations/probe-here.ts';
import { probeThere, warnOfNoVote } from '../locations/probe-there.ts';
import { grantUpdater } from '../oauth/keeper.ts';
import { observeWithGrant } from '../oauth/observe-with-grant.ts';
import { knownVote, readPinned } from './compare.ts';
import type { Monitor, Progress } from './monitor.ts';

// The one place where a monitor's probes are made.

export interface Observed {
  location: string;
  /** Null when the location could not be reached. */
  observation: Observation | null;
  /** The check failed while the location's own network was out. */
  offline: boolean;
}

export type Owner = Pick<Tenant, 'plan' | 'privateNetwork'>;

/** The first check is thorough, and then one a day, at a time of the monitor's own. */
export function isThoroughDue({ id, progress: { thoroughAt } }: Monitor, now: number): boolean {
  // One that lies ahead was made before the clock was set back.
  if (thoroughAt === null || thoroughAt > now + HOUR_MS) return true;
  return now >= Math.min(thoroughAt + DAY_MS, nextTurn(id, DAY_MS, thoroughAt + HOUR_MS));
}

async function probeFrom(
  service: Service,
  owner: Owner,
  monitor: Monitor,
  location: string,
  target: ProbeTarget & { timeoutMs: number },
): Promise<Observed> {
  const { settings, progress } = monitor;
  const trusted = isTrusted(owner);
  if (location === LOCAL) return { location, ...(await probeHere(service, target, trusted)) };

  const knownHash = progress.lists.latest?.hash ?? null;
  const judgesClients = settings.clients.length > 0;
  const needsTools = knownHash !== null && (judgesClients || knownVote(monitor, knownHash) === undefined);
  const readKnown = needsTools ? () => readPinned(service, knownHash) : null;
  const errand = { target, trusted, knownHash, readKnown, withOlderList: judgesClients };
  return { location, observation: null, offline: false, ...(await probeThere(service, location, errand)) };
}

/** Whether the older era's list has changed, or is back at the baseline during drift. */
function hintsAtChange({ lists, health }: Progress, memory: ProbeMemory, hash: string | null): boolean {
  const known = memory.lists.handshake?.hash;
  return (known !== undefined && known !== hash) || (health.tracks.drift !== null && hash === lists.baselineHash);
}

/** Drift is read from the newer era, so a change that shows in the older one is followed up there at once. */
async function observeFrom(
  service: Service,
  owner: Owner,
  monitor: Monitor,
  location: string,
  common: ProbeTarget,
): Promise<Observed> {
  const memory = monitor.progress.memory[location];
  const target = { ...common, timeoutMs: monitor.settings.timeout, memory };
  const first = await probeFrom(service, owner, monitor, location, target);
  const { observation: it } = first;
  const wasOldersTurn = target.alternateEras && memory?.turn === 'handshake' && it?.olderEra;
  if (!wasOldersTurn || it.result.error || !hintsAtChange(monitor.progress, memory, it.result.toolsHash)) return first;
  return probeFrom(service, owner, monitor, location, { ...target, memory: it.memory, alternateEras: false });
}

const isBlocked = ({ observation }: Observed): boolean => observation?.result.error?.code === 'blocked_target';

const wentPrivate = (it: Observed): boolean =>
  !isBlocked(it) && Boolean(it.observation?.evidence.addresses.some(privateKind));

/** A location that may not enter the private range where another found the server has seen nothing of it. */
function withoutBlocked(service: Service, observed: Observed[]): Observed[] {
  if (!observed.some(isBlocked) || !observed.some(wentPrivate)) return observed;
  return observed.map((it) => {
    if (!isBlocked(it)) return it;
    warnOfNoVote(service, it.location, 'It may not enter the private range of a monitor: see --allow-private.');
    return { ...it, observation: null };
  });
}

/** Throws `OverloadedError` when we are too busy to ask. */
export async function observe(
  service: Service,
  owner: Owner,
  monitor: Monitor,
  thorough: boolean,
): Promise<Observed[]> {
  const { settings, progress, grant } = monitor;
  const { tracks } = progress.health;
  const target: ProbeTarget = {
    ...probeTargetOf(settings),
    thorough,
    hadTools: Boolean(progress.lists.latest?.count),
    // The older era has no say on drift. It waits while that is being settled, unless it may be the one that fails.
    alternateEras: Boolean(tracks.outage || tracks.blind) || !isUndecided(tracks.drift),
  };
  const look = (headers: ProbeTarget['headers']): Promise<Observed[]> =>
    Promise.all(
      settings.locations.map((location) => observeFrom(service, owner, monitor, location, { ...target, headers })),
    );
  const observed = await (grant
    ? observeWithGrant(service, owner, { ...monitor, grant }, grantUpdater(service, monitor), look)
    : look(target.headers));
  for (const { observation } of observed) {
    if (observation) observation.result = withExpiry(observation.result, settings, progress.health.credentialWorked);
  }
  return withoutBlocked(service, observed);
}
