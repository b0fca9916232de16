/** Ends a comparison that cannot be decided. The message completes "could not be compared: …". */
export class Undecided extends Error {}

/** A step is up to about half a microsecond. A job compares one schema; a large one gets a step a character. */
const STEPS = { perJob: 110_000, inAll: 5_000_000, reservedPerJob: 500 };

/**
 * Bounds the work on one pair of tool lists. It counts steps and not time, so that a verdict is the same on every
 * machine. Each job has a few steps that no other job can use up.
 */
export class Budget {
  private pool = STEPS.inAll;
  private left = 0;

  run<T>(inputCharacters: number, job: () => T): T {
    const loan = Math.min(Math.max(STEPS.perJob, inputCharacters), this.pool);
    this.left = STEPS.reservedPerJob + loan;
    try {
      return job();
    } catch (error) {
      // References can chain deeper than the call stack goes.
      throw error instanceof RangeError ? new Undecided('it is nested too deeply') : error;
    } finally {
      this.pool -= Math.max(0, loan - Math.max(0, this.left));
    }
  }

  /** Lets one hard part fail without ending the job. Undefined if it needs more than most of the steps left. */
  attempt<T>(part: () => T): T | undefined {
    const kept = this.left / 5;
    this.left -= kept;
    try {
      return part();
    } catch (error) {
      if (this.left < 0) return undefined;
      throw error;
    } finally {
      this.left += kept;
    }
  }

  spend(steps = 1): void {
    this.left -= steps;
    if (this.left < 0) throw new Undecided('it is too complex');
  }
}
