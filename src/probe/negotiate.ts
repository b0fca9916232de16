import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import {
  firstOffer,
  type HandshakeOpening,
  type HandshakeRefused,
  lacksHandshake,
  openHandshake,
  pointsToStateless,
} from './handshake.ts';
import { asksForCredentials, noCommonRevision, refusesRevision, supportedRevisions, verdictFor } from './refusals.ts';
import type { Run } from './run.ts';
import { openStateless, outcomeOf, type StatelessDeclined, type StatelessOpening, survivable } from './stateless.ts';
import type { Link } from './transports/channel.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

export type Opening = StatelessOpening | HandshakeOpening;

const SLOW_ANSWER_MS = 5000;

function shakeHands(run: Run, link: Link, hinted?: readonly string[]): Promise<HandshakeOpening | HandshakeRefused> {
  return openHandshake(run, () => link.open(), firstOffer(run, hinted));
}

function handshakeVerdict(cause: Refusal | NetError): Error {
  if (cause instanceof NetError) return cause;
  const verdict = verdictFor(cause, 'initialize');
  return refusesRevision(cause) && !verdict.more.status ? noCommonRevision() : verdict;
}

/** Tries HTTP+SSE after the POST was refused with `cause`. Null if the server has no such thing. */
async function openLegacy(run: Run, link: Link, cause: Refusal | NetError | null): Promise<HandshakeOpening | null> {
  if (!link.openEventStream) return null;
  const status = cause instanceof Refusal ? cause.http?.status : undefined;
  // Only where POST has no route is a silent GET worth the whole timeout.
  const isLikely =
    !cause || (cause instanceof Refusal && (cause.kind === 'endpoint-event' || status === 404 || status === 405));
  const opening = link.openEventStream();
  const channel = await (isLikely ? opening : run.briefly(opening)).catch((error) => {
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
    return null;
  });
  if (!channel) return null;
  const opened = await openHandshake(run, () => channel, run.memory?.offer ?? firstOffer(run));
  if (opened.type === 'refused') throw handshakeVerdict(opened.cause);
  run.note('legacy-sse-transport');
  return opened;
}

/** The stateless request, joined by the handshake once it has been silent for a third of the timeout. */
async function openEitherEra(run: Run, link: Link): Promise<Opening | StatelessDeclined> {
  const stateless = openStateless(run, link);
  const prompt = await run.briefly(stateless);
  if (!prompt || run.deadline.elapsed() > SLOW_ANSWER_MS) run.note('slow-first-response');
  if (prompt) return prompt;

  const handshake = shakeHands(run, link).catch((error) => {
    if (error instanceof Failure && error.more.status === 'auth_required') throw error;
    return error instanceof Failure ? { type: 'failed' as const, failure: error } : null;
  });
  const first = await Promise.race([stateless, handshake]);
  if (first?.type === 'stateless') return first;
  const second = await handshake;
  if (second?.type === 'handshake') {
    // The eras' lists may differ, so one that is to be compared must not change era over a cold start.
    const asksAgain = first?.type !== 'declined' && (run.settings.thorough || run.memory?.eras[0] === 'stateless');
    const last = asksAgain ? await run.briefly(openStateless(run, link)) : first;
    if (last?.type === 'stateless') return last;
    noteDeclined(run, last?.type === 'declined' ? last : { outcome: 'silent', advertised: false });
    return second;
  }
  const isStatelessOnly = second?.type === 'refused' && pointsToStateless(second.cause);
  const late = await stateless.catch((error) => {
    if (!(error instanceof NetError) || error.code !== 'timeout') throw error;
    // What the handshake was told says more than this silence.
    if (isStatelessOnly) noteStatelessListFails(run, link, second.cause);
    throw second?.type === 'failed' ? second.failure : error;
  });
  // The first request may have been dropped to make room for the handshake.
  const wasDropped = late.type === 'declined' && late.cause instanceof NetError;
  return wasDropped && isStatelessOnly ? openStateless(run, link) : late;
}

