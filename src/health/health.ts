import { isoTime } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import { attemptOf } from './attempts.ts';
import { type AuthState, authVote, nextAuthState } from './auth-state.ts';
import { awaitsAuthorization, votesWhileWaiting } from './awaiting-authorization.ts';
import { certificateWarning } from './certificate.ts';
import { type ClientWatch, clientsVote } from './clients.ts';
import {
  type CertificateData,
  INCIDENT_KINDS,
  type IncidentKind,
  type IncidentNote,
  type IncidentSummary,
  type Resolution,
} from './events.ts';
import {
  advanceIncident,
  type IncidentPolicy,
  type IncidentStates,
  type IncidentStep,
  type OpenIncident,
  type Round,
  withNotifiedCause,
  withoutSuspicion,
} from './incident-state.ts';
import { isOverdue } from './overdue.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { MAX_RETRY_AFTER_MS } from './schedule.ts';
import { isInMaintenance } from './silence.ts';
import { slowVote } from './slow.ts';
import { judgeStability, type RecentFailures, recoveryMs } from './stability.ts';
import { unlessCallsAreUnknown } from './standing-calls.ts';
import type { Span } from './uptime.ts';
import { combine, isFailure, judgeLiveness, majority, type Vote, type Votes } from './verdict.ts';

/** The worst first. */
export const MONITOR_STATES = ['down', 'degraded', 'pending', 'up', 'paused'] as const;
export type MonitorState = (typeof MONITOR_STATES)[number];

const VOTED_KINDS = ['outage', 'drift', 'blind', 'slow'] as const;
const DEGRADING_KINDS = INCIDENT_KINDS.filter((kind) => kind !== 'outage');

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
  /** Absent while every recent check has passed. */
  recent?: RecentFailures;
  silencedUntil?: number;
  /** Since when the owner has been expected to authorize the monitor. Absent once it has worked. */
  unauthorizedSince?: number;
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
  /** The snapshot compared with the baseline. */
  tools: Vote;
  /** The listed clients' verdicts compared with the baseline. Absent if none are listed. */
  clients?: Vote;
  /** Whether the parts that the baseline has could be read. Absent if nothing is compared. */
  parts?: Vote;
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
  /** Something that the owner did, for the incident's record. */
  note?: IncidentNote;
};

interface Judgement {
  health: Health;
  changes: IncidentChange[];
  certificate: CertificateData['certificate'] | null;
  /** How the time from now on counts toward uptime. */
  sample: Pick<Span, 'status' | 'code'>;
  /** Most locations saw a failure, whether or not it is confirmed. */
  failed: boolean;
}

function votesOf(
  result: CheckResult,
  { tools, clients, parts = 'good' }: LocationResult,
  settings: MonitorSettings,
  health: Health,
  at: number,
): Votes {
  if (awaitsAuthorization(health, result, settings)) return votesWhileWaiting(health, at);
  const auth = nextAuthState(health.signIn, result, settings);
  const driftVotes = result.status === 'auth_required' ? [] : [tools];
  if (auth) driftVotes.push(authVote(auth));
  if (clients !== undefined) driftVotes.unshift(clients);
  const drift = settings.drift_mode === 'off' ? null : combine(driftVotes);
  const { outage, blind } = unlessCallsAreUnknown(
    judgeLiveness(result, settings),
    result,
    settings,
    health.tracks.outage,
  );
  return { outage, drift, blind: blind === 'good' ? parts : blind, slow: slowVote(result, outage, settings) };
}

function sampleOf(states: IncidentStates, outage: Vote): Judgement['sample'] {
  if (outage === null) return { status: 'inconclusive', code: null };
  if (isFailure(outage)) {
    return { status: states.outage?.incident || states.unstable ? 'down' : 'unconfirmed', code: outage.code };
  }
  const degradation = DEGRADING_KINDS.map((kind) => states[kind]?.incident).find(Boolean);
  return degradation ? { status: 'degraded', code: degradation.cause.code } : { status: 'up', code: null };
}

