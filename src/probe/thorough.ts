import { NetError, OverloadedError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import { initialize, listInSession, pointsToStateless, startHandshake } from './handshake.ts';
import type { OpenedChannel } from './negotiate.ts';
import type { EraOutcome } from './observation.ts';
import { readDiscoveryAfterList } from './optional-parts.ts';
import type { Listing, ProbeState } from './probe-state.ts';
import { failureFor, outcomeOf } from './refusals.ts';
import { discover, isDiscovery, offersTools, openStateless } from './stateless.ts';
import type { Link } from './transports/channel.ts';

const NONEXISTENT_REVISION = '2025-01-01';
/** The newest that several clients in wide use offer. */
const OLDER_REVISION = '2025-06-18';

/** An extra test may take this many times as long as the list did, since the handshake is several requests. */
const MAX_LIST_TIME_MULTIPLE = 4;

/** The check was throttled, or ran out of sessions, time or bytes, which says nothing of what the server speaks. */
class StoppedEarly extends Error {}

/**
 * Runs an extra test. The list has been read, so an error here is returned as evidence and does not fail the check.
 * Null means no response.
 */
async function tryOptional<T>(state: ProbeState, work: Promise<T>): Promise<T | Error | null> {
  const listMs = (state.listEndedAt ?? state.deadline.elapsed()) - (state.listStartedAt ?? 0);
  const allowedMs = Math.max(state.fallbackDelayMs, listMs * MAX_LIST_TIME_MULTIPLE);
  const timeLeft = state.timeLeftMs;
  const outcome = await state.waitUpTo(work, Math.min(allowedMs, timeLeft)).catch((error: Error) => error);
  if (outcome instanceof OverloadedError || outcome instanceof StoppedEarly) throw outcome;
  const code = outcome instanceof NetError || outcome instanceof Failure ? outcome.code : null;
  if (code === 'limit_exceeded' || code === 'rate_limited' || code === 'bot_challenge') throw new StoppedEarly();
  if (outcome !== null && code !== 'timeout') return outcome;
  if (allowedMs >= timeLeft) throw new StoppedEarly();
  return null;
}

async function tryDiscover(state: ProbeState, link: Link, opening: OpenedChannel): Promise<void> {
  // It has been sent for the capabilities, and was throttled.
  if (opening.type === 'stateless' && state.evidence.discover === null && state.findings.has('list-unreadable'))
    throw new StoppedEarly();
  const found = state.evidence.discover === null ? await tryOptional(state, discover(state, link.open())) : null;
  state.evidence.discover ??= found instanceof Failure ? 'unsupported' : 'silent';
  const { discover: outcome, eras } = state.evidence;
  if (opening.type === 'stateless') {
    if (isDiscovery(found)) readDiscoveryAfterList(state, found);
    else if (outcome !== 'works') state.addFinding('discover-fails');
  } else if (outcome === 'server-error') state.addFinding('modern-probe-5xx');
  else if (outcome === 'silent') state.addFinding('modern-probe-hangs');
  else if (isDiscovery(found) && offersTools(found) && eras.stateless !== 'works') {
    state.addFinding(eras.stateless === 'invalid' ? 'modern-result-invalid' : 'modern-list-fails');
  }
}

/** Tries 2026-07-28, for a check that went straight to the handshake. */
async function tryStateless(state: ProbeState, link: Link): Promise<EraOutcome> {
  const opened = await tryOptional(state, openStateless(state, link));
  if (opened instanceof Failure) return 'unsupported';
  if (opened instanceof Error || opened === null) return 'silent';
  return opened.type === 'stateless' ? 'works' : opened.outcome;
}

async function listByHandshake(state: ProbeState, link: Link): Promise<EraOutcome | Listing> {
  const opened = await startHandshake(state, link);
  if (opened.type === 'handshake') return (await listInSession(state, link, opened)) ?? 'works';
  const { cause } = opened;
  if (cause instanceof Refusal && failureFor(cause, 'initialize').details.finding === 'session-limit') {
    state.addFinding('session-limit');
    throw new StoppedEarly();
  }
  return pointsToStateless(cause) ? 'unsupported' : outcomeOf(cause);
}

/** Tries the handshake, for a check that used 2026-07-28. */
async function tryHandshake(state: ProbeState, link: Link): Promise<void> {
  const tried = await tryOptional(state, listByHandshake(state, link));
  if (tried instanceof Error || tried === null || typeof tried === 'string') {
    const outcome = tried instanceof Failure ? 'invalid' : typeof tried === 'string' ? tried : 'silent';
    state.evidence.eras.handshake = outcome;
    const wasOffered =
      state.evidence.handshake !== null || (outcome !== 'unsupported' && state.settings.memory?.eras.length === 2);
    if (outcome !== 'works' && wasOffered) state.addFinding('handshake-fails');
    return;
  }
  state.evidence.eras.handshake = 'works';
  state.addFindings(tried.cached.findings.filter(({ id }) => !state.findings.has(id)));
  state.older = tried;
}

/** The revision that `initialize` returns when it is offered this one. */
async function negotiatedRevision(state: ProbeState, link: Link, revision: string, id?: number): Promise<unknown> {
  const offer = { revision, withHeader: state.offer?.withHeader ?? false };
  const initializeResult = await tryOptional(state, initialize(link.open(), offer, id));
  return initializeResult instanceof Error ? initializeResult : initializeResult?.protocolVersion;
}

/** Hand-written servers take a request whose id is 0 for a notification, or answer it with another id. */
async function refusesIdZero(state: ProbeState, link: Link, settled: string): Promise<boolean> {
  const initializesWith = async (id: number): Promise<boolean> =>
    (await negotiatedRevision(state, link, settled, id)) === settled;
  return !(await initializesWith(0)) && initializesWith(1);
}

async function tryOtherOffers(state: ProbeState, link: Link, settled: string): Promise<void> {
  // One request tests both an unknown revision and the id 0. They are tested separately only if it fails.
  const forNonexistent = await negotiatedRevision(state, link, NONEXISTENT_REVISION, 0);
  if (forNonexistent === NONEXISTENT_REVISION) state.addFinding('version-echoed');
  if (typeof forNonexistent !== 'string' && (await refusesIdZero(state, link, settled)))
    state.addFinding('id-zero-refused');
  if (settled <= OLDER_REVISION) return;
  const response = await negotiatedRevision(state, link, OLDER_REVISION);
  if (typeof response === 'string' && response > OLDER_REVISION) state.addFinding('version-newer-than-offered');
}

async function tryAll(state: ProbeState, link: Link, opening: OpenedChannel): Promise<void> {
  if (opening.channel.transport !== 'streamable-http') return;
  state.evidence.eras.stateless ??= await tryStateless(state, link);
  await tryDiscover(state, link, opening);
  if (opening.type === 'stateless') await tryHandshake(state, link);
  // Each offer opens a session, so a server that is spared every opening is spared these too.
  const { openings } = state.settings;
  if (openings && Object.keys(openings).length === 0) return;
  if (state.evidence.handshake) await tryOtherOffers(state, link, state.evidence.handshake.answered);
}

/**
 * The extra tests of a thorough check: `server/discover`, the other era, and other revisions. If no channel was opened,
 * only the handshake is tried.
 */
export async function runThoroughChecks(state: ProbeState, link: Link, opening: OpenedChannel | null): Promise<void> {
  try {
    await (opening ? tryAll(state, link, opening) : tryHandshake(state, link));
  } catch (error) {
    if (!(error instanceof StoppedEarly)) throw error;
  }
}
