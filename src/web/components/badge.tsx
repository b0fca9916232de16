import type { PropsWithChildren } from 'hono/jsx';
import type { Label } from '../../drift/describe.ts';
import type { MonitorState } from '../../health/health.ts';
import type { Finding } from '../../probe/result.ts';
import type { ErrorCode, Status } from '../../probe/vocabulary.ts';
import type { Html, Tone } from './blocks.tsx';

export type State =
  | MonitorState
  | Status
  | Label
  | 'unused'
  | Finding['severity']
  | 'maintenance'
  | 'overdue'
  | 'call_failed'
  | 'unreachable'
  | 'offline';

export const STATES: Record<State, { tone: Tone; label: string }> = {
  up: { tone: 'good', label: 'Up' },
  degraded: { tone: 'warn', label: 'Degraded' },
  down: { tone: 'bad', label: 'Down' },
  pending: { tone: 'idle', label: 'Pending' },
  paused: { tone: 'paused', label: 'Paused' },
  maintenance: { tone: 'paused', label: 'Maintenance' },
  call_failed: { tone: 'bad', label: 'Call failed' },
  overdue: { tone: 'warn', label: 'Overdue' },
  auth_required: { tone: 'info', label: 'Needs authorization' },
  inconclusive: { tone: 'idle', label: 'Inconclusive' },
  unreachable: { tone: 'idle', label: 'No vote' },
  offline: { tone: 'idle', label: 'Network lost' },
  breaking: { tone: 'bad', label: 'Breaking' },
  risky: { tone: 'warn', label: 'Risky' },
  'text change': { tone: 'info', label: 'Text change' },
  compatible: { tone: 'good', label: 'Compatible' },
  cosmetic: { tone: 'idle', label: 'Cosmetic' },
  unused: { tone: 'idle', label: 'Unused' },
  error: { tone: 'bad', label: 'Error' },
  warning: { tone: 'warn', label: 'Warning' },
  info: { tone: 'info', label: 'Note' },
};

/** A failed call makes a check `degraded`, yet is an outage for its monitor, so it is called by its own name. */
export function checkState(status: State, code: ErrorCode | null | undefined): State {
  return code === 'mcp_call_failed' ? 'call_failed' : status;
}

export function Badge({ tone, children }: PropsWithChildren<{ tone: Tone }>): Html {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A monitor's state, a check's status, or the severity of a change or finding. */
export function StateBadge({ state }: { state: State }): Html {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}
