import { type HostLease, releaseHost, renewHosts, takeHost } from '../../store/host-leases.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';

export const LEASE_MS = 30_000;
export const RENEWAL_GAP_MS = 4_000;
/** No request starts that could outlive the lease: a check has 15 s, and 2 s more to close its session. */
const MIN_REMAINING_MS = 17_000;

export interface ActiveLease extends HostLease {
  until: number;
}

interface Entry {
  lease: ActiveLease;
  refCount: number;
  taken: Promise<boolean>;
}

/** The hosts that one sweep has leased. Its visits share each lease, and other sweeps on any node must wait. */
export class HostLeases {
  private readonly entries = new Map<string, Entry>();
  private readonly releases = new Map<string, Promise<unknown>>();

  constructor(private readonly service: Service) {}

  /** Null if another sweep has leased the host, or it has opted out. Otherwise `release` it afterwards. */
  async take(host: string): Promise<ActiveLease | null> {
    const entry = this.entries.get(host) ?? this.claim(host);
    entry.refCount++;
    let isLeased = false;
    try {
      isLeased = (await entry.taken) && this.isSafe(entry.lease);
      return isLeased ? entry.lease : null;
    } finally {
      if (!isLeased) await this.release(entry.lease);
    }
  }

  /** Whether enough of the lease is left to start a request. */
  isSafe({ until }: ActiveLease): boolean {
    return until - this.service.now() > MIN_REMAINING_MS;
  }

  async release({ host, token, until }: ActiveLease): Promise<void> {
    const entry = this.entries.get(host) as Entry;
    if (--entry.refCount > 0) return;
    this.entries.delete(host);
    if (until === 0) return;
    const { db, log } = this.service;
    const release = db
      .write(releaseHost(db, { host, token }), { routine: true })
      .catch((err) => log.warn({ err, host }, 'a host stays leased until its lease ends'));
    this.releases.set(host, release);
    await release;
    this.releases.delete(host);
  }

  /** A lease that was lost, or whose host has opted out, is left to expire. */
  async renew(): Promise<void> {
    const leases = [...this.entries.values()].map(({ lease }) => lease).filter(({ until }) => until > 0);
    if (leases.length === 0) return;
    const until = this.service.now() + LEASE_MS;
    const tokens = leases.map(({ token }) => token);
    const kept = await renewHosts(this.service.db, tokens, until);
    for (const lease of leases) if (kept.has(lease.token)) lease.until = until;
  }

  private claim(host: string): Entry {
    const { db, now } = this.service;
    const lease = { host, token: randomHex(8), until: 0 };
    const take = async (): Promise<boolean> => {
      await this.releases.get(host);
      const until = now() + LEASE_MS;
      const { changes } = await db.write(takeHost(db, { ...lease, now: now(), until }), { routine: true });
      if (changes > 0) lease.until = until;
      return changes > 0;
    };
    const entry = { lease, refCount: 0, taken: take() };
    this.entries.set(host, entry);
    return entry;
  }
}
