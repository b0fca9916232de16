import { HOUR_MS } from '../base/time.ts';
import type { Status } from '../probe/vocabulary.ts';
import type { IncidentStates } from './incident-state.ts';
import type { MonitorSettings } from './resolve-settings.ts';

export const MAX_RETRY_AFTER_MS = HOUR_MS;
/** A server that is down must not be able to put off the alert by asking us to stay away. */
const MAX_RETRY_AFTER_WHEN_FAILING_MS = 30_000;
const MAX_RECHECKS = 12;

/** A point in the interval that is fixed for each monitor and spread evenly over many (FNV-1a). */
function phaseOf(id: string, intervalMs: number): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x01000193);
  return Math.floor(((Math.imul(hash ^ (hash >>> 16), 0x9e3779b1) >>> 0) / 2 ** 32) * intervalMs);
}

/** The monitor's first turn at or after `earliest`. Turns that were missed are not made up for. */
export function nextTurn(id: string, intervalMs: number, earliest: number): number {
  const phase = phaseOf(id, intervalMs);
  return phase + Math.ceil((earliest - phase) / intervalMs) * intervalMs;
}

/** Whether a first fault waits to be confirmed, or the end of an outage does. */
function awaitsConfirmation(tracks: IncidentStates, notBefore: number): boolean {
  const suspected = Object.values(tracks).some(
    (track) => !track?.incident && track?.suspicion && track.suspicion.since > notBefore,
  );
  return suspected || Boolean(tracks.outage?.good && tracks.outage.good.since > notBefore);
}

interface LastCheck {
  startedAt: number;
  endedAt: number;
  status: Status | null;
  retryAfterMs: number | null;
}

export function nextCheckAt(id: string, settings: MonitorSettings, tracks: IncidentStates, last: LastCheck): number {
  const intervalMs = Math.round(settings.interval * 1000);
  const throttled = last.status === 'inconclusive';
  const longestWait = throttled ? MAX_RETRY_AFTER_MS : Math.max(intervalMs, MAX_RETRY_AFTER_WHEN_FAILING_MS);
  const earliest = last.endedAt + Math.ceil(Math.min(last.retryAfterMs ?? 0, longestWait));
  const turn = nextTurn(id, intervalMs, Math.max(earliest, last.startedAt + intervalMs / 2));

  // Two gaps of this length take three checks across `confirm_for`.
  const gapMs = Math.max(1000, Math.ceil(settings.confirm_for * 500));
  if (throttled || gapMs >= intervalMs) return turn;
  const hurry = awaitsConfirmation(tracks, last.startedAt - MAX_RECHECKS * gapMs);
  return hurry ? Math.max(earliest, last.startedAt + gapMs) : turn;
}
