import { NetError } from '../net/errors.ts';
import { FULL_CAPABILITIES } from './client.ts';
import { Failure, Refusal } from './failure.ts';
import { openFallback, raceWithFallback, tryLegacySse } from './fallback.ts';
import {
  firstOffer,
  type HandshakeOpened,
  type HandshakeRefused,
  handshakeFailure,
  lacksHandshake,
  openHandshake,
  pointsToStateless,
  startHandshake,
} from './handshake.ts';
import type { EraOutcome } from './observation.ts';
import type { ProbeState } from './probe-state.ts';
import { failureFor, isServerFault, outcomeOf, supportedRevisions } from './refusals.ts';
import { openStateless, type StatelessDeclined, type StatelessOpened } from './stateless.ts';
import type { Link } from './transports/channel.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

export type OpenedChannel = StatelessOpened | HandshakeOpened;

const SLOW_ANSWER_MS = 5000;

/**
 * Picks the era once the handshake has worked. The stateless request is still unanswered or, with `declined`, has
 * failed.
 */
async function chooseEra(
  state: ProbeState,
  link: Link,
  opened: HandshakeOpened,
  declined: StatelessDeclined | null,
): Promise<OpenedChannel> {
  // The two eras may list different tools. Retry, so that a cold start does not switch the era and look like drift.
  const mayStillRespond = !opened.isFallback && (!declined || declined.cause instanceof NetError);
  const retriesStateless = mayStillRespond && (state.settings.thorough || state.memory?.eras[0] === 'stateless');
  const last = retriesStateless ? await state.waitUpTo(openStateless(state, link)) : declined;
  if (last?.type === 'stateless') return last;
  recordStatelessOutcome(state, last?.outcome ?? 'silent', last?.advertised);
  return opened;
}

/** Sends the stateless request, and starts the handshake beside it after a third of the timeout without a response. */
async function openEitherEra(state: ProbeState, link: Link): Promise<OpenedChannel | StatelessDeclined> {
  const stateless = openStateless(state, link);
  const early = await state.waitUpTo(stateless);
  if (!early || state.deadline.elapsed() > SLOW_ANSWER_MS) state.addFinding('slow-first-response');
  // With no free slot at the host, the handshake would cancel this request, and a slow server would have to start over.
  const response = early ?? (link.isHostAtLimit?.() && (await state.waitUpTo(stateless)));
  if (response) return response;

  const handshake = raceWithFallback(state, link, startHandshake(state, link)).catch((error) => {
    if (error instanceof Failure && error.details.status === 'auth_required') throw error;
    return error instanceof Failure ? { type: 'failed' as const, failure: error } : null;
  });
  // A process that is still starting reads both requests at once, and then serves the era that `initialize` chose.
  const isStarting = link.transport === 'stdio' && state.evidence.discover === null;
  const first = await (isStarting ? handshake : Promise.race([stateless, handshake]));
  if (first?.type === 'stateless') return first;
  const second = await handshake;
  if (second?.type === 'handshake') {
    if (!isStarting) return chooseEra(state, link, second, first?.type === 'declined' ? first : null);
    if (state.evidence.discover !== 'works') recordStatelessOutcome(state, state.evidence.discover ?? 'silent');
    return second;
  }
  const isStatelessOnly = second?.type === 'refused' && pointsToStateless(second.cause);
  const late = await stateless.catch((error) => {
    if (!(error instanceof NetError) || error.code !== 'timeout') throw error;
    // The handshake's error is more informative than this timeout.
    if (isStatelessOnly) recordStatelessListFailure(state, link, second.cause);
    throw second?.type === 'failed' ? second.failure : error;
  });
  // The first request may have been cancelled to free a slot for the handshake.
  const wasDropped = late.type === 'declined' && late.cause instanceof NetError;
  return wasDropped && isStatelessOnly ? openStateless(state, link) : late;
}

function recordStatelessOutcome(state: ProbeState, outcome: EraOutcome, advertised = false): void {
  state.evidence.eras.stateless = outcome;
  // If the server spoke 2026-07-28 within the last day, a clean refusal is a rollback and anything else is a fault.
  state.olderEra = outcome !== 'unsupported' && state.memory?.eras[0] === 'stateless';
  if (advertised || state.olderEra) state.addFinding('modern-list-fails');
  else if (outcome === 'server-error') state.addFinding('modern-probe-5xx');
  else if (outcome === 'silent') state.addFinding('modern-probe-hangs');
}

