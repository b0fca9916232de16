import { MINUTE_MS } from '../base/time.ts';
import { pruneDeliveries } from './alerts/deliver.ts';
import type { Service } from './context.ts';
import { forgetDelisted } from './directory/history.ts';
import { forgetIdleEndpoints } from './endpoints/records.ts';
import { pruneHistory } from './history/prune.ts';
import { forgetRemovedMonitors } from './monitors/removed.ts';
import { pruneIncidents } from './monitors/reports.ts';
import { forgetOldUsage } from './quota.ts';
import { forgetExpiredSessions } from './sessions.ts';

export const HOUSEKEEPING_GAP_MS = 10 * MINUTE_MS;

/** Each is safe to run on several nodes at once. */
const CHORES: ((service: Service) => Promise<unknown>)[] = [
  pruneDeliveries,
  forgetOldUsage,
  forgetExpiredSessions,
  forgetIdleEndpoints,
  forgetDelisted,
  forgetRemovedMonitors,
  pruneIncidents,
  pruneHistory,
];

export async function keepHouse(service: Service): Promise<void> {
  for (const chore of CHORES)
    await chore(service).catch((err) => service.log.error({ err }, 'a housekeeping chore failed'));
}
