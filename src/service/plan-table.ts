import * as z from 'zod';
import { parseDuration } from '../base/duration.ts';
import { DEFAULT_PLANS, type Plan, type Plans } from './plans.ts';

const UNLIMITED = 'unlimited';

/** A bare number is in seconds. NaN if it is no duration. */
function durationMs(value: string | number): number {
  try {
    return parseDuration(value, 's');
  } catch {
    return Number.NaN;
  }
}

const amount = z.union([z.int().min(0), z.literal(UNLIMITED)], { error: `must be a whole number or ${UNLIMITED}` });

const planChangesSchema = z
  .strictObject({
    checks_per_day: amount,
    monitors: amount,
    fastest_interval: z
      .union([z.number(), z.string()])
      .refine((value) => durationMs(value) >= 1000, 'must be seconds or a duration such as 5m, and at least 1 s'),
    drift_history_days: amount,
    stored_mib: amount.describe('Past this, the oldest snapshots are deleted'),
  })
  .partial();

/** The operator's changes to the table of plans. */
export const planTableSchema = z.record(z.string().regex(/^[\w-]{1,40}$/), planChangesSchema, {
  error: (issue) => (issue.code === 'invalid_key' ? 'must be up to 40 letters, digits, - and _' : undefined),
});

export type PlanTable = z.infer<typeof planTableSchema>;

function withChanges(plan: Plan, changes: PlanTable[string]): Plan {
  const limit = (value: z.infer<typeof amount> | undefined, unit = 1): number | undefined =>
    value === UNLIMITED ? Infinity : value && value * unit;
  const { fastest_interval } = changes;
  return {
    checksPerDay: limit(changes.checks_per_day) ?? plan.checksPerDay,
    monitors: limit(changes.monitors) ?? plan.monitors,
    fastestIntervalMs: fastest_interval === undefined ? plan.fastestIntervalMs : durationMs(fastest_interval),
    driftHistoryDays: limit(changes.drift_history_days) ?? plan.driftHistoryDays,
    storedBytes: limit(changes.stored_mib, 2 ** 20) ?? plan.storedBytes,
  };
}

export function plansWith(table: PlanTable): Plans {
  const entries = Object.entries(table).map(([name, changes]) => {
    const base = Object.hasOwn(DEFAULT_PLANS, name) ? (DEFAULT_PLANS[name] as Plan) : DEFAULT_PLANS.free;
    return [name, withChanges(base, changes)];
  });
  return { ...DEFAULT_PLANS, ...Object.fromEntries(entries) };
}
