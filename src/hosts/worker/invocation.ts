import { AsyncLocalStorage } from 'node:async_hooks';
import { HostGate, type Leave } from '../../net/host-gate.ts';

/** Of Cloudflare's six connections, one is left for D1. */
const REQUESTS_AT_ONCE = 5;
/** Of D1's 1,000 queries. The rest let the work that has begun come to its end. */
const MOST_QUERIES = 800;

/** Cloudflare queues a further request unseen, to whatever host, and the wait would pass for the target's slowness. */
class ConnectionGate extends HostGate {
  override tryEnter(_host: string, lasting: boolean): Leave | null {
    return super.tryEnter('', lasting);
  }

  override enter(_host: string, lasting: boolean): Promise<Leave> {
    return super.enter('', lasting);
  }
}

/** What Cloudflare limits for each request, cron run or queue batch. One that is cut short leaves nothing held. */
class Invocation {
  readonly gate = new ConnectionGate(REQUESTS_AT_ONCE);
  private readonly queries = new AbortController();
  private queriesMade = 0;

  countQuery(): void {
    if (++this.queriesMade === MOST_QUERIES) this.queries.abort();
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
