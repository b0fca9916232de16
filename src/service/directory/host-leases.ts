import { type HostLease, releaseHost, renewHosts, takeHost } from '../../store/host-leases.ts';
import type { Service } from '../context.ts';
import { randomHex } from '../ids.ts';

export const LEASE_MS = 30_000;
export const RENEWAL_GAP_MS = 4_000;
/** No request starts that could outlive the lease: a check has 15 s, and 2 s more to close its session. */
const MIN_LEFT_MS = 17_000;

export interface Hold extends HostLease {
  until: number;
}

interface Entry {
  hold: Hold;
  users: number;
  taken: Promise<boolean>;
}

/** The host names that one sweep holds. Its visits share a lease; whoever else crawls, here or elsewhere, waits. */
export class HostLeases {
  private readonly entries = new Map<string, Entry>();
  private readonly releases = new Map<string, Promise<unknown>>();

  constructor(private readonly service: Service) {}

  /** Null if someone else holds the host, or it has opted out. Otherwise `release` it afterwards. */
  async take(host: string): Promise<Hold | null> {
    const entry = this.entries.get(host) ?? this.claim(host);
    entry.users++;
    let isHeld = false;
    try {
      isHeld = (await entry.taken) && this.isSafe(entry.hold);
      return isHeld ? entry.hold : null;
    } finally {
      if (!isHeld) await this.release(entry.hold);
    }
  }

  isSafe({ until }: Hold): boolean {
    return until - this.service.now() > MIN_LEFT_MS;
  }

  async release({ host, token, until }: Hold): Promise<void> {
    const entry = this.entries.get(host) as Entry;
    if (--entry.users > 0) return;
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

  /** A lease that was lost, or whose host has opted out, is left to run out. */
  async renew(): Promise<void> {
    const holds = [...this.entries.values()].map(({ hold }) => hold).filter(({ until }) => until > 0);
    if (holds.length === 0) return;
    const until = this.service.now() + LEASE_MS;
    const tokens = holds.map(({ token }) => token);
    const kept = await renewHosts(this.service.db, tokens, until);
    for (const hold of holds) if (kept.has(hold.token)) hold.until = until;
  }

  private claim(host: string): Entry {
    const { db, now } = this.service;
    const hold = { host, token: randomHex(8), until: 0 };
    const take = async (): Promise<boolean> => {
      await this.releases.get(host);
      const until = now() + LEASE_MS;
      const { changes } = await db.write(takeHost(db, { ...hold, now: now(), until }), { routine: true });
      if (changes > 0) hold.until = until;
      return changes > 0;
    };
    const entry = { hold, users: 0, taken: take() };
    this.entries.set(host, entry);
    return entry;
  }
}
