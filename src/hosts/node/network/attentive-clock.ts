const BEAT_MS = 100;
/** A gap between beats that is no longer than this is ordinary work. */
const USUAL_GAP_MS = 250;

let lastBeat: number | undefined;
let stalledMs = 0;

function beat(): void {
  const now = performance.now();
  stalledMs += Math.max(0, now - (lastBeat ?? now) - USUAL_GAP_MS);
  lastBeat = now;
}

/**
 * A clock that stands still while this process does: busy, starved or suspended. An answer may be waiting unread all
 * that time, and our own delay must never become a target's timeout.
 */
export function attentiveMs(): number {
  if (lastBeat === undefined) setInterval(beat, BEAT_MS).unref();
  beat();
  return (lastBeat as number) - stalledMs;
}
