import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import {
  firstOffer,
  type HandshakeOpened,
  type HandshakeRefused,
  handshakeFailure,
  openHandshake,
} from './handshake.ts';
import type { ProbeState } from './probe-state.ts';
import { asksForCredentials, failureFor, isServerFault, recoverableOrThrow, refusesRevision } from './refusals.ts';
import type { Channel, Link } from './transports/channel.ts';

// The fallback for when the handshake fails. Over HTTP it is HTTP+SSE. On stdio it is a new process, since
// `server/discover` makes some older servers exit or hang.

/** Kept short, or every unresponsive server would tie up a third connection until the check times out. */
const UNLIKELY_SSE_TIMEOUT_MS = 2000;

async function handshakeOn(state: ProbeState, channel: Channel | null | undefined): Promise<HandshakeOpened | null> {
  if (!channel || state.era) return null;
  const opened = await openHandshake(state, () => channel, state.memory?.offer ?? firstOffer(state));
  if (opened.type === 'refused') throw handshakeFailure(opened.cause);
  return { ...opened, isFallback: true };
}

/** Null if the server has no HTTP+SSE. The GET gets the whole timeout only if the server is likely to have it. */
export async function tryLegacySse(
  state: ProbeState,
  link: Link,
  isLikely: boolean,
  fallbackDelayMs = state.fallbackDelayMs,
): Promise<HandshakeOpened | null> {
  if (!link.openEventStream) return null;
  const opening = link.openEventStream();
  const channel = await (isLikely ? opening : state.waitUpTo(opening, fallbackDelayMs)).catch((error) => {
    if (error instanceof NetError && error.code === 'timeout' && isLikely) {
      state.addFinding('sse-buffered');
      throw error;
    }
    // The stream worked last time, so a second try would hide a failure that any client would meet.
    if (state.memory?.transport === 'sse' && error instanceof Refusal && isServerFault(error))
      throw failureFor(error, 'The GET of the event stream');
    const isForbidden = error instanceof Refusal && error.http?.status === 403;
    const requiresAuth =
      error instanceof Refusal && (isForbidden ? asksForCredentials(error) : error.http?.status === 401);
    state.evidence.eventStreamGated = isLikely && requiresAuth;
    // A bare 403 or a login page for GET is how web sites and gateways treat unknown paths.
    const isAboutGetAlone =
      error instanceof Failure ? error.code === 'auth_required' : isForbidden && !state.evidence.eventStreamGated;
    if (!isAboutGetAlone && (isLikely || !(error instanceof NetError))) recoverableOrThrow(error);
    return undefined;
  });
  // Close only after a timeout. An error may mean that a later attempt dropped this one, and its stream must stay open.
  if (channel === null) link.closeEventStream?.();
  return handshakeOn(state, channel);
}

function hasNoRoute({ kind, http }: Refusal): boolean {
  return kind === 'endpoint-event' || http?.status === 404 || http?.status === 405;
}

/**
 * Whether `initialize` reached a server that understood it. An HTTP+SSE server instead complains of a missing session
 * id.
 */
function wasUnderstood(refusal: Refusal): boolean {
  if (refusal.kind !== 'rpc-error' || hasNoRoute(refusal) || /session.?id/i.test(refusal.serverMessage)) return false;
  return refusal.http?.status !== 400 || refusesRevision(refusal);
}

/**
 * Tries the fallback after `initialize` failed with `cause`, or got no response (null). Returns null if there is none.
 */
export async function openFallback(
  state: ProbeState,
  link: Link,
  cause: Refusal | NetError | null,
): Promise<HandshakeOpened | null> {
  if (link.restart) return handshakeOn(state, link.restart());
  if (!(cause instanceof Refusal))
    return tryLegacySse(state, link, false, cause ? state.fallbackDelayMs : UNLIKELY_SSE_TIMEOUT_MS);
  return wasUnderstood(cause) ? null : tryLegacySse(state, link, hasNoRoute(cause));
}

/**
 * If the handshake gets no response for a third of the timeout, starts the fallback beside it and takes the first to
 * open.
 */
export async function raceWithFallback(
  state: ProbeState,
  link: Link,
  handshake: Promise<HandshakeOpened | HandshakeRefused>,
): Promise<HandshakeOpened | HandshakeRefused> {
  const early = await state.waitUpTo(handshake);
  // The stateless request may have been answered meanwhile.
  if (early || state.era) return handshake;
  const other = openFallback(state, link, null).catch(() => null);
  const first = await Promise.race([handshake, other.then((opened) => opened ?? handshake)]);
  const wasDropped = first.type === 'refused' && first.cause instanceof NetError;
  return (wasDropped && (await other)) || first;
}
