import { isObject, type JsonObject } from '../base/json.ts';
import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import { CLIENT_INFO, listCall, readListing } from './listing.ts';
import type { Offer } from './memory.ts';
import { initializeResultFault } from './message-validators.ts';
import {
  finalVerdict,
  METHOD_NOT_FOUND,
  noCommonRevision,
  refusesRevision,
  supportedRevisions,
  survivable,
  UNSUPPORTED_VERSION,
  verdictFor,
} from './refusals.ts';
import { type Listing, type Run, readServerInfo } from './run.ts';
import { offersTools } from './stateless.ts';
import type { Channel, Link } from './transports/channel.ts';
import { HANDSHAKE_REVISIONS, STATELESS_REVISION } from './vocabulary.ts';

/** With the draft that preceded 2024-11-05, which the official SDKs still take. */
const ACCEPTED_REVISIONS: readonly string[] = [...HANDSHAKE_REVISIONS, '2024-10-07'];

export interface HandshakeOpening {
  type: 'handshake';
  channel: Channel;
  /** The result of `initialize`. */
  greeting: JsonObject;
  revision: string;
  offer: Offer;
  isLastResort?: boolean;
}

export interface HandshakeRefused {
  type: 'refused';
  cause: Refusal | NetError;
}

export function firstOffer(run: Run, hinted: readonly string[] = []): Offer {
  const pinned = run.settings.protocolVersion;
  const revision =
    HANDSHAKE_REVISIONS.find((known) => known === pinned) ??
    HANDSHAKE_REVISIONS.find((known) => hinted.includes(known));
  return { revision: revision ?? HANDSHAKE_REVISIONS[0], withHeader: false };
}

export async function initialize(channel: Channel, { revision, withHeader }: Offer, id?: number): Promise<JsonObject> {
  const params = { protocolVersion: revision, capabilities: {}, clientInfo: CLIENT_INFO };
  return (await channel.request({ method: 'initialize', params, id, revision: withHeader ? revision : null })).result();
}

/** The refusal of a server that has only 2026-07-28. */
export function pointsToStateless(cause: Refusal | NetError): boolean {
  if (!(cause instanceof Refusal)) return false;
  const supported = supportedRevisions(cause);
  return (
    supported.includes(STATELESS_REVISION) && !HANDSHAKE_REVISIONS.some((revision) => supported.includes(revision))
  );
}

/** A refusal by a server that has no handshake, as opposed to a broken one. */
export function lacksHandshake(cause: Refusal | NetError): boolean {
  return pointsToStateless(cause) || (cause instanceof Refusal && cause.rpc?.code === METHOD_NOT_FOUND);
}

function nextOffer(offer: Offer, refusal: Refusal): Offer | null {
  if (!refusesRevision(refusal) || pointsToStateless(refusal)) return null;
  const wantsHeader = /mcp-protocol-version/i.test(refusal.words) && /missing|required/i.test(refusal.words);
  if (wantsHeader) return offer.withHeader ? null : { ...offer, withHeader: true };
  const older = HANDSHAKE_REVISIONS.filter((revision) => revision < offer.revision);
  const supported = supportedRevisions(refusal);
  const revision =
    older.find((known) => supported.includes(known)) ??
    (refusal.rpc?.code === UNSUPPORTED_VERSION && supported.length > 0 ? undefined : older[0]);
  return revision ? { ...offer, revision } : null;
}

/** Sends `initialize`, stepping down through the revisions while they are refused. */
export async function openHandshake(
  run: Run,
  open: () => Channel,
  first: Offer,
): Promise<HandshakeOpening | HandshakeRefused> {
  for (let offer = first; ; ) {
    const channel = open();
    let greeting: JsonObject;
    try {
      greeting = await initialize(channel, offer);
    } catch (error) {
      const cause = survivable(error);
      const next = cause instanceof Refusal && nextOffer(offer, cause);
      if (!next) return { type: 'refused', cause };
      offer = next;
      continue;
    }
    const { protocolVersion: revision, capabilities, serverInfo } = greeting;
    if (typeof revision !== 'string' || !isObject(capabilities) || !readServerInfo(serverInfo)) {
      throw new Failure(
        'mcp_protocol_error',
        'The result of initialize lacks protocolVersion, capabilities or serverInfo.name.',
      );
    }
    if (!ACCEPTED_REVISIONS.includes(revision)) throw noCommonRevision();
    const fault = initializeResultFault(greeting);
    if (fault) run.note('initialize-result-invalid', fault);
    if (offer.withHeader) run.note('version-header-required');
    if (offer.revision !== first.revision) run.note('no-version-negotiation');
    if (revision > offer.revision) run.note('version-newer-than-offered');
    run.offer = offer;
    run.evidence.greeting = greeting;
    run.evidence.handshake = { offered: offer.revision, answered: revision };
    return { type: 'handshake', channel, greeting, revision, offer };
  }
}

