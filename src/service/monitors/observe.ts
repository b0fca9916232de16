import { LOCAL } from '../../health/monitor-settings.ts';
import { probeTargetOf } from '../../health/resolve-settings.ts';
import { nextTurn } from '../../health/schedule.ts';
import { DAY_MS, HOUR_MS } from '../../health/uptime.ts';
import { withExpiry } from '../../health/verdict.ts';
import { inRanges } from '../../net/address.ts';
import type { Guard } from '../../net/guard.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { probeToolsFor, type Service, type Tenant } from '../context.ts';
import type { Monitor } from './monitor.ts';

// The one place where a monitor's probes are made.

export interface Observed {
  location: string;
  /** Null when the location could not be reached. */
  observation: Observation | null;
  /** The check failed while the location's own network was out. */
  offline: boolean;
}

export type Owner = Pick<Tenant, 'plan' | 'privateNetwork'>;

export const PLAIN_HTTP_REFUSAL = 'a monitor may use http only inside a range opened with --allow-private';

/** A name that was private when the monitor was made must not carry its headers over the internet in the clear. */
function httpsOnly(service: Service, guard: Guard): Guard {
  return (url, address) =>
    guard(url, address) ??
    (url.protocol === 'http:' && address !== null && !inRanges(address, service.privateRanges)
      ? PLAIN_HTTP_REFUSAL
      : null);
}

/** The first check is thorough, and then one a day, at a time of the monitor's own. */
export function isThoroughDue({ id, progress: { thoroughAt } }: Monitor, now: number): boolean {
  return thoroughAt === null || now >= Math.min(thoroughAt + DAY_MS, nextTurn(id, DAY_MS, thoroughAt + HOUR_MS));
}

async function observeLocally(service: Service, owner: Owner, target: ProbeTarget): Promise<Observed> {
  const tools = probeToolsFor(service, owner);
  const observation = await probe(target, { ...tools, guard: httpsOnly(service, tools.guard) });
  const { status } = observation.result;
  const offline = (status === 'down' || status === 'degraded') && (await service.canary?.()) === false;
  return { location: LOCAL, observation, offline };
}

/** Throws `OverloadedError` when we are too busy to ask. */
export async function observe(
  service: Service,
  owner: Owner,
  monitor: Monitor,
  thorough: boolean,
): Promise<Observed[]> {
  const { settings, progress } = monitor;
  const target: ProbeTarget = { ...probeTargetOf(settings), thorough, hadTools: Boolean(progress.lists.latest?.count) };
  const observed = await Promise.all(
    settings.locations.map((location) =>
      location === LOCAL
        ? observeLocally(service, owner, { ...target, memory: progress.memory[location] })
        : { location, observation: null, offline: false },
    ),
  );
  for (const { observation } of observed) {
    if (observation) observation.result = withExpiry(observation.result, settings, progress.health.credentialWorked);
  }
  return observed;
}
