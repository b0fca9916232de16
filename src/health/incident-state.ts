import type { CallResult } from '../probe/result.ts';
import type { ErrorCode, Status } from '../probe/vocabulary.ts';
import { advanceStreak, CONFIRM, RECOVER, type Streak, type Threshold } from './confirmation.ts';
import type { IncidentKind } from './events.ts';
import { WINDOW_CHECKS } from './recent-failures.ts';
import type { Cause, Vote } from './verdict.ts';

// The monitors' confirmation policy: how one kind of incident is suspected, opened, updated and resolved.
// These types are stored as JSON, so their keys cannot change.

/** What one location saw in one check. */
export interface Attempt {
  location: string;
  checkedAt: string;
  /** `unreachable`: the location did not answer. `offline`: its own network was out. Neither votes. */
  status: Status | 'unreachable' | 'offline';
  code: ErrorCode | null;
  message: string | null;
  latencyMs: number | null;
  protocolVersion: string | null;
  toolsHash: string | null;
  /** The server's own words. */
  detail?: string;
  /** How long the check took with its calls, if that was longer than `slow_after`. */
  slowMs?: number;
  /** Kept only if one of them failed, or the check was slow. */
  calls?: CallResult[];
}

/** One check of a monitor, from all of its locations. */
export interface Round {
  at: number;
  attempts: Attempt[];
}

/** A streak of failed checks that is not confirmed yet. */
interface Suspicion extends Streak {
  lastAt: number;
  /** The key of the latest cause. */
  key: string;
  evidence: Round[];
}

export interface OpenIncident {
  id: string;
  startedAt: number;
  confirmedAt: number;
  cause: Cause;
  /** The keys of the causes that the owner was notified of. */
  told: string[];
  /** The fingerprint of the last round that was stored as evidence. */
  lastSeen: string;
  /** How many rounds were stored as evidence. */
  rounds: number;
}

/** Null takes its place while nothing is wrong. */
export interface IncidentState {
  incident: OpenIncident | null;
  /** A first failure, or a new cause while the incident is open. */
  suspicion: Suspicion | null;
  /** The good checks since the last failure. */
  good: Streak | null;
  /** The longest streak of good checks after which the failure came back. */
  longestLull: number;
  /** The fault of the open incident comes and goes, so a few good checks do not show that it is over. */
  flapping?: true;
  /** The fault has passed and come back, so it takes more checks to confirm it or its end. */
  recurring?: true;
}

export type IncidentStates = Record<IncidentKind, IncidentState | null>;

export interface IncidentStep {
  state: IncidentState | null;
  /** Null unless there is something to store about an incident. */
  change: {
    incident: OpenIncident;
    /** The event to send, if any. */
    event: 'opened' | 'updated' | 'resolved' | null;
    endedAt: number | null;
    evidence: Round[];
  } | null;
}

export interface IncidentPolicy {
  kind: IncidentKind;
  confirmForMs: number;
  recoveryMs: number;
  /** Failures further apart than this do not form a streak. */
  forgetAfterMs: number;
  newId: () => string;
}

const MAX_CHECKS_TO_RECOVER = 10;
const MAX_NOTIFIED_CAUSES = 20;
const MAX_SUSPECT_ROUNDS = 30;
export const MAX_INCIDENT_ROUNDS = 200;

function fingerprintOf({ attempts }: Round, vote: Cause | 'good'): string {
  return [vote === 'good' ? vote : vote.key, ...attempts.map((it) => `${it.location} ${it.status} ${it.code}`)].join();
}

function withRound(evidence: Round[], round: Round): Round[] {
  // At the limit, drop a round from the middle: the first and the latest rounds are the most useful.
  return [...(evidence.length < MAX_SUSPECT_ROUNDS ? evidence : evidence.toSpliced(MAX_SUSPECT_ROUNDS / 2, 1)), round];
}

/** How many good checks in a row resolve the incident, or clear the suspicion. */
function recoveryThreshold(state: IncidentState, { kind, confirmForMs, recoveryMs }: IncidentPolicy): Threshold {
  const { incident, longestLull, flapping, recurring } = state;
  if (flapping || kind === 'unstable') return { checks: WINDOW_CHECKS };
  // During a deploy, replicas serve the old and the new tool list at random, so a few good checks prove little.
  if (kind === 'drift' && (longestLull > 0 || !incident)) {
    return { checks: Math.min(longestLull + CONFIRM.checks, MAX_CHECKS_TO_RECOVER) };
  }
  if (!incident) return { checks: 1 };
  if (kind !== 'outage') return RECOVER;
  // A regular check may start a little less than an interval after the last, and must still end the outage.
  return { ...RECOVER, minDurationMs: recurring ? confirmForMs / 2 : recoveryMs * 0.75 };
}

