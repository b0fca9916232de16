import { DAY_MS } from '../base/time.ts';
import { countCheck, deleteUsageBefore, uncountCheck } from '../store/usage.ts';
import type { Caller, Service } from './context.ts';
import { ServiceError } from './errors.ts';
import { planOf } from './plans.ts';

/**
 * Runs a check that a caller asked for, counted against the day's quota. If `check` throws, the caller got no result
 * and is not charged.
 */
export async function withQuota<Result>(
  service: Service,
  caller: Caller,
  check: () => Promise<Result>,
): Promise<Result> {
  const now = service.now();
  const day = Math.floor(now / DAY_MS);
  // The day is in the hash, so that the table cannot be used to track an address from one day to the next.
  const counter = { day, caller: caller.tenant?.id ?? service.secrets.hash('address', `${day} ${caller.address}`) };
  const limit = planOf(service, caller.tenant).checksPerDay;
  if (!(await countCheck(service.db, counter, limit))) {
    throw new ServiceError('quota_exceeded', `The quota of ${limit} checks a day is used up. It renews at 00:00 UTC.`, {
      retryAfterMs: (day + 1) * DAY_MS - now,
    });
  }
  try {
    return await check();
  } catch (error) {
    await uncountCheck(service.db, counter);
    throw error;
  }
}

const USAGE_KEEP_DAYS = 30;

export async function forgetOldUsage({ db, now }: Service): Promise<void> {
  await db.write(deleteUsageBefore(db, Math.floor(now() / DAY_MS) - USAGE_KEEP_DAYS), { routine: true });
}
