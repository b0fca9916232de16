import type { PublicIncident, PublicState } from '../../../service/status-pages/public.ts';
import { STATES } from '../../components/badge.tsx';
import type { Tone } from '../../components/blocks.tsx';
import { formatDuration } from '../../format.ts';

export const PUBLIC_STATES: Record<PublicState, { tone: Tone; label: string }> = {
  ...STATES,
  overdue: { tone: 'warn', label: 'Not checked recently' },
};

/** What follows a monitor's name. With `now`, it also says how long an open incident has lasted. */
export function describeIncident({ trouble, startedAt, endedAt, isInterrupted }: PublicIncident, now?: number): string {
  const isOverdue = trouble === 'overdue';
  if (endedAt === null) {
    if (now === undefined) return isOverdue ? 'has not been checked recently' : `is ${trouble}`;
    return `${isOverdue ? 'has not been checked' : `has been ${trouble}`} for ${formatDuration(now - startedAt)}`;
  }
  const length = formatDuration(endedAt - startedAt);
  if (isOverdue) return `was not checked for ${length}`;
  return isInterrupted
    ? `had been ${trouble} for ${length} when its checks were stopped or changed`
    : `was ${trouble} for ${length}`;
}
