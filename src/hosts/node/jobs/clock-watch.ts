import type { Service } from '../../../service/context.ts';
import { CLOCK_TOLERANCE_MS, rewindSchedules } from '../../../store/rewind.ts';
import { type Running, repeat } from './repeat.ts';

const LOOK_EVERY_MS = 250;

/** Notices when the wall clock jumps, and keeps what is scheduled from waiting for a time that was taken back. */
export function watchClock({ db, log, now }: Service): Running {
  let offsetMs = now() - performance.now();
  // The clock may have been set back while the service was stopped.
  let rewindsOwed = 1;
  return repeat(log, 'adjusting to the clock', LOOK_EVERY_MS, async () => {
    const jumpMs = now() - performance.now() - offsetMs;
    offsetMs += jumpMs;
    if (Math.abs(jumpMs) > CLOCK_TOLERANCE_MS) {
      log.warn({ seconds: Math.round(jumpMs / 1000) }, 'the clock jumped, or the machine was asleep');
      // The second is for writes that were on their way during the first.
      if (jumpMs < 0) rewindsOwed = 2;
    }
    if (rewindsOwed === 0) return;
    await db.batch(rewindSchedules(db, now()));
    rewindsOwed--;
  });
}
