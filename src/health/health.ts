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
import { combine, isFailure, judgeLiveness, majority, type Vote, type Votes } from './verdict.ts';

/** The worst first. */
export const MONITOR_STATES = ['down', 'degraded', 'pending', 'up', 'paused'] as const;
export type MonitorState = (typeof MONITOR_STATES)[number];

/** All that a monitor's checks have established. Stored as JSON without secrets, so its keys cannot change. */
export interface Health {
  /** The state of each kind of incident. */
  tracks: IncidentStates;
  seenAlive: boolean;
  credentialWorked: boolean;
  /** How clients authorize. Kept for `expect_auth`. */
  signIn: AuthState | null;
  /** Kept for `clients`. */
  clients: ClientWatch | null;
  certificatesWarned: string[];
}

export const NEW_HEALTH: Health = {
  tracks: { outage: null, drift: null, blind: null, slow: null, unstable: null },
  seenAlive: false,
  credentialWorked: false,
  signIn: null,
  clients: null,
  certificatesWarned: [],
};

/** One location's part of a check. */
export interface LocationResult {
  location: string;
  /** Null when the location could not be reached. */
  result: CheckResult | null;
  /** The check failed while this location's own network was out. */
  offline: boolean;
  /** The tool list compared with the baseline. */
  tools: Vote;
  /** The listed clients' verdicts compared with the baseline. Absent if none are listed. */
  clients?: Vote;
}

interface Check {
  startedAt: number;
  endedAt: number;
  locationResults: LocationResult[];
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
  const auth = nextAuthState(health.signIn, result, settings);
  const driftVotes = result.status === 'auth_required' ? [] : [tools];
  if (auth) driftVotes.push(authVote(auth));
  if (clients !== undefined) driftVotes.unshift(clients);
  const drift = settings.drift_mode === 'off' ? null : combine(driftVotes);
  return { ...judgeLiveness(result, settings), drift, slow: null, unstable: null };
}

function sampleOf(states: IncidentStates, { outage }: Votes): Judgement['sample'] {
  if (outage === null) return { status: 'inconclusive', code: null };
  if (isFailure(outage)) return { status: states.outage?.incident ? 'down' : 'unconfirmed', code: outage.code };
  const degradation = states.drift?.incident ?? states.blind?.incident;
  return degradation ? { status: 'degraded', code: degradation.cause.code } : { status: 'up', code: null };
}

/** Advances a monitor's health by one check. */
export function judgeCheck(before: Health, check: Check, settings: MonitorSettings, newId: () => string): Judgement {
  const { startedAt, endedAt } = check;
  const isSilenced =
    settings.paused || inMaintenance(settings.maintenance, startedAt) || inMaintenance(settings.maintenance, endedAt);
  const usable = check.locationResults.flatMap((location) =>
    location.result && !location.offline ? [{ result: location.result, location }] : [],
  );
  const votesByLocation = usable.map(({ result, location }) => votesOf(result, location, settings, before));
  const round: Round = { at: startedAt, attempts: check.locationResults.map((it) => attemptOf(it, startedAt)) };

  const states = { ...before.tracks };
  const votes = {} as Votes;
  const changes: IncidentChange[] = [];
  for (const kind of INCIDENT_KINDS) {
    const vote = majority(votesByLocation.map((each) => each[kind]));
    votes[kind] = vote;
    // A check that shows an outage was not blind.
    if (isSilenced || (kind === 'blind' && isFailure(votes.outage))) states[kind] = withoutSuspicion(states[kind]);
    const { state, change } = advanceIncident(states[kind], round, vote, {
      kind,
      confirmForMs: settings.confirm_for * 1000,
      forgetAfterMs: Math.max(600_000, 5000 * settings.interval) + (kind === 'blind' ? MAX_RETRY_AFTER_MS : 0),
      newId,
    });
    // While paused or in maintenance, a failure opens and updates nothing, but it keeps an open incident from closing.
    states[kind] = isSilenced ? withoutSuspicion(state) : state;
    if (change) changes.push({ ...change, kind, resolution: change.endedAt === null ? null : 'recovered' });
  }

  const results = usable.map(({ result }) => result);
  const auth = results.map((result) => nextAuthState(before.signIn, result, settings)).find(Boolean);
  const tls = results.find((result) => result.tls)?.tls ?? null;
  const warning = isSilenced ? null : certificateWarning(tls, before.certificatesWarned, endedAt);
  const health: Health = {
    tracks: states,
    seenAlive: before.seenAlive || votes.outage === 'good',
    credentialWorked: before.credentialWorked || results.some((result) => result.status === 'up' || result.toolsHash),
    signIn: auth ?? before.signIn,
    clients: check.clients ?? null,
    certificatesWarned: warning?.warned ?? before.certificatesWarned,
  };

  const sample = isSilenced ? { status: 'maintenance' as const, code: null } : sampleOf(states, votes);
  return { health, changes, certificate: warning?.certificate ?? null, sample };
}

interface HealthUpdate {
  health: Health;
  changes: IncidentChange[];
}

/** Ends incidents and forgets unconfirmed failures, because of something that the owner did. */
export function closeIncidents(
  health: Health,
  kinds: readonly IncidentKind[],
  resolution: Resolution,
  now: number,
): HealthUpdate {
  const states = { ...health.tracks };
  const changes: IncidentChange[] = [];
  for (const kind of kinds) {
    const incident = states[kind]?.incident;
    if (incident) changes.push({ kind, incident, event: 'resolved', endedAt: now, evidence: [], resolution });
    states[kind] = null;
  }
  return { health: { ...health, tracks: states }, changes };
}

/** Stores an open drift incident with its current cause, and sends no event. */
export function restatedDrift(incident: OpenIncident): IncidentChange {
  return { kind: 'drift', incident, event: null, endedAt: null, evidence: [], resolution: null };
}

/** For when the owner has changed the baseline or the scope. Any drift that is left counts as already notified. */
export function reviseDrift(health: Health, tools: Vote, resolution: Resolution, now: number): HealthUpdate {
  const cause = combine([clientsVote(health.clients), tools, health.signIn ? authVote(health.signIn) : 'good']);
  if (!isFailure(cause)) return closeIncidents(health, ['drift'], resolution, now);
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
    status: (
      {
        outage: 'down',
        drift: settings.drift_severity,
        blind: 'degraded',
        slow: 'degraded',
        unstable: 'degraded',
      } as const
    )[kind],
    code: cause.code,
    message: cause.message,
    startedAt: isoTime(startedAt),
    confirmedAt: isoTime(confirmedAt),
    endedAt: null,
    resolution: null,
  };
}

export function openIncidents({ tracks: states }: Health, settings: MonitorSettings): IncidentSummary[] {
  return INCIDENT_KINDS.flatMap((kind) => {
    const incident = states[kind]?.incident;
    return incident ? [summarizeIncident(kind, incident, settings)] : [];
  });
}

export function stateOf(health: Health, settings: MonitorSettings): MonitorState {
  if (settings.paused) return 'paused';
  const open = openIncidents(health, settings);
  if (open.length > 0) return open.some(({ status }) => status === 'down') ? 'down' : 'degraded';
  return health.seenAlive ? 'up' : 'pending';
}
