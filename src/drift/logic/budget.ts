/** Ends a comparison that cannot be decided. The message completes "could not be compared: …". */
export class Undecided extends Error {}

export const TOO_COMPLEX = 'it is too complex';

/**
 * A step takes up to about half a microsecond. A job compares one schema. Its allowance is `perJob` steps, or one for
 * each character of a larger schema, and is taken from a pool of `total` steps that all jobs share.
 */
const STEPS = { perJob: 110_000, ordinary: 20_000, total: 5_000_000, reservedPerJob: 500 };

/**
 * Bounds the work on one pair of tool lists. It counts steps and not time, so that a verdict is the same on every
 * machine. Each job has a few steps that no other job can use up.
 */
export class Budget {
  private pool = STEPS.total;
  private left = 0;
  private allowance = 0;
  private characters = 0;
  private readonly givenUp = new Set<string>();

  run<T>(inputCharacters: number, job: () => T): T {
    this.begin(inputCharacters);
    return this.resume(job);
  }

  /** Charges the pool for the last job, and starts another. */
  begin(inputCharacters: number): void {
    const used = Math.max(0, this.allowance - Math.max(0, this.left));
    // A job of ordinary cost is not charged, or a long list of normal tools would use up the pool.
    if (used > Math.min(this.characters, STEPS.ordinary, this.allowance / 2)) this.pool -= used;
    this.givenUp.clear();
    this.characters = inputCharacters;
    this.allowance = Math.min(Math.max(STEPS.perJob, inputCharacters), this.pool);
    this.left = STEPS.reservedPerJob + this.allowance;
  }

  /** Starts a job with an allowance of its own, apart from the pool. */
  allow(steps: number): void {
    this.left = steps;
  }

  resume<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      // References can chain deeper than the call stack goes.
      throw error instanceof RangeError ? new Undecided('it is nested too deeply') : error;
    }
  }

  /**
   * Runs one search, which cannot yield to the event loop, on a part of the remaining steps. Returns undefined if they
   * run out. The job then has steps left for other searches, and does not try the one with this `key` again.
   */
  attempt<T>(key: string, search: () => T): T | undefined {
    if (this.givenUp.has(key)) return undefined;
    const heldBack = Math.max(this.left / 10, this.left - Math.max(STEPS.perJob, this.allowance / 5));
    this.left -= heldBack;
    try {
      return search();
    } catch (error) {
      if (this.left >= 0) throw error;
      this.givenUp.add(key);
      return undefined;
    } finally {
      this.left += heldBack;
    }
  }

  spend(steps = 1): void {
    this.left -= steps;
    if (this.left < 0) throw new Undecided(TOO_COMPLEX);
  }
}