/** Stores the round as evidence only if it shows something new, so that a long incident stays small. */
function addEvidence(state: IncidentState, incident: OpenIncident, round: Round, vote: Cause | 'good'): IncidentStep {
  const lastSeen = fingerprintOf(round, vote);
  if (lastSeen === incident.lastSeen || incident.rounds >= MAX_INCIDENT_ROUNDS) {
    return { state: { ...state, incident }, change: null };
  }
  const updated = { ...incident, lastSeen, rounds: incident.rounds + 1 };
  return {
    state: { ...state, incident: updated },
    change: { incident: updated, event: null, endedAt: null, evidence: [round] },
  };
}

function afterGood(before: IncidentState, round: Round, policy: IncidentPolicy): IncidentStep {
  const { streak: good, isConfirmed } = advanceStreak(before.good, round.at, recoveryThreshold(before, policy));
  const { incident, suspicion } = before;
  if (isConfirmed) {
    return {
      state: null,
      change: incident && {
        incident,
        event: 'resolved',
        endedAt: Math.max(good.since, incident.startedAt),
        evidence: [round],
      },
    };
  }
  if (incident) return addEvidence({ ...before, good }, incident, round, 'good');
  const stillSuspected = suspicion && { ...suspicion, evidence: withRound(suspicion.evidence, round) };
  return { state: { ...before, good, suspicion: stillSuspected }, change: null };
}

function afterFailure(before: IncidentState | null, round: Round, cause: Cause, policy: IncidentPolicy): IncidentStep {
  const incident = before?.incident ?? null;
  const longestLull = Math.max(before?.longestLull ?? 0, before?.good?.checks ?? 0);
  const state: IncidentState = { incident, suspicion: null, ...before, good: null, longestLull };

  if (incident?.told.includes(cause.key)) {
    // A known cause ends the streak of a new one. Drift is the exception: replicas serve two lists side by side.
    const suspicion = policy.kind === 'drift' ? state.suspicion : null;
    return addEvidence({ ...state, suspicion }, { ...incident, cause }, round, cause);
  }

  // Failures of any cause count toward opening an incident, but updating it takes a streak with one cause.
  const gapMs = round.at - (state.suspicion?.lastAt ?? round.at);
  const continues = gapMs >= 0 && gapMs <= policy.forgetAfterMs && (!incident || state.suspicion?.key === cause.key);
  const earlier = continues ? state.suspicion : null;
  const { streak, isConfirmed } = advanceStreak(earlier, round.at, { ...CONFIRM, minDurationMs: policy.confirmForMs });
  const suspicion: Suspicion = {
    ...streak,
    lastAt: round.at,
    key: cause.key,
    evidence: incident ? [] : withRound(earlier?.evidence ?? [], round),
  };
  if (!isConfirmed) {
    return incident
      ? addEvidence({ ...state, suspicion }, incident, round, cause)
      : { state: { ...state, suspicion }, change: null };
  }

  const evidence = incident ? [round] : suspicion.evidence;
  const confirmed: OpenIncident = {
    ...(incident ?? { id: policy.newId(), startedAt: suspicion.since, confirmedAt: round.at }),
    cause,
    told: withNotifiedCause(incident, cause),
    lastSeen: fingerprintOf(round, cause),
    rounds: (incident?.rounds ?? 0) + evidence.length,
  };
  return {
    state: { ...state, incident: confirmed, suspicion: null },
    change: { incident: confirmed, event: incident ? 'updated' : 'opened', endedAt: null, evidence },
  };
}

/** Opens an incident that was confirmed in some other way than by a streak. The last round of `evidence` confirmed it. */
export function openIncident(
  cause: Cause,
  { id, startedAt, evidence }: { id: string; startedAt: number; evidence: Round[] },
): IncidentStep {
  const confirmedAt = evidence.at(-1)?.at ?? startedAt;
  const incident = { id, startedAt, confirmedAt, cause, told: [cause.key], lastSeen: '', rounds: evidence.length };
  return {
    state: { incident, suspicion: null, good: null, longestLull: 0 },
    change: { incident, event: 'opened', endedAt: null, evidence },
  };
}

/** The keys of the incident's notified causes, with that of `cause` as the latest. */
export function withNotifiedCause(incident: OpenIncident | null, cause: Cause): string[] {
  return [...(incident?.told ?? []).filter((key) => key !== cause.key), cause.key].slice(-MAX_NOTIFIED_CAUSES);
}

export function advanceIncident(
  state: IncidentState | null,
  round: Round,
  vote: Vote,
  policy: IncidentPolicy,
): IncidentStep {
  if (vote === null) return { state, change: null };
  if (vote !== 'good') return afterFailure(state, round, vote, policy);
  return state ? afterGood(state, round, policy) : { state, change: null };
}

/** Whether the next few checks will open or resolve an incident. */
export function isUndecided(state: IncidentState | null): boolean {
  if (!state) return false;
  return state.incident ? state.good !== null : (state.suspicion?.checks ?? 0) < CONFIRM.checks;
}

/** Forgets unconfirmed failures, for when they no longer say anything about the present. An open incident stays. */
export function withoutSuspicion(state: IncidentState | null): IncidentState | null {
  return state?.incident ? { ...state, suspicion: null } : null;
}
