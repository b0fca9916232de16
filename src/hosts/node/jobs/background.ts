import type { Service } from '../../../service/context.ts';
import { HOUSEKEEPING_GAP_MS, runHousekeeping } from '../../../service/housekeeping.ts';
import { markOverdue } from '../../../service/monitors/overdue.ts';
import { startConfig } from '../config/watch.ts';
import type { ServeSettings } from '../settings.ts';
import { watchClock } from './clock-watch.ts';
import { startCrawler } from './crawler.ts';
import { startOutbox } from './outbox-loop.ts';
import { type Running, repeat } from './repeat.ts';
import { Scheduler } from './scheduler.ts';

const OVERDUE_GAP_MS = 5000;

/** Throwing `InputError` stops the start. */
type BackgroundJob = (service: Service, settings: ServeSettings) => Running | Promise<Running>;

/** What `serve` runs beside the HTTP server. Jobs start in this order and stop in the reverse. */
export const BACKGROUND_JOBS: BackgroundJob[] = [
  watchClock,
  startConfig,
  startOutbox,
  (service) => repeat(service.log, 'housekeeping', HOUSEKEEPING_GAP_MS, () => runHousekeeping(service)),
  (service, { heartbeatUrl }) => new Scheduler(service, heartbeatUrl),
  (service) =>
    repeat(service.log, 'finding overdue monitors', OVERDUE_GAP_MS, (signal) =>
      markOverdue(service, 3 * OVERDUE_GAP_MS, signal),
    ),
  startCrawler,
];
