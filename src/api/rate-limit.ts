import { ServiceError } from '../service/errors.ts';

const WINDOW_MS = 60_000;
const MAX_ADDRESSES = 200_000;

/** Limits requests per minute by address. It counts in memory, so that a flood causes no database work. */
export class RateLimiter {
  private readonly counts = new Map<string, number>();
  private windowStart = -Infinity;

  /** A limit of 0 allows every request. */
  constructor(private readonly perMinute: number) {}

  consume(address: string, now: number): void {
    if (this.perMinute === 0) return;
    if (now < this.windowStart || now >= this.windowStart + WINDOW_MS || this.counts.size >= MAX_ADDRESSES) {
      this.counts.clear();
      this.windowStart = now;
    }
    const count = this.counts.get(address) ?? 0;
    if (count >= this.perMinute) {
      throw new ServiceError('rate_limited', `More than ${this.perMinute} requests a minute came from this address.`, {
        retryAfterMs: this.windowStart + WINDOW_MS - now,
      });
    }
    this.counts.set(address, count + 1);
  }
}
