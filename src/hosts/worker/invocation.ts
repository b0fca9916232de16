import { AsyncLocalStorage } from 'node:async_hooks';
import { HostSemaphore, type Release } from '../../net/host-semaphore.ts';

/** Of Cloudflare's six connections, one is left for D1. */
const REQUESTS_AT_ONCE = 5;
/** Of D1's 1,000 queries. The rest let the work that has begun come to its end. */
const MAX_QUERIES = 800;

/** Cloudflare queues a further request unseen, to whatever host, and the wait would pass for the target's slowness. */
class ConnectionSemaphore extends HostSemaphore {
  override tryAcquire(_host: string, lasting: boolean): Release | null {
    return super.tryAcquire('', lasting);
  }

  override acquire(_host: string, lasting: boolean): Promise<Release> {
    return super.acquire('', lasting);
  }
}

/** What Cloudflare limits for each request, cron run or queue batch. One that is cut short leaves nothing held. */
class Invocation {
  readonly semaphore = new ConnectionSemaphore(REQUESTS_AT_ONCE);
  private readonly queries = new AbortController();
  private queriesMade = 0;

  countQuery(): void {
    if (++this.queriesMade === MAX_QUERIES) this.queries.abort();
  }

  /** Tells long work to stop, after this time or when its queries run low. */
  signal(longestMs: number): AbortSignal {
    return AbortSignal.any([this.queries.signal, AbortSignal.timeout(longestMs)]);
  }
}

const invocations = new AsyncLocalStorage<Invocation>();

export function invoke<Result>(work: () => Result): Result {
  return invocations.run(new Invocation(), work);
}

export function invocation(): Invocation {
  return invocations.getStore() as Invocation;
}
