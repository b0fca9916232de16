/** Measures a job's time for its timeouts. It is paused while the delay is our own. */
export class Deadline {
  private readonly startedAt: number;
  private pausedMs = 0;
  private pausedAt = 0;
  private pauses = 0;
  private readonly timerCancels = new Set<() => void>();

  /** `clock` counts milliseconds. A host can give one that leaves out stalls of its process. */
  constructor(private readonly clock: () => number = () => performance.now()) {
    this.startedAt = clock();
  }

  /** Milliseconds used so far. */
  elapsed(): number {
    return (this.pauses > 0 ? this.pausedAt : this.clock()) - this.startedAt - this.pausedMs;
  }

  /** Stops the clock until the promise settles. */
  async pauseDuring<T>(waiting: Promise<T>): Promise<T> {
    if (this.pauses++ === 0) this.pausedAt = this.clock();
    try {
      return await waiting;
    } finally {
      if (--this.pauses === 0) this.pausedMs += this.clock() - this.pausedAt;
    }
  }

  /** Calls back once `ms` more have been used, and never sooner. Returns a function that cancels it. */
  after(ms: number, callback: () => void): () => void {
    const dueAt = this.elapsed() + ms;
    const onTimer = (): void => {
      const left = dueAt - this.elapsed();
      if (left > 0) {
        timer = setTimeout(onTimer, this.pauses > 0 ? Math.max(left, 50) : left);
        return;
      }
      cancel();
      callback();
    };
    let timer = setTimeout(onTimer, ms);
    const cancel = (): void => {
      clearTimeout(timer);
      this.timerCancels.delete(cancel);
    };
    this.timerCancels.add(cancel);
    return cancel;
  }

  cancelAll(): void {
    for (const cancel of this.timerCancels) cancel();
  }
}

export function timeoutMessage(timeoutMs: number): string {
  return `No complete answer came within ${timeoutMs / 1000} s.`;
}
