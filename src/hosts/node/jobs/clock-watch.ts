import type { Service } from '../../../service/context.ts';
import { CLOCK_TOLERANCE_MS, rewindSchedules } from '../../../store/rewind.ts';
import { type Running, repeat } from './repeat.ts';

const POLL_MS = 250;

/** Logs jumps of the wall clock. When it is set back, scheduled work is moved back too, so that it is not delayed. */
export function watchClock({ db, log, now }: Service): Running {
  let offsetMs = now() - performance.now();
  // The clock may have been set back while the service was stopped.
  let pendingRewinds = 1;
  return repeat(log, 'adjusting to the clock', POLL_MS, async () => {
    const jumpMs = now() - performance.now() - offsetMs;
    offsetMs += jumpMs;
    if (Math.abs(jumpMs) > CLOCK_TOLERANCE_MS) {
      log.warn({ seconds: Math.round(jumpMs / 1000) }, 'the clock jumped, or the machine was asleep');
      // The second rewind catches rows whose writes were in flight during the first.
      if (jumpMs < 0) pendingRewinds = 2;
    }
    if (pendingRewinds === 0) return;
    await db.batch(rewindSchedules(db, now()));
    pendingRewinds--;
  });
}
