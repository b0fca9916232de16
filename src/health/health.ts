import { isoTime } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import { type AuthState, authVote, nextAuthState } from './auth-state.ts';
import { certificateWarning } from './certificate.ts';
import { type ClientWatch, clientsVote } from './clients.ts';
import {
  type CertificateData,
  INCIDENT_KINDS,
  type IncidentKind,
  type IncidentSummary,
  type Resolution,
} from './events.ts';
import {
  type Attempt,
  advanceIncident,
  type IncidentStates,
  type IncidentStep,
  type OpenIncident,
  type Round,
  withNotifiedCause,
  withoutSuspicion,
} from './incident-state.ts';
import { inMaintenance } from './maintenance.ts';
import { withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { MAX_RETRY_AFTER_MS } from './schedule.ts';
import type { Span } from './uptime.ts';
import { combine, isFault, judgeLiveness, majority, type Vote, type Votes } from './verdict.ts';

/** The worst first. */
export const MONITOR_STATES = ['down', 'degraded', 'pending', 'up', 'paused'] as const;
export type MonitorState = (typeof MONITOR_STATES)[number];

/** All that a monitor's checks have established. Plain JSON without secrets. */
export interface Health {
  tracks: IncidentStates;
  seenAlive: boolean;
  credentialWorked: boolean;
  /** Kept for `expect_auth`. */
  signIn: AuthState | null;
  /** Kept for `clients`. */
  clients: ClientWatch | null;
  certificatesWarned: string[];
}

export const NEW_HEALTH: Health = {
  tracks: { outage: null, drift: null, blind: null },
  seenAlive: false,
  credentialWorked: false,
  signIn: null,
  clients: null,
  certificatesWarned: [],
};

/** What one location brought back. */
export interface LocationResult {
  location: string;
  /** Null when the location could not be reached. */
  result: CheckResult | null;
  /** The check failed while this location's own network was out. */
  offline: boolean;
  /** The list against the baseline. */
  tools: Vote;
  /** The listed clients against the baseline. Absent if none are listed. */
  clients?: Vote;
}

interface Check {
  startedAt: number;
  endedAt: number;
  sightings: LocationResult[];
  /** What is now known of the listed clients. */
  clients?: ClientWatch | null;
}

export type IncidentChange = NonNullable<IncidentStep['change']> & {
  kind: IncidentKind;
  resolution: Resolution | null;
};

interface Judgement {
  health: Health;
  changes: IncidentChange[];
  certificate: CertificateData['certificate'] | null;
  /** How the time from now on counts toward uptime. */
  sample: Pick<Span, 'status' | 'code'>;
}

function attemptOf({ location, result, offline }: LocationResult, at: number): Attempt {
  return {
    location,
    checkedAt: result?.checkedAt ?? isoTime(at),
    status: offline ? 'offline' : (result?.status ?? 'unreachable'),
    code: result?.error?.code ?? null,
    message: result?.error ? withoutPaths(result.error.message) : null,
    latencyMs: result?.latencyMs ?? null,
    protocolVersion: result?.protocolVersion ?? null,
    toolsHash: result?.toolsHash ?? null,
  };
}

function votesOf(
  result: CheckResult,
  { tools, clients }: LocationResult,
  settings: MonitorSettings,
  health: Health,
): Votes {
  const signIn = nextAuthState(health.signIn, result, settings);
  const matters = result.status === 'auth_required' ? [] : [tools];
  if (signIn) matters.push(authVote(signIn));
  if (clients !== undefined) matters.unshift(clients);
  const drift = settings.drift_mode === 'off' ? null : combine(matters);
  return { ...judgeLiveness(result, settings), drift };
}

function sampleOf(tracks: IncidentStates, { outage }: Votes): Judgement['sample'] {
  if (outage === null) return { status: 'inconclusive', code: null };
  if (isFault(outage)) return { status: tracks.outage?.incident ? 'down' : 'unconfirmed', code: outage.code };
  const lesser = tracks.drift?.incident ?? tracks.blind?.incident;
  return lesser ? { status: 'degraded', code: lesser.cause.code } : { status: 'up', code: null };
}

/** The one step of a monitor's state machine. */
export function judgeCheck(before: Health, check: Check, settings: MonitorSettings, newId: () => string): Judgement {
  const { startedAt, endedAt, sightings } = check;
  const quiet =
    settings.paused || inMaintenance(settings.maintenance, startedAt) || inMaintenance(settings.maintenance, endedAt);
  const answered = sightings.flatMap((sighting) =>
    sighting.result && !sighting.offline ? [{ result: sighting.result, sighting }] : [],
  );
  const ballots = answered.map(({ result, sighting }) => votesOf(result, sighting, settings, before));
  const round: Round = { at: startedAt, attempts: sightings.map((it) => attemptOf(it, startedAt)) };

  const tracks = { ...before.tracks };
  const votes = {} as Votes;
  const changes: IncidentChange[] = [];
  for (const kind of INCIDENT_KINDS) {
    const vote = majority(ballots.map((ballot) => ballot[kind]));
    votes[kind] = vote;
    // A check that shows an outage was not blind.
    if (quiet || (kind === 'blind' && isFault(votes.outage))) tracks[kind] = withoutSuspicion(tracks[kind]);
    const { state, change } = advanceIncident(tracks[kind], round, vote, {
      kind,
      confirmForMs: settings.confirm_for * 1000,
      forgetAfterMs: Math.max(600_000, 5000 * settings.interval) + (kind === 'blind' ? MAX_RETRY_AFTER_MS : 0),
      newId,
    });
    // A fault in a quiet time counts toward nothing new, though it keeps an open incident from closing.
    tracks[kind] = quiet ? withoutSuspicion(state) : state;
    if (change) changes.push({ ...change, kind, resolution: change.endedAt === null ? null : 'recovered' });
  }

  const results = answered.map(({ result }) => result);
  const signIn = results.map((result) => nextAuthState(before.signIn, result, settings)).find(Boolean);
  const tls = results.find((result) => result.tls)?.tls ?? null;
  const warning = quiet ? null : certificateWarning(tls, before.certificatesWarned, endedAt);
  const health: Health = {
    tracks,
    seenAlive: before.seenAlive || votes.outage === 'good',
    credentialWorked: before.credentialWorked || results.some((result) => result.status === 'up' || result.toolsHash),
    signIn: signIn ?? before.signIn,
    clients: check.clients ?? null,
    certificatesWarned: warning?.warned ?? before.certificatesWarned,
  };

  const sample = quiet ? { status: 'maintenance' as const, code: null } : sampleOf(tracks, votes);
  return { health, changes, certificate: warning?.certificate ?? null, sample };
}

interface Amendment {
  health: Health;
  changes: IncidentChange[];
}

/** Ends incidents, and what was only suspected, because of something that the owner did. */
export function closeIncidents(
  health: Health,
  kinds: readonly IncidentKind[],
  resolution: Resolution,
  now: number,
): Amendment {
  const tracks = { ...health.tracks };
  const changes: IncidentChange[] = [];
  for (const kind of kinds) {
    const incident = tracks[kind]?.incident;
    if (incident) changes.push({ kind, incident, news: 'resolved', endedAt: now, evidence: [], resolution });
    tracks[kind] = null;
  }
  return { health: { ...health, tracks }, changes };
}

/** Stores an open drift incident as it now reads, and tells nobody. */
export function restatedDrift(incident: OpenIncident): IncidentChange {
  return { kind: 'drift', incident, news: null, endedAt: null, evidence: [], resolution: null };
}

/** After the owner moved the baseline or the scope: the drift that is left is no news to them. */
export function reviseDrift(health: Health, tools: Vote, resolution: Resolution, now: number): Amendment {
  const cause = combine([clientsVote(health.clients), tools, health.signIn ? authVote(health.signIn) : 'good']);
  if (!isFault(cause)) return closeIncidents(health, ['drift'], resolution, now);
  const state = health.tracks.drift;
  if (!state?.incident) return { health, changes: [] };
  const incident = { ...state.incident, cause, told: withNotifiedCause(state.incident, cause) };
  return {
    health: { ...health, tracks: { ...health.tracks, drift: { ...state, incident } } },
    changes: [restatedDrift(incident)],
  };
}

export function summarizeIncident(
  kind: IncidentKind,
  { id, cause, startedAt, confirmedAt }: OpenIncident,
  settings: MonitorSettings,
): IncidentSummary {
  return {
    id,
    kind,
    status: ({ outage: 'down', drift: settings.drift_severity, blind: 'degraded' } as const)[kind],
    code: cause.code,
    message: cause.message,
    startedAt: isoTime(startedAt),
    confirmedAt: isoTime(confirmedAt),
    endedAt: null,
    resolution: null,
  };
}

export function openIncidents({ tracks }: Health, settings: MonitorSettings): IncidentSummary[] {
  return INCIDENT_KINDS.flatMap((kind) => {
    const incident = tracks[kind]?.incident;
    return incident ? [summarizeIncident(kind, incident, settings)] : [];
  });
}

export function stateOf(health: Health, settings: MonitorSettings): MonitorState {
  if (settings.paused) return 'paused';
  const open = openIncidents(health, settings);
  if (open.length > 0) return open.some(({ status }) => status === 'down') ? 'down' : 'degraded';
  return health.seenAlive ? 'up' : 'pending';
}
