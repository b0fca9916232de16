import { DAY_MS, MINUTE_MS } from '../base/time.ts';
import { pruneIncidents } from '../store/incidents.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { lastSpanStart } from '../store/spans.ts';
import { pruneDeliveries } from './alerts/delivery-log.ts';
import type { Service } from './context.ts';
import { forgetDelisted } from './directory/history.ts';
import { forgetIdleEndpoints } from './endpoints/records.ts';
import { pruneHistory } from './history/prune.ts';
import { forgetRemovedMonitors } from './monitors/removed.ts';
import { forgetOldUsage } from './quota.ts';
import { forgetExpiredSessions } from './sessions.ts';

export const HOUSEKEEPING_GAP_MS = 10 * MINUTE_MS;

/** Each is safe to run on several nodes at once. */
const TASKS: ((service: Service) => Promise<unknown>)[] = [
  pruneDeliveries,
  forgetOldUsage,
  forgetExpiredSessions,
  forgetIdleEndpoints,
  forgetDelisted,
  forgetRemovedMonitors,
  ({ db, now }) => pruneIncidents(db, now()),
  pruneHistory,
];

const PRUNING_CLOCK = 'pruning_clock';
const CATCH_UP_SPEED = 10;
const MAX_DISTRUST_MS = 7 * DAY_MS;

/**
 * The time that retention is measured from. When the system clock jumps forward, this follows by at most a day and then
 * catches up at ten times real speed, so a clock that is briefly wrong does not delete the history. After a week the
 * new date is trusted, because the old one may have been wrong by decades. The position is stored, so it survives
 * restarts.
 */
async function advancePruningClock({ db, now }: Service): Promise<number> {
  const at = now();
  const stored = await readSetting(db, PRUNING_CLOCK);
  const last = stored ? JSON.parse(stored) : { time: (await lastSpanStart(db)) ?? at, at: 0 };
  const elapsedMs = Math.max(0, at - last.at);
  const doubtedMs = (last.doubtedMs ?? 0) + Math.min(DAY_MS, elapsedMs);
  const time =
    doubtedMs > MAX_DISTRUST_MS ? at : Math.min(at, last.time + Math.min(DAY_MS, CATCH_UP_SPEED * elapsedMs));
  await writeSetting(db, PRUNING_CLOCK, JSON.stringify({ time, at, ...(time < at && { doubtedMs }) }));
  return time;
}

/** Deletes what is too old at that time, or over its budget. */
export async function pruneAsOf(service: Service, time: number): Promise<void> {
  for (const task of TASKS) {
    await task({ ...service, now: () => time }).catch((err) =>
      service.log.error({ err }, 'a housekeeping task failed'),
    );
  }
}

export async function runHousekeeping(service: Service): Promise<void> {
  await pruneAsOf(service, await advancePruningClock(service));
}
