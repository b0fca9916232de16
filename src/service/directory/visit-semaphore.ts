import { sleep } from '../../base/time.ts';
import { NetError, OverloadedError } from '../../net/errors.ts';
import type { HostSemaphore, Release, Semaphore } from '../../net/host-semaphore.ts';
import type { Network } from '../../net/network.ts';
import { findOptout } from '../../store/optouts.ts';
import type { Service } from '../context.ts';
import type { ActiveLease, HostLeases } from './host-leases.ts';

const RETRY_MS = 200;
const MAX_TRIES = 150;
/** A server takes a moment to notice that we dropped a request, so its slot is kept for this long. */
const DROP_GRACE_MS = 50;

const both =
  (first: Release, second: Release): Release =>
  () => {
    second();
    first();
  };

/**
 * Admits the requests of one visit. A request needs three things, in this order: a lease on its host name (which a
 * redirect or an OAuth document may change), one of the crawler's two slots there, and one of the service's slots.
 */
export class VisitSemaphore implements Semaphore {
  /** The visit led to a host that has opted out. */
  metOptout = false;
  private readonly held = new Map<string, ActiveLease>();
  private readonly extraLeases = new Map<string, Promise<ActiveLease>>();
  private isOver = false;
  private grace: Promise<void> | null = null;

  constructor(
    private readonly service: Service,
    private readonly leases: HostLeases,
    private readonly crawlerSlots: HostSemaphore,
    home: ActiveLease,
  ) {
    this.held.set(home.host, home);
  }

  /** The service's network, wrapped so that this semaphore learns of dropped requests. */
  readonly network: Network = {
    open: (options) => {
      const connections = this.service.network.open(options);
      return {
        facts: connections.facts,
        close: () => connections.close(),
        send: (request, listener) => {
          const drop = connections.send(request, listener);
          return () => {
            drop();
            this.grace = sleep(DROP_GRACE_MS);
          };
        },
      };
    },
  };

  tryAcquire(host: string, longLived: boolean): Release | null {
    const lease = this.held.get(host);
    const slot = lease && this.leases.isSafe(lease) && this.crawlerSlots.tryAcquire(host, longLived);
    if (!slot) return null;
    const { semaphore } = this.service;
    if (!semaphore) return this.afterGrace(slot);
    const shared = semaphore.tryAcquire(host, longLived);
    if (shared) return this.afterGrace(both(slot, shared));
    slot();
    return null;
  }

  async acquire(host: string, longLived: boolean): Promise<Release> {
    if (!this.held.has(host) && !this.extraLeases.has(host)) this.extraLeases.set(host, this.waitForLease(host));
    const lease = this.held.get(host) ?? ((await this.extraLeases.get(host)) as ActiveLease);
    let release = await this.crawlerSlots.acquire(host, longLived);
    try {
      const { semaphore } = this.service;
      if (semaphore) release = both(release, await semaphore.acquire(host, longLived));
      if (!this.leases.isSafe(lease)) throw new OverloadedError('The lease on a host is running out.');
      return this.afterGrace(release);
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Releases the leases that the visit took on other hosts. */
  async close(): Promise<void> {
    this.isOver = true;
    await this.grace;
    for (const taken of await Promise.allSettled(this.extraLeases.values())) {
      if (taken.status === 'fulfilled') await this.leases.release(taken.value);
    }
  }

  private afterGrace(release: Release): Release {
    return () => (this.grace ? this.grace.then(release) : release());
  }

  private async waitForLease(host: string): Promise<ActiveLease> {
    for (let tries = 0; tries < MAX_TRIES && !this.isOver; tries++) {
      if (await findOptout(this.service.db, host)) {
        this.metOptout = true;
        throw new NetError('blocked_target', 'Refused to connect: the URL leads to a host that has opted out.');
      }
      const lease = await this.leases.take(host);
      if (lease) {
        this.held.set(host, lease);
        return lease;
      }
      await sleep(RETRY_MS);
    }
    throw new OverloadedError('Another crawler has leased a host that this visit leads to.');
  }
}
