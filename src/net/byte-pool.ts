import { OverloadedError } from './errors.ts';
import { KeptSlot, MAX_SLOT_WAIT_MS, type Semaphore } from './host-semaphore.ts';
import type { Connections, Network } from './network.ts';

/** What the connections of one probe may read without asking. Ordinary servers thus never wait behind huge ones. */
const FREE_BYTES = 128 * 1024;
/** A server may give up on a reader that has kept it waiting this long. */
const NOTICED_WAIT_MS = 1000;

interface Job {
  bytes: number;
  isOver: boolean;
}

interface Means {
  network: Network;
  semaphore: Semaphore;
}

const overloaded = (): Error => new OverloadedError('Too many large replies are being read at once.');

/**
 * Bounds the bytes that running jobs have read, all together. When the pool is full, one job may read on to its own
 * limit, so that some job always ends. The others wait with their deadlines stopped.
 */
export class BytePool {
  private used = 0;
  private overdrawn: Job | null = null;
  private readonly waiting = new Map<() => void, Job>();

  constructor(
    private readonly limit: number,
    private readonly maxWaitMs = MAX_SLOT_WAIT_MS,
  ) {}

  /** What `work` reads from the network that it is given counts until it has ended. Others may wait while it `holdsRoom`. */
  async hold<Result>(
    { network, semaphore }: Means,
    work: (means: Means, holdsRoom: () => boolean) => Promise<Result>,
  ): Promise<Result> {
    const job: Job = { bytes: 0, isOver: false };
    const holdsRoom = (): boolean => job.bytes > 0 && !job.isOver;
    // Else the jobs that wait for this one could take every place at its host, and it would wait for them.
    const place = new KeptSlot(semaphore, holdsRoom);
    const open: Network['open'] = (options) => this.metered(job, network, options);
    try {
      return await work({ network: { ...network, open }, semaphore: place }, holdsRoom);
    } finally {
      job.isOver = true;
      place.giveUp();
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

  /** Null if the job may read on at once. Otherwise says, in time, whether room came free. */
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
      const wait = async (room: Promise<boolean>): Promise<void> => {
        firstWaitAt = Math.min(firstWaitAt, performance.now());
        if (await options.deadline.pauseDuring(room)) return;
        drop();
        listener.onError(overloaded());
      };
      const drop = connections.send(request, {
        onHead: (status, headers) => listener.onHead(status, headers),
        onEnd: () => listener.onEnd(),
        onError: (error) => listener.onError(performance.now() - firstWaitAt > NOTICED_WAIT_MS ? overloaded() : error),
        onData: (chunk) => {
          listener.onData(chunk);
          read += chunk.length;
          const room = read > FREE_BYTES ? this.take(job, chunk.length) : null;
          return room ? wait(room) : undefined;
        },
      });
      return drop;
    };
    return { facts: connections.facts, send, close: () => connections.close() };
  }
}
