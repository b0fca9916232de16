import { getOrCreate } from '../base/memo.ts';
import { OverloadedError } from './errors.ts';
import { MAX_SLOT_WAIT_MS, type Release } from './host-semaphore.ts';
import { type Priority, SlotQueue } from './slot-queue.ts';

/** A waiting check holds its monitor in memory and renews a lease, so the line is bounded. */
const MIN_LINE_LENGTH = 200;

interface Waiter extends Priority {
  settle(admitted: boolean): void;
}

/** Admits whole checks to sets of slots, each named by a key. `SlotQueue` decides their order. */
export class Admission {
  /** How many checks are waiting, under all keys. */
  waiting = 0;
  private readonly queues = new Map<string, SlotQueue<Waiter>>();

  constructor(private readonly maxWaitMs = MAX_SLOT_WAIT_MS) {}

  /** Takes a slot if one is free now. */
  tryAcquire(key: string, limit: number, priority: Priority): Release | null {
    const queue = getOrCreate(this.queues, key, () => new SlotQueue<Waiter>(limit, Math.max(limit, MIN_LINE_LENGTH)));
    return queue.tryStart(priority) ? () => this.release(key, queue, priority) : null;
  }

  /** Waits for a slot. Rejects with `OverloadedError` if none comes free in time, or too many are waiting. */
  acquire(key: string, limit: number, priority: Priority): Release | Promise<Release> {
    return this.tryAcquire(key, limit, priority) ?? this.wait(key, priority);
  }

  private wait(key: string, priority: Priority): Promise<Release> {
    const queue = this.queues.get(key) as SlotQueue<Waiter>;
    return new Promise((resolve, reject) => {
      const waiter: Waiter = {
        ...priority,
        settle: (admitted) => {
          clearTimeout(timer);
          this.waiting--;
          if (admitted) resolve(() => this.release(key, queue, priority));
          else reject(new OverloadedError('Too many checks are waiting for this host.', 'crowded_host'));
        },
      };
      const timer = setTimeout(() => {
        queue.cancel(waiter);
        waiter.settle(false);
      }, this.maxWaitMs);
      this.waiting++;
      queue.wait(waiter)?.settle(false);
    });
  }

  private release(key: string, queue: SlotQueue<Waiter>, priority: Priority): void {
    queue.finish(priority)?.settle(true);
    if (queue.isIdle) this.queues.delete(key);
  }
}