/** Records that a server advertises 2026-07-28, returned no list in it, and refused the handshake with `cause`. */
function recordStatelessListFailure(state: ProbeState, link: Link, cause: Refusal | NetError): void {
  state.transport = link.transport;
  state.protocolVersion = STATELESS_REVISION;
  state.evidence.eras.stateless ??= 'silent';
  state.evidence.eras.handshake = outcomeOf(cause);
  state.addFinding('modern-list-fails');
}

async function handshakeAfter(
  state: ProbeState,
  link: Link,
  refusal: Refusal | null,
  known: HandshakeRefused | null,
): Promise<HandshakeOpened | HandshakeRefused> {
  if (refusal?.kind === 'endpoint-event') return { type: 'refused', cause: refusal };
  if (known) return known;
  const handshake = startHandshake(state, link, refusal ? supportedRevisions(refusal) : []);
  // An HTTP server that has just responded is merely slow. A stdio process may be hung by `server/discover`.
  return link.restart ? raceWithFallback(state, link, handshake) : handshake;
}

async function fallBack(
  state: ProbeState,
  link: Link,
  declined: StatelessDeclined,
  known: HandshakeRefused | null,
): Promise<OpenedChannel> {
  state.evidence.eras.stateless = declined.outcome;
  const refusal = declined.cause instanceof Refusal ? declined.cause : null;
  const handshake = await handshakeAfter(state, link, refusal, known);
  if (handshake.type === 'handshake') {
    recordStatelessOutcome(state, declined.outcome, declined.advertised);
    return handshake;
  }

  const { cause } = handshake;
  if (declined.untyped) {
    // A 5xx may mean that the server fails every request after its first, so it does not show which revision it speaks.
    if (cause instanceof Refusal && (cause.http?.status ?? 0) < 500) return declined.untyped;
    state.transport = link.transport;
  } else if (declined.advertised || pointsToStateless(cause)) {
    // Now that the server's era is certain, any refusal may be about the capabilities that were offered.
    const mayRefuseOffer =
      refusal && state.clientCapabilities === FULL_CAPABILITIES && !declined.advertised && !isServerFault(refusal);
    const again = mayRefuseOffer ? await openStateless(state, link, false) : null;
    if (again?.type === 'stateless' && state.clientCapabilities !== FULL_CAPABILITIES) return again;
    recordStatelessListFailure(state, link, cause);
    throw refusal ? failureFor(refusal, 'tools/list') : (declined.cause ?? handshakeFailure(cause));
  }
  const opened = declined.untyped ? null : await openFallback(state, link, cause);
  if (!opened) throw handshakeFailure(cause);
  if (link.restart) recordStatelessOutcome(state, declined.outcome, declined.advertised);
  return opened;
}

/** Starts with what worked last time, or with the revision that the user chose, where that is not the stateless one. */
async function openPreferred(state: ProbeState, link: Link): Promise<HandshakeOpened | HandshakeRefused | null> {
  const { memory, settings } = state;
  if (memory?.transport === 'sse') return tryLegacySse(state, link, true);
  const isPinned = settings.protocolVersion !== undefined && settings.protocolVersion !== STATELESS_REVISION;
  state.olderEra = memory?.eras.length === 2 && memory.turn === 'handshake' && settings.alternateEras === true;
  if (!isPinned && !state.olderEra && memory?.eras[0] !== 'handshake') return null;

  const handshake = openHandshake(state, () => link.open(), memory?.offer ?? firstOffer(state));
  const opened = await (memory || link.restart ? handshake : raceWithFallback(state, link, handshake));
  // This opening worked last time. Negotiating would send it again, and so hide a failure that any client would meet.
  if (opened.type === 'refused' && memory && isServerFault(opened.cause)) throw handshakeFailure(opened.cause);
  if (opened.type === 'refused' && state.olderEra) {
    // A server may drop the handshake on purpose. Any other refusal means that its handshake clients are failing.
    if (!lacksHandshake(opened.cause)) throw handshakeFailure(opened.cause);
    state.olderEra = false;
    state.evidence.eras.handshake = 'unsupported';
  }
  return opened;
}

/** Connects with the fewest requests: tries the stateless revision, then the handshake, then HTTP+SSE. */
export async function negotiate(state: ProbeState, link: Link): Promise<OpenedChannel> {
  const preferred = await openPreferred(state, link);
  if (preferred?.type === 'handshake') {
    state.resumed = state.memory !== null;
    return preferred;
  }
  const first = await openEitherEra(state, link);
  if (first.type === 'declined') return fallBack(state, link, first, state.memory ? null : preferred);
  state.resumed = !preferred && first.type === 'stateless' && state.memory?.eras[0] === 'stateless';
  return first;
}
