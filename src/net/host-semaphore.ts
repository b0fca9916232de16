import { OverloadedError } from './errors.ts';

export const MAX_SLOT_WAIT_MS = 30_000;

export type Release = () => void;

export type Semaphore = Pick<HostSemaphore, 'tryAcquire' | 'acquire'>;

interface Waiter {
  longLived: boolean;
  admit(release: Release): void;
}

interface Host {
  inFlight: number;
  longLived: number;
  waiting: Set<Waiter>;
}

/**
 * Keeps the requests in flight to each host name within a limit, first come first served. A `longLived` request is
 * an event stream that depends on further requests, so such streams never take a host's last slot.
 */
export class HostSemaphore {
  private readonly hosts = new Map<string, Host>();

  constructor(
    private readonly limit: number,
    private readonly maxWaitMs = MAX_SLOT_WAIT_MS,
  ) {}

  /** Takes a slot if one is free now. */
  tryAcquire(name: string, longLived: boolean): Release | null {
    const host = this.hosts.get(name) ?? { inFlight: 0, longLived: 0, waiting: new Set() };
    if (host.inFlight >= this.limit || (longLived && host.longLived >= this.limit - 1)) return null;
    this.hosts.set(name, host);
    host.inFlight++;
    if (longLived) host.longLived++;
    return () => {
      host.inFlight--;
      if (longLived) host.longLived--;
      this.admitWaiters(name, host);
    };
  }

  /** Waits for a slot. Rejects with `OverloadedError` if none comes free in time. */
  acquire(name: string, longLived: boolean): Promise<Release> {
    const release = this.tryAcquire(name, longLived);
    if (release) return Promise.resolve(release);
    const { waiting } = this.hosts.get(name) as Host;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        waiting.delete(waiter);
        reject(new OverloadedError('Too many requests are waiting for this host.'));
      }, this.maxWaitMs);
      const waiter: Waiter = {
        longLived,
        admit(granted) {
          clearTimeout(timer);
          resolve(granted);
        },
      };
      waiting.add(waiter);
    });
  }

  private admitWaiters(name: string, host: Host): void {
    for (const waiter of host.waiting) {
      if (host.inFlight >= this.limit) return;
      const release = this.tryAcquire(name, waiter.longLived);
      if (!release) continue;
      host.waiting.delete(waiter);
      waiter.admit(release);
    }
    if (host.inFlight === 0) this.hosts.delete(name);
  }
}
