import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import {
  firstOffer,
  type HandshakeOpening,
  type HandshakeRefused,
  handshakeVerdict,
  openHandshake,
} from './handshake.ts';
import { asksForCredentials, refusesRevision, survivable } from './refusals.ts';
import type { Run } from './run.ts';
import type { Channel, Link } from './transports/channel.ts';

// The way in that is left when the handshake leads nowhere. Over HTTP that is HTTP+SSE. On stdio it is a new process,
// since `server/discover` makes some older servers exit or hang.

/** Each silent server would else hold a third connection to the end of every check. */
const LONG_SHOT_MS = 2000;

async function greetOn(run: Run, channel: Channel | null | undefined): Promise<HandshakeOpening | null> {
  if (!channel || run.era) return null;
  const opened = await openHandshake(run, () => channel, run.memory?.offer ?? firstOffer(run));
  if (opened.type === 'refused') throw handshakeVerdict(opened.cause);
  return { ...opened, isLastResort: true };
}

/** Null if the server has no HTTP+SSE. Only where that is likely is a silent GET worth the whole timeout. */
export async function openLegacy(
  run: Run,
  link: Link,
  isLikely: boolean,
  patienceMs = run.patienceMs,
): Promise<HandshakeOpening | null> {
  if (!link.openEventStream) return null;
  const opening = link.openEventStream();
  const channel = await (isLikely ? opening : run.briefly(opening, patienceMs)).catch((error) => {
    if (error instanceof NetError && error.code === 'timeout' && isLikely) {
      run.note('sse-buffered');
      throw error;
    }
    const isForbidden = error instanceof Refusal && error.http?.status === 403;
    const isGated = error instanceof Refusal && (isForbidden ? asksForCredentials(error) : error.http?.status === 401);
    run.evidence.eventStreamGated = isLikely && isGated;
    // A bare 403 or a sign-in page for GET is how web sites and gateways treat unknown paths.
    const isAboutGetAlone =
      error instanceof Failure ? error.code === 'auth_required' : isForbidden && !run.evidence.eventStreamGated;
    if (!isAboutGetAlone && (isLikely || !(error instanceof NetError))) survivable(error);
    return undefined;
  });
  // Only after silence: an error may come from a later try, which has dropped this one and has a stream of its own.
  if (channel === null) link.closeEventStream?.();
  return greetOn(run, channel);
}

function hasNoRoute({ kind, http }: Refusal): boolean {
  return kind === 'endpoint-event' || http?.status === 404 || http?.status === 405;
}

/** Whether `initialize` reached a server that understood it. An HTTP+SSE server misses its session parameter. */
function wasUnderstood(refusal: Refusal): boolean {
  if (refusal.kind !== 'rpc-error' || hasNoRoute(refusal) || /session.?id/i.test(refusal.words)) return false;
  return refusal.http?.status !== 400 || refusesRevision(refusal);
}

/** After `initialize` met `cause`, or with null, silence. Gives null where there is nothing more to try. */
export async function openLastResort(
  run: Run,
  link: Link,
  cause: Refusal | NetError | null,
): Promise<HandshakeOpening | null> {
  if (link.restart) return greetOn(run, link.restart());
  if (!(cause instanceof Refusal)) return openLegacy(run, link, false, cause ? run.patienceMs : LONG_SHOT_MS);
  return wasUnderstood(cause) ? null : openLegacy(run, link, hasNoRoute(cause));
}

/** Has the last resort join a handshake that has been silent for a third of the timeout, and takes the first to open. */
export async function orLastResort(
  run: Run,
  link: Link,
  handshake: Promise<HandshakeOpening | HandshakeRefused>,
): Promise<HandshakeOpening | HandshakeRefused> {
  const prompt = await run.briefly(handshake);
  // The stateless request may have been answered meanwhile.
  if (prompt || run.era) return handshake;
  const other = openLastResort(run, link, null).catch(() => null);
  const first = await Promise.race([handshake, other.then((opened) => opened ?? handshake)]);
  const wasDropped = first.type === 'refused' && first.cause instanceof NetError;
  return (wasDropped && (await other)) || first;
}
