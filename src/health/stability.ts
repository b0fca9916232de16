import type { Health } from './health.ts';
import {
  advanceIncident,
  type IncidentPolicy,
  type IncidentState,
  type IncidentStates,
  type IncidentStep,
  openIncident,
  type Round,
} from './incident-state.ts';
import { type RecentFailure, withCheck } from './recent-failures.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { type Cause, isFailure, type Vote, type Votes } from './verdict.ts';

// What follows from a fault that comes and goes: the `unstable` incident, and other incidents that do not flap.

const FAILURES_WHEN_UNSTABLE = 4;
/** With this many recent failures, an open incident of that kind is flapping. */
const FAILURES_WHEN_FLAPPING = { outage: FAILURES_WHEN_UNSTABLE, blind: FAILURES_WHEN_UNSTABLE, slow: 2 };

type Watched = keyof typeof FAILURES_WHEN_FLAPPING;
const WATCHED = Object.keys(FAILURES_WHEN_FLAPPING) as Watched[];
export type RecentFailures = Partial<Record<Watched, RecentFailure[]>>;

/**
 * The time between the checks that confirm a failure or the end of an outage. Three checks span `confirm_for`, and four
 * span `recoveryMs`. A server that fails now and then often gives such a run by chance, so it is checked more often
 * within the same time.
 */
export function recheckGapMs(
  settings: MonitorSettings,
  { outage, blind, unstable }: Partial<IncidentStates> = {},
): number {
  const confirmMs = settings.confirm_for * 1000;
  const mayBeStarting = [outage, blind].some((state) => state?.recurring && !state.incident);
  const mayBeEnding = outage?.good && !outage.flapping;
  if (mayBeStarting || (mayBeEnding && outage.recurring)) {
    // Once the owner has been alerted, a wrong call makes a second incident of one fault, so it takes twice the checks.
    return Math.max(250, Math.ceil(confirmMs / (unstable || mayBeEnding ? 18 : 9)));
  }
  return Math.max(1000, Math.ceil(mayBeEnding ? recoveryMs(settings) / 3 : confirmMs / 2));
}

/** How soon after its first good check an outage ends, unless it has come back before. */
export function recoveryMs({ confirm_for, interval }: MonitorSettings): number {
  return Math.min(confirm_for / 2, interval) * 1000;
}

/** Marks an incident, open or suspected, whose fault has come before, and an open one that is flapping. */
function marked(kind: Watched, state: IncidentState, failures: RecentFailure[], isUnstable: boolean): IncidentState {
  if (state.incident) {
    const isFlapping = failures.length >= FAILURES_WHEN_FLAPPING[kind] || (kind === 'outage' && isUnstable);
    if (isFlapping) return { ...state, flapping: true };
    return kind === 'outage' && failures.length > 1 ? { ...state, recurring: true } : state;
  }
  const since = state.suspicion?.since ?? 0;
  const isRecurring = kind !== 'slow' && (isUnstable || failures.some(({ at, confirmed }) => !confirmed && at < since));
  return isRecurring ? { ...state, recurring: true } : state;
}

function unstableCause(failures: RecentFailure[], evidence: Round[]): Cause {
  const checks = (failures[0]?.age ?? 0) + 1;
  const latest = evidence.flatMap(({ attempts }) => attempts).findLast(({ message }) => message)?.message;
  const message = `${failures.length} of the last ${checks} checks failed, and the server came back each time.`;
  return { key: 'unstable', code: 'unstable', message: latest ? `${message} The latest: ${latest}` : message };
}

/** A failure counts only once it has passed: until then, it may be the start of an outage. */
function openIfUnstable(
  outage: IncidentState | null,
  failures: RecentFailure[],
  round: Round,
  policy: IncidentPolicy,
): IncidentStep {
  const passed = outage?.incident ? null : outage?.suspicion;
  // Failures in one unbroken run are a single blip that was shorter than `confirm_for`.
  const cameBack = passed && failures.some(({ at }) => at < passed.since);
  if (!cameBack || failures.length < FAILURES_WHEN_UNSTABLE) return { state: null, change: null };
  const startedAt = failures.find(({ confirmed }) => !confirmed)?.at ?? passed.since;
  const evidence = [...passed.evidence, round];
  return openIncident(unstableCause(failures, evidence), { startedAt, evidence, id: policy.newId() });
}

interface JudgedCheck {
  round: Round;
  votes: Votes;
  isSilenced: boolean;
  /** The states of the other kinds of incident after this check. */
  states: IncidentStates;
}

/** Counts the check, marks the incidents that are flapping, and opens or closes the `unstable` one. */
export function judgeStability(
  before: Health,
  { round, votes, isSilenced, states }: JudgedCheck,
  settings: MonitorSettings,
  policy: IncidentPolicy,
): Pick<Health, 'tracks' | 'recent'> & Pick<IncidentStep, 'change'> {
  const { outage, unstable } = before.tracks;
  const rechecks = recheckGapMs(settings, before.tracks) < settings.interval * 1000;
  const isRecheck = (state: IncidentState | null): boolean => rechecks && Boolean(state?.suspicion && !state.incident);
  const tracks = { ...states };
  const recent: RecentFailures = {};
  for (const kind of WATCHED) {
    // Planned work explains the failures that led up to it, too.
    if (isSilenced && isFailure(votes[kind]) && !states[kind]) continue;
    const failures = withCheck(before.recent?.[kind] ?? [], {
      at: round.at,
      vote: isSilenced && votes[kind] !== 'good' ? null : votes[kind],
      isRecheck: isRecheck(before.tracks[kind]),
      before: before.tracks[kind],
      after: states[kind],
    });
    if (failures.length > 0) recent[kind] = failures;
    const state = states[kind];
    tracks[kind] = state && marked(kind, state, failures, unstable !== null);
  }

  let step: IncidentStep = { state: unstable, change: null };
  if (unstable?.incident) {
    const goodVote: Vote = isRecheck(outage) ? null : 'good';
    const vote = votes.outage === 'good' ? goodVote : votes.outage && unstable.incident.cause;
    step = advanceIncident(unstable, round, vote, policy);
  } else if (votes.outage === 'good' && !isSilenced) {
    step = openIfUnstable(outage, recent.outage ?? [], round, policy);
  }
  return {
    tracks: { ...tracks, unstable: step.state },
    recent: Object.keys(recent).length > 0 ? recent : undefined,
    change: step.change,
  };
}
