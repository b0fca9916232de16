import type { MonitorView } from '../../../service/monitors/schemas.ts';
import type { State } from '../../components/badge.tsx';
import { withoutTokens } from '../../format.ts';

type Monitor = Omit<MonitorView, 'drift'>;

/** The error of the last check, if it failed and no incident stands for that. */
export function unconfirmedFailure(monitor: Monitor): string | null {
  const { state, config, lastCheck, openIncidents, awaitingAuthorization } = monitor;
  if (state === 'paused' || awaitingAuthorization) return null;
  if (openIncidents.some(({ kind }) => kind === 'outage' || kind === 'blind')) return null;
  if (config.expect_auth && lastCheck?.status === 'auth_required') return null;
  return lastCheck?.error ? withoutTokens(lastCheck.error.message) : null;
}

/** The monitor's state, unless that would mislead: "Up" for a server that fails in maintenance, say. */
export function shownState(monitor: Monitor): State {
  const { state, awaitingAuthorization, inMaintenance } = monitor;
  if (state === 'degraded' && monitor.openIncidents.some(({ code }) => code === 'checks_overdue')) return 'overdue';
  if (state !== 'up' && state !== 'pending') return state;
  if (awaitingAuthorization) return 'auth_required';
  return inMaintenance && unconfirmedFailure(monitor) ? 'maintenance' : state;
}
