import { AsyncLocalStorage } from 'node:async_hooks';
import { HostSemaphore, type Release } from '../../net/host-semaphore.ts';

/** Of Cloudflare's six connections, one is left for D1. */
export const REQUESTS_AT_ONCE = 5;
/** Of D1's 1,000 queries. The rest are left for work in progress to finish. */
const MAX_QUERIES = 800;

/** One limit for all hosts. Cloudflare silently queues requests beyond it, and that wait would look like a slow target. */
class ConnectionSemaphore extends HostSemaphore {
  override tryAcquire(_host: string, longLived: boolean): Release | null {
    return super.tryAcquire('', longLived);
  }

  override acquire(_host: string, longLived: boolean): Promise<Release> {
    return super.acquire('', longLived);
  }
}

/** What Cloudflare limits for each request, cron run or queue batch. Its slots are not shared, so a cancelled one leaks none. */
class Invocation {
  readonly semaphore = new ConnectionSemaphore(REQUESTS_AT_ONCE);
  private readonly queries = new AbortController();
  private queriesMade = 0;

  countQuery(): void {
    if (++this.queriesMade === MAX_QUERIES) this.queries.abort();
  }

  /** Tells long work to stop, after this time or when its queries run low. */
  signal(maxMs: number): AbortSignal {
    return AbortSignal.any([this.queries.signal, AbortSignal.timeout(maxMs)]);
  }
}

const invocations = new AsyncLocalStorage<Invocation>();

export function invoke<Result>(work: () => Result): Result {
  return invocations.run(new Invocation(), work);
}

export function invocation(): Invocation {
  return invocations.getStore() as Invocation;
}
