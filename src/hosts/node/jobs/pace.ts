import type { Claim } from '../../../service/monitors/leases.ts';

// A step that is run for several checks in a row finds its code and data in the processor's caches. Run alone, after
// the process has idled, it costs far more.

/** Each check in a group times a little of the others' work, so groups are small. */
export const MAX_IN_A_START = 4;
/** How long a check may wait for others, at its start and again before it is judged. */
const PATIENCE_MS = 100;
/** Bounds how long one round of judging holds up other work. */
const MAX_IN_A_ROUND = 32;

interface StartGroup {
  claims: Claim[];
  delayMs: number;
}

/** Nothing starts before it is due, or later than `withinMs` from now. Overdue groups are spread over that time. */
export function startGroups(claims: readonly Claim[], now: number, withinMs: number): StartGroup[] {
  const untilDue = (claim: Claim): number => Math.min(Math.max(0, (claim.due_at ?? now) - now), withinMs);
  const overdue = claims.filter((claim) => untilDue(claim) === 0).length;
  const starts = claims
    .toSorted((a, b) => untilDue(a) - untilDue(b))
    .map((claim, place) => ({ claim, delayMs: place < overdue ? (place * withinMs) / overdue : untilDue(claim) }))
    .sort((a, b) => a.delayMs - b.delayMs);
  const groups: StartGroup[] = [];
  let closesAt = 0;
  for (const { claim, delayMs } of starts) {
    const group = groups.at(-1);
    if (group && group.claims.length < MAX_IN_A_START && delayMs <= closesAt) {
      group.claims.push(claim);
      group.delayMs = delayMs;
    } else {
      groups.push({ claims: [claim], delayMs });
      closesAt = delayMs + PATIENCE_MS;
    }
  }
  return groups;
}

/** Makes a function whose callers wait a moment for each other, and then go on together. */
export function gathering(): () => Promise<void> {
  const waiting: (() => void)[] = [];
  let timer: NodeJS.Timeout;
  const release = (): void => {
    clearTimeout(timer);
    for (const goOn of waiting.splice(0)) goOn();
  };
  return () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      if (waiting.length === 1) timer = setTimeout(release, PATIENCE_MS);
      if (waiting.length === MAX_IN_A_ROUND) release();
    });
}