/** Advances a monitor's health by one check. */
export function judgeCheck(before: Health, check: Check, settings: MonitorSettings, newId: () => string): Judgement {
  const { startedAt, endedAt } = check;
  const isSilenced = settings.paused || [startedAt, endedAt].some((at) => isInMaintenance(before, settings, at));
  const usable = check.locationResults.flatMap((location) =>
    location.result && !location.offline ? [{ result: location.result, location }] : [],
  );
  const votesByLocation = usable.map(({ result, location }) => votesOf(result, location, settings, before, startedAt));
  const round: Round = {
    at: startedAt,
    attempts: check.locationResults.map((it) => attemptOf(it, startedAt, settings)),
  };
  const policyOf = (kind: IncidentKind): IncidentPolicy => ({
    kind,
    confirmForMs: settings.confirm_for * 1000,
    recoveryMs: recoveryMs(settings),
    forgetAfterMs: Math.max(600_000, 5000 * settings.interval) + (kind === 'blind' ? MAX_RETRY_AFTER_MS : 0),
    newId,
  });
  const changes: IncidentChange[] = [];
  const keep = (kind: IncidentKind, change: IncidentStep['change']): unknown =>
    change && changes.push({ ...change, kind, resolution: change.endedAt === null ? null : 'recovered' });

  const states = { ...before.tracks };
  const votes = {} as Votes;
  for (const kind of VOTED_KINDS) {
    // Any counted check ends the lack of checks, even one that shows an outage.
    const wasOverdue = usable.length > 0 && isOverdue(states[kind]);
    const vote = majority(votesByLocation.map((each) => each[kind])) ?? (wasOverdue ? 'good' : null);
    votes[kind] = vote;
    // A check that shows an outage was not blind.
    if (isSilenced || (kind === 'blind' && isFailure(votes.outage))) states[kind] = withoutSuspicion(states[kind]);
    const { state, change } = advanceIncident(states[kind], round, vote, policyOf(kind));
    // While paused or in maintenance, a failure opens and updates nothing, but it keeps an open incident from closing.
    states[kind] = isSilenced ? withoutSuspicion(state) : state;
    keep(kind, change);
  }
  const stability = judgeStability(before, { round, votes, isSilenced, states }, settings, policyOf('unstable'));
  keep('unstable', stability.change);

  const results = usable.map(({ result }) => result);
  const auth = results.map((result) => nextAuthState(before.signIn, result, settings)).find(Boolean);
  const tls = results.find((result) => result.tls)?.tls ?? null;
  const warning = isSilenced ? null : certificateWarning(tls, before.certificatesWarned, endedAt);
  const worked = results.some((result) => result.status === 'up' || result.toolsHash);
  const isWaiting = !worked && results.some((result) => awaitsAuthorization(before, result, settings));
  const health: Health = {
    ...before,
    tracks: stability.tracks,
    recent: stability.recent,
    seenAlive: !isWaiting && (before.seenAlive || votes.outage === 'good'),
    credentialWorked: before.credentialWorked || worked,
    unauthorizedSince: worked ? undefined : before.unauthorizedSince,
    signIn: auth ?? before.signIn,
    clients: check.clients ?? null,
    certificatesWarned: warning?.warned ?? before.certificatesWarned,
  };

  const outage = isWaiting && votes.outage === 'good' ? null : votes.outage;
  const sample = isSilenced ? { status: 'maintenance' as const, code: null } : sampleOf(health.tracks, outage);
  return { health, changes, certificate: warning?.certificate ?? null, sample, failed: isFailure(outage) };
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
  const recent = { ...health.recent };
  const changes: IncidentChange[] = [];
  for (const kind of kinds) {
    const incident = states[kind]?.incident;
    if (incident) changes.push({ kind, incident, event: 'resolved', endedAt: now, evidence: [], resolution });
    states[kind] = null;
    if (kind !== 'drift' && kind !== 'unstable') delete recent[kind];
  }
  return { health: { ...health, tracks: states, recent }, changes };
}

/** Adds to the record of an open incident, and sends no event. */
export function noteOn(kind: IncidentKind, incident: OpenIncident, note: IncidentNote): IncidentChange {
  return { kind, incident, event: null, endedAt: null, evidence: [], resolution: null, note };
}

export type DriftNote = IncidentNote & { type: Resolution };

/** For when the owner has changed the baseline or the scope. Any drift that is left counts as already notified. */
export function reviseDrift(health: Health, tools: Vote, note: DriftNote, now: number): HealthUpdate {
  const cause = combine([clientsVote(health.clients), tools, health.signIn ? authVote(health.signIn) : 'good']);
  if (!isFailure(cause)) {
    const closed = closeIncidents(health, ['drift'], note.type, now);
    return { ...closed, changes: closed.changes.map((change) => ({ ...change, note })) };
  }
  const state = health.tracks.drift;
  if (!state?.incident) return { health, changes: [] };
  const incident = { ...state.incident, cause, told: withNotifiedCause(state.incident, cause) };
  return {
    health: { ...health, tracks: { ...health.tracks, drift: { ...state, incident } } },
    changes: [noteOn('drift', incident, { ...note, message: `${note.message} What is left: ${cause.message}` })],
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
    status: kind === 'drift' ? settings.drift_severity : kind === 'outage' ? 'down' : 'degraded',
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
