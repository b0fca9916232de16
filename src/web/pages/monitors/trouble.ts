import type { MonitorView } from '../../../service/monitors/schemas.ts';

/** Why the last check failed, while no incident says so yet. */
export function unconfirmedFailure(monitor: Omit<MonitorView, 'drift'>): string | null {
  const { state, config, lastCheck, openIncidents } = monitor;
  if (state === 'paused' || openIncidents.some(({ kind }) => kind !== 'drift')) return null;
  if (config.expect_auth && lastCheck?.status === 'auth_required') return null;
  return lastCheck?.error?.message ?? null;
}