function noteDeclined(run: Run, { outcome, advertised }: Pick<StatelessDeclined, 'outcome' | 'advertised'>): void {
  run.evidence.eras.stateless = outcome;
  // A clean refusal is a rollback; anything else from a server that spoke this revision today is a fault.
  run.olderEra = outcome !== 'unsupported' && run.memory?.eras[0] === 'stateless';
  if (advertised || run.olderEra) run.note('modern-list-fails');
  else if (outcome === 'server-error') run.note('modern-probe-5xx');
  else if (outcome === 'silent') run.note('modern-probe-hangs');
}

/** For a server that showed that it speaks 2026-07-28, gave no list in it, and refused the handshake with `cause`. */
function noteStatelessListFails(run: Run, link: Link, cause: Refusal | NetError): void {
  run.transport = link.transport;
  run.protocolVersion = STATELESS_REVISION;
  run.evidence.eras.stateless ??= 'silent';
  run.evidence.eras.handshake = outcomeOf(cause);
  run.note('modern-list-fails');
}

/** Whether `initialize` reached a server that understood it. An HTTP+SSE server misses its session parameter. */
function wasUnderstood(cause: Refusal | NetError): boolean {
  if (!(cause instanceof Refusal) || cause.kind !== 'rpc-error') return false;
  const status = cause.http?.status;
  return status === 400 ? refusesRevision(cause) : status !== 404 && status !== 405;
}

async function fallBack(
  run: Run,
  link: Link,
  declined: StatelessDeclined,
  known: HandshakeRefused | null,
): Promise<Opening> {
  run.evidence.eras.stateless = declined.outcome;
  const refusal = declined.cause instanceof Refusal ? declined.cause : null;
  const handshake: HandshakeOpening | HandshakeRefused =
    refusal?.kind === 'endpoint-event'
      ? { type: 'refused', cause: refusal }
      : (known ?? (await shakeHands(run, link, refusal ? supportedRevisions(refusal) : [])));
  if (handshake.type === 'handshake') {
    noteDeclined(run, declined);
    return handshake;
  }

  const { cause } = handshake;
  if (declined.untyped) {
    // A server that fails every request after its first has not chosen a revision.
    if (cause instanceof Refusal && (cause.http?.status ?? 0) < 500) return declined.untyped;
    run.transport = link.transport;
  } else if (declined.advertised || pointsToStateless(cause)) {
    noteStatelessListFails(run, link, cause);
    throw refusal ? verdictFor(refusal, 'tools/list') : (declined.cause ?? handshakeVerdict(cause));
  }
  const legacy = wasUnderstood(cause) || declined.untyped ? null : await openLegacy(run, link, cause);
  if (legacy) return legacy;
  throw handshakeVerdict(cause);
}

/** Starts with what worked last time, or with the revision that the user chose, where that is not the stateless one. */
async function openPreferred(run: Run, link: Link): Promise<HandshakeOpening | HandshakeRefused | null> {
  const { memory, settings } = run;
  if (memory?.transport === 'sse') return openLegacy(run, link, null);
  const isPinned = settings.protocolVersion !== undefined && settings.protocolVersion !== STATELESS_REVISION;
  run.olderEra = memory?.eras.length === 2 && memory.turn === 'handshake' && settings.alternateEras === true;
  if (!isPinned && !run.olderEra && memory?.eras[0] !== 'handshake') return null;

  const opened = await openHandshake(run, () => link.open(), memory?.offer ?? firstOffer(run));
  if (opened.type === 'refused' && run.olderEra) {
    // A server may retire the handshake; short of that, its clients are failing.
    if (!lacksHandshake(opened.cause)) throw handshakeVerdict(opened.cause);
    run.olderEra = false;
  }
  return opened;
}

/** Finds a way in with the fewest requests: stateless, then the handshake, then HTTP+SSE. */
export async function negotiate(run: Run, link: Link): Promise<Opening> {
  const preferred = await openPreferred(run, link);
  if (preferred?.type === 'handshake') {
    run.resumed = run.memory !== null;
    return preferred;
  }
  const first = await openEitherEra(run, link);
  if (first.type === 'declined') return fallBack(run, link, first, run.memory ? null : preferred);
  run.resumed = !preferred && first.type === 'stateless' && run.memory?.eras[0] === 'stateless';
  return first;
}
