import { OverloadedError } from './errors.ts';

export const MAX_SLOT_WAIT_MS = 30_000;

export type Release = () => void;

export type Semaphore = Pick<HostSemaphore, 'tryAcquire' | 'acquire'>;

interface Waiter {
  lasting: boolean;
  admit(leave: Release): void;
}

interface Host {
  inFlight: number;
  lasting: number;
  waiting: Set<Waiter>;
}

/**
 * Keeps the requests in flight to each host name within a limit, first come first served. A `lasting` request is an
 * event stream that waits for further requests, so those never take a host's last place.
 */
export class HostSemaphore {
  private readonly hosts = new Map<string, Host>();

  constructor(
    private readonly limit: number,
    private readonly maxWaitMs = MAX_SLOT_WAIT_MS,
  ) {}

  /** Takes a place if one is free now. */
  tryAcquire(name: string, lasting: boolean): Release | null {
    const host = this.hosts.get(name) ?? { inFlight: 0, lasting: 0, waiting: new Set() };
    if (host.inFlight >= this.limit || (lasting && host.lasting >= this.limit - 1)) return null;
    this.hosts.set(name, host);
    host.inFlight++;
    if (lasting) host.lasting++;
    return () => {
      host.inFlight--;
      if (lasting) host.lasting--;
      this.admitWaiters(name, host);
    };
  }

  /** Waits for a place. Rejects with `OverloadedError` if none comes free in time. */
  acquire(name: string, lasting: boolean): Promise<Release> {
    const leave = this.tryAcquire(name, lasting);
    if (leave) return Promise.resolve(leave);
    const { waiting } = this.hosts.get(name) as Host;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        waiting.delete(waiter);
        reject(new OverloadedError('Too many requests are waiting for this host.'));
      }, this.maxWaitMs);
      const waiter: Waiter = {
        lasting,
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
      const leave = this.tryAcquire(name, waiter.lasting);
      if (!leave) continue;
      host.waiting.delete(waiter);
      waiter.admit(leave);
    }
    if (host.inFlight === 0) this.hosts.delete(name);
  }
}

/** One job's way through a gate. While `keeps()` is true, a place that it leaves stays its own for its next request. */
export class KeptSlot implements Semaphore {
  private kept: { name: string; leave: Release } | null = null;

  constructor(
    private readonly gate: Semaphore,
    private readonly keeps: () => boolean,
  ) {}

  tryAcquire(name: string, lasting: boolean): Release | null {
    const { kept } = this;
    if (kept?.name === name && !lasting) {
      this.kept = null;
      return this.keeping(name, kept.leave);
    }
    this.giveUp();
    const leave = this.gate.tryAcquire(name, lasting);
    return leave && !lasting ? this.keeping(name, leave) : leave;
  }

  async acquire(name: string, lasting: boolean): Promise<Release> {
    const free = this.tryAcquire(name, lasting);
    if (free) return free;
    const leave = await this.gate.acquire(name, lasting);
    return lasting ? leave : this.keeping(name, leave);
  }

  giveUp(): void {
    this.kept?.leave();
    this.kept = null;
  }

  private keeping(name: string, leave: Release): Release {
    return () => {
      if (this.kept || !this.keeps()) leave();
      else this.kept = { name, leave };
    };
  }
}
