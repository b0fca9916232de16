import * as z from 'zod';
import { DAY_MS, isoTime } from '../base/time.ts';
import { countRows } from '../store/queries.ts';
import { usageByDay } from '../store/usage.ts';
import type { Service } from './context.ts';

export const statsSchema = z.object({
  tenants: z.number(),
  keys: z.number(),
  monitors: z.number(),
  endpoints: z.number().describe('Checked on demand in the last 30 days'),
  probes: z
    .array(z.object({ day: z.string(), checks: z.number(), callers: z.number() }))
    .describe('Checks that callers asked for, by UTC day, newest first'),
});

export async function readStats({ db }: Service): Promise<z.infer<typeof statsSchema>> {
  const usage = await usageByDay(db);
  return {
    tenants: await countRows(db, 'tenants'),
    keys: await countRows(db, 'api_keys'),
    monitors: await countRows(db, 'monitors'),
    endpoints: await countRows(db, 'endpoints'),
    probes: usage.map((row) => ({ ...row, day: isoTime(row.day * DAY_MS).slice(0, 10) })),
  };
}
