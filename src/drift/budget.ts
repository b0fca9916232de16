/** Ends a comparison that cannot be decided. The message completes "could not be compared: …". */
export class Undecided extends Error {}

export const TOO_COMPLEX = 'it is too complex';

/**
 * A step is up to about half a microsecond. A job compares one schema; a large one gets a step a character. Its steps
 * are a loan from the pool of all jobs.
 */
const STEPS = { perJob: 110_000, ordinary: 20_000, inAll: 5_000_000, reservedPerJob: 500 };

/**
 * Bounds the work on one pair of tool lists. It counts steps and not time, so that a verdict is the same on every
 * machine. Each job has a few steps that no other job can use up.
 */
export class Budget {
  private pool = STEPS.inAll;
  private left = 0;
  private loan = 0;
  private characters = 0;
  private readonly givenUp = new Set<string>();

  run<T>(inputCharacters: number, job: () => T): T {
    this.begin(inputCharacters);
    return this.resume(job);
  }

  /** Charges the pool for the last job, and starts another. */
  begin(inputCharacters: number): void {
    const used = Math.max(0, this.loan - Math.max(0, this.left));
    // Ordinary work is free, or a long list of honest tools would use up the pool.
    if (used > Math.min(this.characters, STEPS.ordinary, this.loan / 2)) this.pool -= used;
    this.givenUp.clear();
    this.characters = inputCharacters;
    this.loan = Math.min(Math.max(STEPS.perJob, inputCharacters), this.pool);
    this.left = STEPS.reservedPerJob + this.loan;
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
   * Runs one search, which nothing can interrupt, on a part of the steps. Undefined if they do not suffice: the job
   * then has some left for other questions, and spends none on this one again.
   */
  attempt<T>(question: string, search: () => T): T | undefined {
    if (this.givenUp.has(question)) return undefined;
    const kept = Math.max(this.left / 10, this.left - Math.max(STEPS.perJob, this.loan / 5));
    this.left -= kept;
    try {
      return search();
    } catch (error) {
      if (this.left >= 0) throw error;
      this.givenUp.add(question);
      return undefined;
    } finally {
      this.left += kept;
    }
  }

  spend(steps = 1): void {
    this.left -= steps;
    if (this.left < 0) throw new Undecided(TOO_COMPLEX);
  }
}
