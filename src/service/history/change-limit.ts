import { DAY_MS, HOUR_MS } from '../../base/time.ts';

// Limits how often a history records a change, so that a server whose list differs at every check cannot fill the
// database. It is a leaky bucket: a burst is recorded whole, and after that one change for each `spacingMs`.

/** Stored with the history's latest snapshot. */
export interface ChangeLimit {
  /** When the bucket will be empty. */
  emptyAt: number;
  /** What the last recorded change added to the bucket. */
  spacingMs: number;
  /** The signatures of the last few kinds of change, newest last. */
  signatures: string[];
}

/** What changed and where, without the values. `isCosmetic` is true if no caller is affected. */
export interface ChangeKind {
  signature: string;
  isCosmetic: boolean;
}

export const NO_CHANGES: ChangeLimit = { emptyAt: 0, spacingMs: 0, signatures: [] };

const BYTES_PER_DAY = 512 * 1024;
const MAX_SIGNATURES = 4;

/** A new kind of change has the most room, so that it is recorded at once even while another kind is being limited. */
const BURSTS = { new: 50, repeated: 12, repeatedCosmetic: 0 };

/** How many changes may be in the bucket for one of this kind to be recorded. */
export function burstFor({ signatures }: ChangeLimit, { signature, isCosmetic }: ChangeKind): number {
  if (!signatures.includes(signature)) return BURSTS.new;
  return isCosmetic ? BURSTS.repeatedCosmetic : BURSTS.repeated;
}

function backlogMs({ emptyAt, spacingMs }: ChangeLimit, now: number): number {
  const ms = Math.max(0, emptyAt - now);
  // No more than this can have built up, so the clock must have been set back.
  return ms > (BURSTS.new + 1) * spacingMs ? 0 : ms;
}

export function hasRoom(limit: ChangeLimit, burst: number, now: number): boolean {
  return backlogMs(limit, now) <= burst * limit.spacingMs;
}

/** Counts a recorded change that stored this many bytes. */
export function countChange(limit: ChangeLimit, { signature }: ChangeKind, bytes: number, now: number): ChangeLimit {
  const spacingMs = Math.round(Math.min(DAY_MS, Math.max(HOUR_MS, (bytes / BYTES_PER_DAY) * DAY_MS)));
  const changes = limit.spacingMs && backlogMs(limit, now) / limit.spacingMs;
  return {
    emptyAt: now + Math.round((changes + 1) * spacingMs),
    spacingMs,
    signatures: [...limit.signatures.filter((other) => other !== signature), signature].slice(-MAX_SIGNATURES),
  };
}
