import { MINUTE_MS } from '../base/time.ts';
import type { OverloadCause } from '../net/errors.ts';
import type { Health, IncidentChange, LocationResult } from './health.ts';
import { type IncidentState, type OpenIncident, withNotifiedCause } from './incident-state.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Cause } from './verdict.ts';

// A monitor that we have not been able to check for some time must not go on reading `up`. It gets a `blind` incident,
// which two counted checks resolve.

/** What kept the latest check from being made or counted. It is stored, so these names cannot change. */
export type DelayCause = OverloadCause | 'network' | 'locations' | 'throttled' | 'failed';

const EXPLANATIONS: Record<DelayCause, string> = {
  crowded_host: 'the host is crowded, with more checks due than may run there at once',
  overloaded: 'the monitoring node is overloaded, and does not get to this check',
  proxy: 'our own proxy cannot be reached, or refuses the connection',
  network: 'our own network seems to be down, so failed checks say nothing about the server',
  locations: "none of the monitor's locations answers",
  throttled: 'the server asked us to wait before the next one',
  failed: 'the service failed to make or store the check, and its log says why',
};

/** How much of the service's running time may pass after a counted check before the monitor is overdue. */
export function overdueAfterMs({ interval }: Pick<MonitorSettings, 'interval'>): number {
  return Math.max(MINUTE_MS, Math.round(3000 * interval));
}

/** Why a finished check does not count, or null if it does. */
export function whyNotCounted(results: readonly Pick<LocationResult, 'result' | 'offline'>[]): DelayCause | null {
  if (results.some(({ result, offline }) => result && !offline)) return null;
  return results.some(({ offline }) => offline) ? 'network' : 'locations';
}

export function isOverdue(blind: IncidentState | null): boolean {
  return blind?.incident?.cause.code === 'checks_overdue';
}

interface Lapse {
  cause: DelayCause;
  /** The time of the last counted check. */
  since: number;
  now: number;
}

/** The health of a monitor whose checks are overdue. Returns null if it already says so. */
export function withOverdueChecks(
  health: Health,
  lapse: Lapse,
  newId: () => string,
): { health: Health; changes: IncidentChange[] } | null {
  const before = health.tracks.blind;
  const open = before?.incident ?? null;
  const message = `Checks are overdue: ${EXPLANATIONS[lapse.cause]}. The server's state is unknown.`;
  const cause: Cause = { key: 'checks_overdue', code: 'checks_overdue', message };
  const saysSo =
    open?.cause.message === message || (open?.cause.code === 'rate_limited' && lapse.cause === 'throttled');
  if (saysSo && !before?.good) return null;

  const incident: OpenIncident = {
    ...(open ?? { id: newId(), startedAt: lapse.since, confirmedAt: lapse.now, lastSeen: '', rounds: 0 }),
    cause,
    told: withNotifiedCause(open, cause),
  };
  const laterEvent = open?.told.includes(cause.key) ? null : 'updated';
  const blind: IncidentState = { longestLull: 0, ...before, incident, suspicion: null, good: null };
  return {
    health: { ...health, tracks: { ...health.tracks, blind } },
    changes: [
      { kind: 'blind', incident, event: open ? laterEvent : 'opened', endedAt: null, evidence: [], resolution: null },
    ],
  };
}
