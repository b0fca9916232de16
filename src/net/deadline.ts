/** A time allowance that does not run while the delay is our own. */
export class Deadline {
  private readonly startedAt: number;
  private excusedMs = 0;
  private pausedAt = 0;
  private pauses = 0;
  private readonly alarms = new Set<() => void>();

  /** `clock` counts milliseconds. A host can give one that stands still whenever its process does. */
  constructor(private readonly clock: () => number = () => performance.now()) {
    this.startedAt = clock();
  }

  /** Milliseconds used so far. */
  elapsed(): number {
    return (this.pauses > 0 ? this.pausedAt : this.clock()) - this.startedAt - this.excusedMs;
  }

  /** Stops the clock until the promise settles. */
  async pauseDuring<T>(waiting: Promise<T>): Promise<T> {
    if (this.pauses++ === 0) this.pausedAt = this.clock();
    try {
      return await waiting;
    } finally {
      if (--this.pauses === 0) this.excusedMs += this.clock() - this.pausedAt;
    }
  }

  /** Calls back once `ms` more have been used. Returns a function that cancels it. */
  after(ms: number, callback: () => void): () => void {
    const dueAt = this.elapsed() + ms;
    const ring = (): void => {
      const left = dueAt - this.elapsed();
      if (left > 1) {
        timer = setTimeout(ring, this.pauses > 0 ? Math.max(left, 50) : left);
        return;
      }
      cancel();
      callback();
    };
    let timer = setTimeout(ring, ms);
    const cancel = (): void => {
      clearTimeout(timer);
      this.alarms.delete(cancel);
    };
    this.alarms.add(cancel);
    return cancel;
  }

  cancelAll(): void {
    for (const cancel of this.alarms) cancel();
  }
}

export function timeoutMessage(timeoutMs: number): string {
  return `No complete answer came within ${timeoutMs / 1000} s.`;
}
