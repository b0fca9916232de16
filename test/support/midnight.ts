import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, MINUTE_MS } from '../../src/base/time.ts';

/** Waits until the last minute of a UTC day is over, so that a quota on the real clock is not renewed while a test counts it. */
export async function awayFromMidnight() {
  while (Date.now() % DAY_MS > DAY_MS - MINUTE_MS) await sleep(1000);
}
