/** Ends a comparison that cannot be decided. The message completes "could not be compared: …". */
export class Undecided extends Error {}

/** The steps that one job may borrow beyond its own, and that all jobs of a list may borrow together. */
const LOAN = 100_000;
const POOL = 40 * LOAN;
const STEPS_PER_CHARACTER = 0.5;
const STEPS_PER_JOB = 300;

/**
 * Bounds the work on one pair of tool lists. It counts steps and not time, so that a verdict is the same on every
 * machine. Each job has steps in proportion to its input, which no other job can use up.
 */
export class Budget {
  private pool = POOL;
  private left = 0;

  run<T>(inputCharacters: number, job: () => T): T {
    const loan = Math.min(LOAN, this.pool);
    this.left = STEPS_PER_JOB + inputCharacters * STEPS_PER_CHARACTER + loan;
    try {
      return job();
    } catch (error) {
      // References can chain deeper than the call stack goes.
      throw error instanceof RangeError ? new Undecided('it is nested too deeply') : error;
    } finally {
      this.pool -= Math.max(0, loan - Math.max(0, this.left));
    }
  }

  spend(steps = 1): void {
    this.left -= steps;
    if (this.left < 0) throw new Undecided('it is too complex');
  }
}
