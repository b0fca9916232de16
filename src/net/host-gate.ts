import { OverloadedError } from './errors.ts';

export const LONGEST_GATE_WAIT_MS = 30_000;

export type Leave = () => void;

export type Gate = Pick<HostGate, 'tryEnter' | 'enter'>;

interface Waiter {
  lasting: boolean;
  admit(leave: Leave): void;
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
export class HostGate {
  private readonly hosts = new Map<string, Host>();

  constructor(
    private readonly limit: number,
    private readonly maxWaitMs = LONGEST_GATE_WAIT_MS,
  ) {}

  /** Takes a place if one is free now. */
  tryEnter(name: string, lasting: boolean): Leave | null {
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
  enter(name: string, lasting: boolean): Promise<Leave> {
    const leave = this.tryEnter(name, lasting);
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
      const leave = this.tryEnter(name, waiter.lasting);
      if (!leave) continue;
      host.waiting.delete(waiter);
      waiter.admit(leave);
    }
    if (host.inFlight === 0) this.hosts.delete(name);
  }
}

/** One job's way through a gate. While `keeps()` is true, a place that it leaves stays its own for its next request. */
export class KeptPlace implements Gate {
  private kept: { name: string; leave: Leave } | null = null;

  constructor(
    private readonly gate: Gate,
    private readonly keeps: () => boolean,
  ) {}

  tryEnter(name: string, lasting: boolean): Leave | null {
    const { kept } = this;
    if (kept?.name === name && !lasting) {
      this.kept = null;
      return this.keeping(name, kept.leave);
    }
    this.giveUp();
    const leave = this.gate.tryEnter(name, lasting);
    return leave && !lasting ? this.keeping(name, leave) : leave;
  }

  async enter(name: string, lasting: boolean): Promise<Leave> {
    const free = this.tryEnter(name, lasting);
    if (free) return free;
    const leave = await this.gate.enter(name, lasting);
    return lasting ? leave : this.keeping(name, leave);
  }

  giveUp(): void {
    this.kept?.leave();
    this.kept = null;
  }

  private keeping(name: string, leave: Leave): Leave {
    return () => {
      if (this.kept || !this.keeps()) leave();
      else this.kept = { name, leave };
    };
  }
}
