/** `Infinity` means no limit. */
export interface Plan {
  checksPerDay: number;
  monitors: number;
  fastestIntervalMs: number;
  driftHistoryDays: number;
  /** For snapshots and drifts, each counted once. Past it, the least recently used are deleted. All anonymous callers share one budget. */
  storedBytes: number;
}

export type Plans = Readonly<Record<string, Plan> & Record<'anonymous' | 'free' | 'pro' | 'unlimited', Plan>>;

const MIB = 2 ** 20;

export const DEFAULT_PLANS: Plans = {
  anonymous: {
    checksPerDay: 20,
    monitors: 0,
    fastestIntervalMs: 300_000,
    driftHistoryDays: 0,
    storedBytes: 1024 * MIB,
  },
  free: { checksPerDay: 20, monitors: 3, fastestIntervalMs: 300_000, driftHistoryDays: 7, storedBytes: 64 * MIB },
  pro: { checksPerDay: 2000, monitors: 100, fastestIntervalMs: 30_000, driftHistoryDays: 365, storedBytes: 1024 * MIB },
  unlimited: {
    checksPerDay: Infinity,
    monitors: Infinity,
    fastestIntervalMs: 5_000,
    driftHistoryDays: Infinity,
    storedBytes: Infinity,
  },
};

/** A tenant whose plan no longer exists is treated as `free`. */
export function planOf({ plans }: { plans: Plans }, tenant: { plan: string } | null): Plan {
  if (!tenant) return plans.anonymous;
  return Object.hasOwn(plans, tenant.plan) ? (plans[tenant.plan] as Plan) : plans.free;
}

/** A limit that applies on every plan except `unlimited`, the operator's own. */
export function capFor(tenant: { plan: string }, max: number): number {
  return tenant.plan === 'unlimited' ? Infinity : max;
}
