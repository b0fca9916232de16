import { type AddressRange, inRanges } from '../../net/address.ts';
import { type Guard, serviceGuard } from '../../net/guard.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import type { Service } from '../context.ts';
import { failedOffline } from '../monitors/watchdog.ts';

/** What it takes to be a location. The service is one itself. */
export type Prober = Pick<
  Service,
  'network' | 'sha256' | 'now' | 'semaphore' | 'pool' | 'log' | 'privateRanges' | 'canary' | 'connectivity'
>;

export interface Probed {
  observation: Observation;
  /** The check failed while the location's own network was out. */
  offline: boolean;
}

export const PLAIN_HTTP_REFUSAL = 'a monitor may use http only inside a range opened with --allow-private';

/** A name that was private when the monitor was made must not carry its headers over the internet in the clear. */
export function monitorGuard(opened: readonly AddressRange[]): Guard {
  const guard = serviceGuard(opened);
  return (url, address) =>
    guard(url, address) ??
    (url.protocol === 'http:' && address !== null && !inRanges(address, opened) ? PLAIN_HTTP_REFUSAL : null);
}

/** Makes a monitor's check from this machine. Only a `trusted` tenant's may enter the ranges that were opened here. */
export async function probeHere(prober: Prober, target: ProbeTarget, trusted: boolean): Promise<Probed> {
  const { network, sha256, now, semaphore } = prober;
  const guard = monitorGuard(trusted ? prober.privateRanges : []);
  const observation = await probe(target, { network, sha256, now, semaphore, guard });
  return { observation, offline: await failedOffline(prober, observation, { monitored: true }) };
}
