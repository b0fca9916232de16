import type { ErrorCode, Status } from '../probe/vocabulary.ts';
import type { IncidentKind } from './events.ts';
import type { Cause, Vote } from './verdict.ts';

// The life of one kind of incident on one monitor: suspected, confirmed, updated, closed.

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
}

/** One check of a monitor, from all of its locations. */
export interface Round {
  at: number;
  attempts: Attempt[];
}

interface Suspicion {
  since: number;
  lastAt: number;
  checks: number;
  key: string;
  evidence: Round[];
}

export interface OpenIncident {
  id: string;
  startedAt: number;
  confirmedAt: number;
  cause: Cause;
  /** The keys of the causes that were announced. */
  told: string[];
  /** What the last round that was kept as evidence looked like, and how many were kept. */
  lastSeen: string;
  rounds: number;
}

/** There is no track while nothing is wrong. */
export interface IncidentState {
  incident: OpenIncident | null;
  /** Of a first fault, or of a new cause while the incident is open. */
  suspicion: Suspicion | null;
  /** The good checks since the last fault, and the time of the first. */
  good: { since: number; checks: number } | null;
  /** The longest run of good checks that a fault came back after. */
  longestLull: number;
}

export type IncidentStates = Record<IncidentKind, IncidentState | null>;

export interface IncidentStep {
  track: IncidentState | null;
  /** Null unless there is something to store about an incident. */
  change: {
    incident: OpenIncident;
    news: 'opened' | 'updated' | 'resolved' | null;
    endedAt: number | null;
    evidence: Round[];
  } | null;
}

interface TrackRules {
  kind: IncidentKind;
  confirmForMs: number;
  /** Faults this far apart are not one. */
  forgetAfterMs: number;
  newId: () => string;
}

const CHECKS_TO_CONFIRM = 3;
const CHECKS_TO_CLOSE = 2;
const MAX_PATIENCE = 10;
const MAX_TOLD = 20;
const MAX_SUSPECT_ROUNDS = 30;
const MAX_INCIDENT_ROUNDS = 200;

function looksOf({ attempts }: Round, vote: Cause | 'good'): string {
  return [vote === 'good' ? vote : vote.key, ...attempts.map((it) => `${it.location} ${it.status} ${it.code}`)].join();
}

function withRound(evidence: Round[], round: Round): Round[] {
  // Past the limit the middle goes: how it began and how it stands tell the most.
  return [...(evidence.length < MAX_SUSPECT_ROUNDS ? evidence : evidence.toSpliced(MAX_SUSPECT_ROUNDS / 2, 1)), round];
}

/** How many good checks in a row end the track. */
function patience({ incident, longestLull }: IncidentState, kind: IncidentKind): number {
  // During a deploy, replicas answer with the old list and the new by chance, so a lull proves little.
  if (kind === 'drift' && (longestLull > 0 || !incident)) return Math.min(longestLull + 3, MAX_PATIENCE);
  return incident ? CHECKS_TO_CLOSE : 1;
}

/** Stores the round as evidence if it shows something new, so that a long incident stays small. */
function note(track: IncidentState, incident: OpenIncident, round: Round, vote: Cause | 'good'): IncidentStep {
  const lastSeen = looksOf(round, vote);
  if (lastSeen === incident.lastSeen || incident.rounds >= MAX_INCIDENT_ROUNDS) {
    return { track: { ...track, incident }, change: null };
  }
  const noted = { ...incident, lastSeen, rounds: incident.rounds + 1 };
  return {
    track: { ...track, incident: noted },
    change: { incident: noted, news: null, endedAt: null, evidence: [round] },
  };
}

function afterGood(before: IncidentState, round: Round, kind: IncidentKind): IncidentStep {
  const good = { since: before.good?.since ?? round.at, checks: (before.good?.checks ?? 0) + 1 };
  const { incident, suspicion } = before;
  if (good.checks >= patience(before, kind)) {
    return {
      track: null,
      change: incident && {
        incident,
        news: 'resolved',
        endedAt: Math.max(good.since, incident.startedAt),
        evidence: [round],
      },
    };
  }
  if (incident) return note({ ...before, good }, incident, round, 'good');
  const seen = suspicion && { ...suspicion, evidence: withRound(suspicion.evidence, round) };
  return { track: { ...before, good, suspicion: seen }, change: null };
}

function afterFault(before: IncidentState | null, round: Round, cause: Cause, rules: TrackRules): IncidentStep {
  const incident = before?.incident ?? null;
  const longestLull = Math.max(before?.longestLull ?? 0, before?.good?.checks ?? 0);
  const track: IncidentState = { incident, suspicion: before?.suspicion ?? null, good: null, longestLull };

  if (incident?.told.includes(cause.key)) {
    // Another cause has to last to be news. Lists are different: replicas serve them side by side.
    const suspicion = rules.kind === 'drift' ? track.suspicion : null;
    return note({ ...track, suspicion }, { ...incident, cause }, round, cause);
  }

  // Any fault counts toward opening an incident, but only one cause toward updating it.
  const sinceLast = round.at - (track.suspicion?.lastAt ?? round.at);
  const related =
    sinceLast >= 0 && sinceLast <= rules.forgetAfterMs && (!incident || track.suspicion?.key === cause.key);
  const earlier = related ? track.suspicion : null;
  const suspicion: Suspicion = {
    since: earlier?.since ?? round.at,
    lastAt: round.at,
    checks: (earlier?.checks ?? 0) + 1,
    key: cause.key,
    evidence: incident ? [] : withRound(earlier?.evidence ?? [], round),
  };
  if (suspicion.checks < CHECKS_TO_CONFIRM || round.at - suspicion.since < rules.confirmForMs) {
    return incident
      ? note({ ...track, suspicion }, incident, round, cause)
      : { track: { ...track, suspicion }, change: null };
  }

  const evidence = incident ? [round] : suspicion.evidence;
  const confirmed: OpenIncident = {
    ...(incident ?? { id: rules.newId(), startedAt: suspicion.since, confirmedAt: round.at }),
    cause,
    told: tell(incident, cause),
    lastSeen: looksOf(round, cause),
    rounds: (incident?.rounds ?? 0) + evidence.length,
  };
  return {
    track: { ...track, incident: confirmed, suspicion: null },
    change: { incident: confirmed, news: incident ? 'updated' : 'opened', endedAt: null, evidence },
  };
}

/** The announced keys, once `cause` is among them. */
export function tell(incident: OpenIncident | null, cause: Cause): string[] {
  return [...(incident?.told ?? []).filter((key) => key !== cause.key), cause.key].slice(-MAX_TOLD);
}

export function advanceIncident(
  track: IncidentState | null,
  round: Round,
  vote: Vote,
  rules: TrackRules,
): IncidentStep {
  if (vote === null) return { track, change: null };
  if (vote !== 'good') return afterFault(track, round, vote, rules);
  return track ? afterGood(track, round, rules.kind) : { track, change: null };
}

/** Whether the next few votes will open or close an incident. */
export function isUndecided(track: IncidentState | null): boolean {
  if (!track) return false;
  return track.incident ? track.good !== null : (track.suspicion?.checks ?? 0) < CHECKS_TO_CONFIRM;
}

/** For when what was seen so far no longer bears on the present. An open incident stays. */
export function withoutSuspicion(track: IncidentState | null): IncidentState | null {
  return track?.incident ? { ...track, suspicion: null } : null;
}
