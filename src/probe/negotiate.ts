import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import {
  firstOffer,
  type HandshakeOpening,
  type HandshakeRefused,
  handshakeVerdict,
  lacksHandshake,
  openHandshake,
  pointsToStateless,
  shakeHands,
} from './handshake.ts';
import { openLastResort, openLegacy, orLastResort } from './last-resort.ts';
import type { EraOutcome } from './observation.ts';
import { outcomeOf, supportedRevisions, verdictFor } from './refusals.ts';
import type { Run } from './run.ts';
import { openStateless, type StatelessDeclined, type StatelessOpening } from './stateless.ts';
import type { Link } from './transports/channel.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

export type Opening = StatelessOpening | HandshakeOpening;

const SLOW_ANSWER_MS = 5000;

/** The handshake has worked, and the stateless request has been silent or, if `declined`, has led nowhere. */
async function chooseEra(
  run: Run,
  link: Link,
  opened: HandshakeOpening,
  declined: StatelessDeclined | null,
): Promise<Opening> {
  // The eras' lists may differ, so one that is to be compared must not change era over a cold start.
  const mayAnswer = !opened.isLastResort && (!declined || declined.cause instanceof NetError);
  const asksAgain = mayAnswer && (run.settings.thorough || run.memory?.eras[0] === 'stateless');
  const last = asksAgain ? await run.briefly(openStateless(run, link)) : declined;
  if (last?.type === 'stateless') return last;
  noteDeclined(run, last?.outcome ?? 'silent', last?.advertised);
  return opened;
}

/** The stateless request, joined by the handshake once it has been silent for a third of the timeout. */
async function openEitherEra(run: Run, link: Link): Promise<Opening | StatelessDeclined> {
  const stateless = openStateless(run, link);
  const prompt = await run.briefly(stateless);
  if (!prompt || run.deadline.elapsed() > SLOW_ANSWER_MS) run.note('slow-first-response');
  // At a crowded host the handshake would take this request's place, and a server that is only slow must start over.
  const answer = prompt ?? (link.isCrowded?.() && (await run.briefly(stateless)));
  if (answer) return answer;

  const handshake = orLastResort(run, link, shakeHands(run, link)).catch((error) => {
    if (error instanceof Failure && error.more.status === 'auth_required') throw error;
    return error instanceof Failure ? { type: 'failed' as const, failure: error } : null;
  });
  // A process that is still starting reads both requests at once, and then serves the era that `initialize` chose.
  const isStarting = link.transport === 'stdio' && run.evidence.discover === null;
  const first = await (isStarting ? handshake : Promise.race([stateless, handshake]));
  if (first?.type === 'stateless') return first;
  const second = await handshake;
  if (second?.type === 'handshake') {
    if (!isStarting) return chooseEra(run, link, second, first?.type === 'declined' ? first : null);
    if (run.evidence.discover !== 'works') noteDeclined(run, run.evidence.discover ?? 'silent');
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

function noteDeclined(run: Run, outcome: EraOutcome, advertised = false): void {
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

async function handshakeAfter(
  run: Run,
  link: Link,
  refusal: Refusal | null,
  known: HandshakeRefused | null,
): Promise<HandshakeOpening | HandshakeRefused> {
  if (refusal?.kind === 'endpoint-event') return { type: 'refused', cause: refusal };
  if (known) return known;
  const handshake = shakeHands(run, link, refusal ? supportedRevisions(refusal) : []);
  // A URL that has just answered a POST is slow, but a process may have been left hanging.
  return link.restart ? orLastResort(run, link, handshake) : handshake;
}

async function fallBack(
  run: Run,
  link: Link,
  declined: StatelessDeclined,
  known: HandshakeRefused | null,
): Promise<Opening> {
  run.evidence.eras.stateless = declined.outcome;
  const refusal = declined.cause instanceof Refusal ? declined.cause : null;
  const handshake = await handshakeAfter(run, link, refusal, known);
  if (handshake.type === 'handshake') {
    noteDeclined(run, declined.outcome, declined.advertised);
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
  const opened = declined.untyped ? null : await openLastResort(run, link, cause);
  if (!opened) throw handshakeVerdict(cause);
  if (link.restart) noteDeclined(run, declined.outcome, declined.advertised);
  return opened;
}

/** Starts with what worked last time, or with the revision that the user chose, where that is not the stateless one. */
async function openPreferred(run: Run, link: Link): Promise<HandshakeOpening | HandshakeRefused | null> {
  const { memory, settings } = run;
  if (memory?.transport === 'sse') return openLegacy(run, link, true);
  const isPinned = settings.protocolVersion !== undefined && settings.protocolVersion !== STATELESS_REVISION;
  run.olderEra = memory?.eras.length === 2 && memory.turn === 'handshake' && settings.alternateEras === true;
  if (!isPinned && !run.olderEra && memory?.eras[0] !== 'handshake') return null;

  const handshake = openHandshake(run, () => link.open(), memory?.offer ?? firstOffer(run));
  const opened = await (memory || link.restart ? handshake : orLastResort(run, link, handshake));
  if (opened.type === 'refused' && run.olderEra) {
    // A server may retire the handshake; short of that, its clients are failing.
    if (!lacksHandshake(opened.cause)) throw handshakeVerdict(opened.cause);
    run.olderEra = false;
    run.evidence.eras.handshake = 'unsupported';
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
