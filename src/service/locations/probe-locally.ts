import { type AddressRange, inRanges } from '../../net/address.ts';
import { type Guard, serviceGuard } from '../../net/guard.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import type { Service } from '../context.ts';
import { failedOffline } from '../monitors/watchdog.ts';

/** What a location needs to run a check. The service is a location too. */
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

/**
 * The address guard, which prevents SSRF, with one more rule: no plain http to a public address. A name that was
 * private when the monitor was made may become public, and the monitor's headers must not cross the internet
 * unencrypted.
 */
export function monitorGuard(opened: readonly AddressRange[]): Guard {
  const guard = serviceGuard(opened);
  return (url, address) =>
    guard(url, address) ??
    (url.protocol === 'http:' && address !== null && !inRanges(address, opened) ? PLAIN_HTTP_REFUSAL : null);
}

/** Makes a monitor's check from this machine. Only a `trusted` tenant's may enter the ranges that were opened here. */
export async function probeLocally(prober: Prober, target: ProbeTarget, trusted: boolean): Promise<Probed> {
  const { network, sha256, now, semaphore } = prober;
  const guard = monitorGuard(trusted ? prober.privateRanges : []);
  const observation = await probe({ ...target, errorDetail: true }, { network, sha256, now, semaphore, guard });
  return { observation, offline: await failedOffline(prober, observation, { monitored: true }) };
}
