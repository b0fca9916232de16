import { OverloadedError } from './errors.ts';
import { MAX_SLOT_WAIT_MS } from './host-semaphore.ts';
import type { Connections, Network } from './network.ts';

/** What one probe may read before the pool counts it, so that ordinary servers never wait behind huge ones. */
const FREE_BYTES = 128 * 1024;
/** A server may hang up on a reader that pauses for this long, so an error after such a pause is our fault. */
const LONG_PAUSE_MS = 1000;

interface Job {
  bytes: number;
  isOver: boolean;
}

const overloaded = (): Error => new OverloadedError('Too many large replies are being read at once.');

/**
 * Limits the total bytes that running jobs have read. When the pool is full, one job may overdraw it up to that job's
 * own limit, so that some job always finishes. The others wait with their deadlines paused.
 */
export class BytePool {
  private used = 0;
  private overdrawn: Job | null = null;
  private readonly waiting = new Map<() => void, Job>();

  constructor(
    private readonly limit: number,
    private readonly maxWaitMs = MAX_SLOT_WAIT_MS,
  ) {}

  /** Runs `work` with a network whose reads count against the pool until `work` has finished. */
  async run<Context extends { network: Network }, Result>(
    context: Context,
    work: (context: Context) => Promise<Result>,
  ): Promise<Result> {
    const job: Job = { bytes: 0, isOver: false };
    const open: Network['open'] = (options) => this.metered(job, context.network, options);
    try {
      return await work({ ...context, network: { ...context.network, open } });
    } finally {
      job.isOver = true;
      this.used -= job.bytes;
      if (this.overdrawn === job) this.overdrawn = null;
      for (const [admit, waiter] of this.waiting) if (this.mayRead(waiter)) admit();
    }
  }

  private mayRead(job: Job): boolean {
    if (job.isOver || this.used <= this.limit) return true;
    this.overdrawn ??= job;
    return this.overdrawn === job;
  }

  /** Returns null if the job may keep reading. Otherwise resolves to true once it may, or to false on timeout. */
  private take(job: Job, bytes: number): Promise<boolean> | null {
    if (job.isOver) return null;
    job.bytes += bytes;
    this.used += bytes;
    if (this.mayRead(job)) return null;
    return new Promise((resolve) => {
      const settle = (admitted: boolean): void => {
        clearTimeout(timer);
        this.waiting.delete(admit);
        resolve(admitted);
      };
      const admit = (): void => settle(true);
      const timer = setTimeout(settle, this.maxWaitMs, false);
      this.waiting.set(admit, job);
    });
  }

  private metered(job: Job, network: Network, options: Parameters<Network['open']>[0]): Connections {
    const connections = network.open(options);
    let read = 0;
    const send: Connections['send'] = (request, listener) => {
      let firstWaitAt = Infinity;
      const wait = async (admitted: Promise<boolean>): Promise<void> => {
        firstWaitAt = Math.min(firstWaitAt, performance.now());
        if (await options.deadline.pauseDuring(admitted)) return;
        drop();
        listener.onError(overloaded());
      };
      const drop = connections.send(request, {
        onContinue: () => listener.onContinue?.(),
        onHead: (status, headers) => listener.onHead(status, headers),
        onEnd: () => listener.onEnd(),
        onError: (error) => listener.onError(performance.now() - firstWaitAt > LONG_PAUSE_MS ? overloaded() : error),
        onData: (chunk) => {
          listener.onData(chunk);
          read += chunk.length;
          const admitted = read > FREE_BYTES ? this.take(job, chunk.length) : null;
          return admitted ? wait(admitted) : undefined;
        },
      });
      return drop;
    };
    return { facts: connections.facts, send, close: () => connections.close() };
  }
}
