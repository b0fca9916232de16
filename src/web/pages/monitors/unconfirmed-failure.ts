import type { MonitorView } from '../../../service/monitors/schemas.ts';

/** The error of the last check, if it failed and no incident has been opened for that yet. */
export function unconfirmedFailure(monitor: Omit<MonitorView, 'drift'>): string | null {
  const { state, config, lastCheck, openIncidents } = monitor;
  if (state === 'paused' || openIncidents.some(({ kind }) => kind !== 'drift')) return null;
  if (config.expect_auth && lastCheck?.status === 'auth_required') return null;
  return lastCheck?.error?.message ?? null;
}
