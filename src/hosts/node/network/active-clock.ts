const SAMPLE_MS = 100;
/** A gap between samples up to this length is ordinary work. Anything beyond it counts as a stall. */
const USUAL_GAP_MS = 250;

let sampledAt: number | undefined;
let stalledMs = 0;

function sample(): void {
  const now = performance.now();
  stalledMs += Math.max(0, now - (sampledAt ?? now) - USUAL_GAP_MS);
  sampledAt = now;
}

/**
 * A monotonic clock that leaves out the time in which the event loop was stalled: busy, starved of CPU or suspended.
 * A response may be waiting unread during a stall, and our own delay must never become a target's timeout.
 */
export function activeMs(): number {
  if (sampledAt === undefined) setInterval(sample, SAMPLE_MS).unref();
  sample();
  return (sampledAt as number) - stalledMs;
}