export function shakeHands(
  run: Run,
  link: Link,
  hinted?: readonly string[],
): Promise<HandshakeOpening | HandshakeRefused> {
  return openHandshake(run, () => link.open(), firstOffer(run, hinted));
}

export function handshakeVerdict(cause: Refusal | NetError): Error {
  if (cause instanceof NetError) return cause;
  const verdict = verdictFor(cause, 'initialize');
  return refusesRevision(cause) && !verdict.more.status ? noCommonRevision() : verdict;
}

export function readInitializeResult(run: Run, { greeting }: HandshakeOpening): void {
  run.server = readServerInfo(greeting.serverInfo);
  run.capabilities = greeting.capabilities as JsonObject;
  if (typeof greeting.instructions === 'string') run.evidence.instructions = greeting.instructions;
}

function suggestsLostSession(refusal: Refusal, channel: Channel, link: Link): boolean {
  const status = refusal.http?.status;
  if (!channel.hasSession || status === 429 || status === 403) return false;
  const namesSession = /session|not initiali[sz]ed/i.test(refusal.words);
  return (
    (status === 404 && refusal.rpc?.code !== METHOD_NOT_FOUND) ||
    namesSession ||
    (status === 401 ? link.hasCredentials : status === 503 && refusal.rpc?.code === -32001)
  );
}

async function useSession(
  run: Run,
  link: Link,
  { channel, greeting, revision }: HandshakeOpening,
): Promise<Listing | null> {
  try {
    const status = await channel.notify({ method: 'notifications/initialized', revision });
    run.evidence.notificationStatus = status;
    if (status !== null && status !== 202) run.note(status === 204 ? 'notification-204' : 'notification-not-202');
  } catch (error) {
    if (!(error instanceof Refusal) || finalVerdict(error) || suggestsLostSession(error, channel, link)) throw error;
    run.evidence.notificationStatus = error.http?.status ?? null;
    run.note('initialized-rejected');
  }
  if (!offersTools(greeting)) return null;
  if (run.era === 'handshake') run.listStartedAt = run.deadline.elapsed();
  return readListing(run, channel, revision, await channel.request(listCall(run, revision)));
}

/** A 401 within a session is about the credential, unless `initialize` has just checked and taken that credential. */
async function initializeIsGated(link: Link, offer: Offer): Promise<boolean> {
  if (!link.hasCredentials) return false;
  return initialize(link.open({ anonymous: true }), offer).then(
    () => false,
    (error) => error instanceof Refusal && error.http?.status === 401,
  );
}

/** Finishes the handshake and reads the list, in a second session if the server loses the first. */
export async function listInSession(
  run: Run,
  link: Link,
  opening: HandshakeOpening,
  isRetry = false,
): Promise<Listing | null> {
  try {
    return await useSession(run, link, opening);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!suggestsLostSession(error, opening.channel, link)) throw verdictFor(error, 'tools/list');
    const again = isRetry ? null : await openHandshake(run, () => link.open(), opening.offer);
    if (again?.type === 'handshake') {
      const listing = await listInSession(run, link, again, true);
      run.note('session-lost');
      return listing;
    }
    const isAboutCredentials = error.http?.status === 401 && !/session/i.test(error.words);
    if (isAboutCredentials && !(await initializeIsGated(link, opening.offer))) throw verdictFor(error, 'tools/list');
    throw new Failure('mcp_protocol_error', 'The server lost the session that it had just opened.', {
      finding: 'session-lost',
    });
  }
}
