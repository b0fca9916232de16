/** What decides a check's turn. */
export interface Priority {
  /** It confirms a failure or a recovery, so an alert is waiting for it. */
  confirming: boolean;
  /** Its server hung at the last check, so it will probably keep its slot for a whole timeout. */
  hangs: boolean;
  /** When its target was last checked. */
  lastCheckedAt: number;
}

const goesBefore = (a: Priority, b: Priority): boolean =>
  a.confirming === b.confirming ? a.lastCheckedAt < b.lastCheckedAt : a.confirming;

/**
 * The admission policy for one set of slots, without timers or promises. Confirming checks go first, then those of
 * servers that answer, then those of servers that hang, and among equals the one whose last check is oldest. Checks
 * that hang never hold more than half of the slots.
 */
export class SlotQueue<Check extends Priority> {
  private running = 0;
  private runningThatHang = 0;
  private readonly answering: Check[] = [];
  private readonly hanging: Check[] = [];

  /** `maxWaiting` applies to checks that hang and to the others separately, so neither can push out the other. */
  constructor(
    private readonly limit: number,
    private readonly maxWaiting: number,
  ) {}

  get isIdle(): boolean {
    return this.running + this.answering.length + this.hanging.length === 0;
  }

  /** Takes a slot if one is free for this check. It passes nobody, since `finish` gives freed slots away at once. */
  tryStart({ hangs }: Priority): boolean {
    if (this.running >= this.limit || (hangs && this.runningThatHang >= Math.max(1, this.limit >> 1))) return false;
    this.running++;
    if (hangs) this.runningThatHang++;
    return true;
  }

  /** Queues a check that could not start. If too many are waiting, the last in line is dropped and returned. */
  wait(check: Check): Check | undefined {
    const line = this.lineOf(check);
    line.splice(line.findLastIndex((other) => !goesBefore(check, other)) + 1, 0, check);
    return line.length > this.maxWaiting ? line.pop() : undefined;
  }

  cancel(waiting: Check): void {
    const line = this.lineOf(waiting);
    line.splice(line.indexOf(waiting), 1);
  }

  /** Frees a check's slot. Returns the waiting check that now has it, if any. */
  finish({ hangs }: Priority): Check | undefined {
    this.running--;
    if (hangs) this.runningThatHang--;
    const { answering, hanging } = this;
    const lines = hanging[0]?.confirming && !answering[0]?.confirming ? [hanging, answering] : [answering, hanging];
    return lines.find((line) => line[0] && this.tryStart(line[0]))?.shift();
  }

  private lineOf({ hangs }: Priority): Check[] {
    return hangs ? this.hanging : this.answering;
  }
}
