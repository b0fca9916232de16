import type { Running } from './jobs/repeat.ts';

/** Stops the parts one at a time, in the reverse of the order in which they started. */
export async function stopAll(parts: readonly Running[]): Promise<void> {
  for (const part of parts.toReversed()) await part.stop();
}
