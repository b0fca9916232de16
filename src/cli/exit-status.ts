import type { Status } from '../probe/vocabulary.ts';

export const EXIT = { ok: 0, gateFailed: 1, badInput: 2, unhealthy: 3, notJudged: 4 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export const EXIT_FOR_STATUS: Record<Status, ExitStatus> = {
  up: EXIT.ok,
  degraded: EXIT.unhealthy,
  down: EXIT.unhealthy,
  auth_required: EXIT.notJudged,
  inconclusive: EXIT.notJudged,
};

/** The lowest status that is not zero, or zero if all are. */
export function overallExit(statuses: readonly ExitStatus[]): ExitStatus {
  return statuses.filter((status) => status !== EXIT.ok).sort()[0] ?? EXIT.ok;
}
