const LATE_TIMER_MS = 500;

/** A time allowance that does not run while the delay is our own. */
export class Deadline {
  private readonly startedAt = performance.now();
  private excusedMs = 0;
  private pausedAt = 0;
  private pauses = 0;
  private readonly alarms = new Set<() => void>();

  /** Milliseconds used so far. */
  elapsed(): number {
    return (this.pauses > 0 ? this.pausedAt : performance.now()) - this.startedAt - this.excusedMs;
  }

  /** Stops the clock until the promise settles. */
  async excuse<T>(waiting: Promise<T>): Promise<T> {
    if (this.pauses++ === 0) this.pausedAt = performance.now();
    try {
      return await waiting;
    } finally {
      if (--this.pauses === 0) this.excusedMs += performance.now() - this.pausedAt;
    }
  }

  /** Calls back once `ms` more have been used. Returns a function that cancels it. */
  after(ms: number, callback: () => void): () => void {
    let dueAt = this.elapsed() + ms;
    let forgiven = false;
    const ring = (): void => {
      // A very late timer means that this process stood still, and the answer may be waiting unread.
      if (!forgiven && this.elapsed() - dueAt > LATE_TIMER_MS) {
        forgiven = true;
        dueAt = this.elapsed() + Math.min(ms, LATE_TIMER_MS * 2);
      }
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
