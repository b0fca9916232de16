import { sleep } from '../../base/time.ts';
import { NetError, OverloadedError } from '../../net/errors.ts';
import type { HostSemaphore, Release, Semaphore } from '../../net/host-semaphore.ts';
import type { Network } from '../../net/network.ts';
import { findOptout } from '../../store/optouts.ts';
import type { Service } from '../context.ts';
import type { Hold, HostLeases } from './host-leases.ts';

const RETRY_MS = 200;
const MAX_TRIES = 150;
/** For the server, a request that we drop is in flight until it notices. Its place is kept for that long. */
const DROP_GRACE_MS = 50;

const both =
  (first: Release, second: Release): Release =>
  () => {
    second();
    first();
  };

/**
 * Admits the requests of one visit. Each needs a lease on its host name, also where a redirect or an OAuth document
 * leads to another; then one of the crawler's two places at that host; then one of the whole service's.
 */
export class VisitSemaphore implements Semaphore {
  /** The visit led to a host that has opted out. */
  metOptout = false;
  private readonly holds = new Map<string, Hold>();
  private readonly borrowed = new Map<string, Promise<Hold>>();
  private isOver = false;
  private grace: Promise<void> | null = null;

  constructor(
    private readonly service: Service,
    private readonly leases: HostLeases,
    private readonly places: HostSemaphore,
    home: Hold,
  ) {
    this.holds.set(home.host, home);
  }

  /** The service's network, on which this gate sees each request that is dropped. */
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

  tryAcquire(host: string, lasting: boolean): Release | null {
    const hold = this.holds.get(host);
    const place = hold && this.leases.isSafe(hold) && this.places.tryAcquire(host, lasting);
    if (!place) return null;
    const shared = this.service.semaphore.tryAcquire(host, lasting);
    if (shared) return this.afterGrace(both(place, shared));
    place();
    return null;
  }

  async acquire(host: string, lasting: boolean): Promise<Release> {
    if (!this.holds.has(host) && !this.borrowed.has(host)) this.borrowed.set(host, this.borrow(host));
    const hold = this.holds.get(host) ?? ((await this.borrowed.get(host)) as Hold);
    let leave = await this.places.acquire(host, lasting);
    try {
      leave = both(leave, await this.service.semaphore.acquire(host, lasting));
      if (!this.leases.isSafe(hold)) throw new OverloadedError('The lease on a host is running out.');
      return this.afterGrace(leave);
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** Gives back the hosts that the visit borrowed. */
  async close(): Promise<void> {
    this.isOver = true;
    await this.grace;
    for (const borrowing of await Promise.allSettled(this.borrowed.values())) {
      if (borrowing.status === 'fulfilled') await this.leases.release(borrowing.value);
    }
  }

  private afterGrace(leave: Release): Release {
    return () => (this.grace ? this.grace.then(leave) : leave());
  }

  private async borrow(host: string): Promise<Hold> {
    for (let tries = 0; tries < MAX_TRIES && !this.isOver; tries++) {
      if (await findOptout(this.service.db, host)) {
        this.metOptout = true;
        throw new NetError('blocked_target', 'Refused to connect: the URL leads to a host that has opted out.');
      }
      const hold = await this.leases.take(host);
      if (hold) {
        this.holds.set(host, hold);
        return hold;
      }
      await sleep(RETRY_MS);
    }
    throw new OverloadedError('Another crawler holds a host that this visit leads to.');
  }
}
