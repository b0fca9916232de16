import { getOrCreate } from '../base/memo.ts';
import { hostName } from '../net/address.ts';
import type { Admission } from '../net/admission.ts';
import { HostSemaphore, type Release, type Semaphore } from '../net/host-semaphore.ts';
import type { Priority } from '../net/slot-queue.ts';
import { isOperator, type Service, type Tenant } from './context.ts';

// A check takes one slot at its host before its first request, and keeps it until its session is closed. Each tenant
// has slots of its own at each host. All callers without a key count as one tenant.

/**
 * The default of `--host-concurrency`. Checks that hang get half of it, and 500 hanging monitors need 500 slots while
 * their outages are being confirmed. 5,000 healthy ones a minute, at 100 ms a request, use about 40.
 */
const DEFAULT_HOST_CONCURRENCY = 1024;
/** The most checks that one process runs at once. */
export const MAX_RUNNING_CHECKS = 4000;
const TENANT_CHECKS_PER_HOST = 6;
const ANONYMOUS_CHECKS_PER_HOST = 3;
/** For all but the operator. HTTP+SSE needs two: its stream, and a request. */
const REQUESTS_PER_CHECK = 2;

/** Someone is waiting for the result, so it goes before monitors' regular checks. */
const ON_DEMAND: Priority = { confirming: false, hangs: false, lastCheckedAt: 0 };

type Account = Pick<Tenant, 'id' | 'plan'> | null;

/** The slots of one check. As a semaphore it bounds the check's requests, and takes a slot at each host it is led to. */
class CheckSlots implements Semaphore {
  private readonly requests = new HostSemaphore(REQUESTS_PER_CHECK);
  private readonly held = new Map<string, Release>();
  private readonly awaited = new Map<string, Promise<void>>();
  private isOver = false;

  constructor(
    private readonly admission: Admission,
    private readonly keyOf: (host: string) => string,
    private readonly limit: number,
    private readonly priority: Priority,
  ) {}

  tryAcquire(host: string, longLived: boolean): Release | null {
    if (!this.held.has(host)) {
      const release = this.admission.tryAcquire(this.keyOf(host), this.limit, this.priority);
      if (!release) return null;
      this.keep(host, release);
    }
    return this.requests.tryAcquire(host, longLived);
  }

  async acquire(host: string, longLived: boolean): Promise<Release> {
    if (!this.held.has(host)) await getOrCreate(this.awaited, host, () => this.enter(host));
    return this.requests.acquire(host, longLived);
  }

  async enter(host: string): Promise<void> {
    this.keep(host, await this.admission.acquire(this.keyOf(host), this.limit, this.priority));
  }

  releaseAll(): void {
    this.isOver = true;
    for (const release of this.held.values()) release();
  }

  private keep(host: string, release: Release): void {
    if (this.isOver || this.held.has(host)) release();
    else this.held.set(host, release);
  }
}

function checksPerHost({ hostConcurrency = DEFAULT_HOST_CONCURRENCY }: Service, account: Account): number {
  if (!account) return ANONYMOUS_CHECKS_PER_HOST;
  return isOperator(account) ? hostConcurrency : TENANT_CHECKS_PER_HOST;
}

/**
 * Runs one whole check of `url` once the account has a slot at its host. `check` must use the service that it is given.
 * Throws `OverloadedError` if no slot comes free in time.
 */
export async function withSlot<Result>(
  service: Service,
  account: Account,
  url: URL,
  check: (service: Service) => Promise<Result>,
  priority = ON_DEMAND,
): Promise<Result> {
  const { admission } = service;
  if (!admission) return check(service);
  const accountKey = account?.id ?? '';
  const slots = new CheckSlots(admission, (host) => `${accountKey} ${host}`, checksPerHost(service, account), priority);
  let releaseProcessSlot: Release | undefined;
  try {
    await slots.enter(hostName(url));
    // Checks that hang at many different hosts must not fill the process either.
    if (priority.hangs) releaseProcessSlot = await admission.acquire(accountKey, MAX_RUNNING_CHECKS, priority);
    return await check({ ...service, semaphore: isOperator(account) ? undefined : slots });
  } finally {
    releaseProcessSlot?.();
    slots.releaseAll();
  }
}
