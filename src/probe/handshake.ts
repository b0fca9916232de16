import { isObject, type JsonObject } from '../base/json.ts';
import { NetError } from '../net/errors.ts';
import { CLIENT_INFO, withCapabilityFallback } from './client.ts';
import { Failure, Refusal } from './failure.ts';
import { readListing } from './listing.ts';
import type { VersionOffer } from './memory.ts';
import { initializeResultFault } from './message-validators.ts';
import { type Listing, type ProbeState, readServerInfo } from './probe-state.ts';
import {
  failureFor,
  finalFailure,
  METHOD_NOT_FOUND,
  noCommonRevision,
  recoverableOrThrow,
  refusesRevision,
  supportedRevisions,
  UNSUPPORTED_VERSION,
} from './refusals.ts';
import { offersTools } from './stateless.ts';
import type { Channel, Link } from './transports/channel.ts';
import { HANDSHAKE_REVISIONS, STATELESS_REVISION } from './vocabulary.ts';

/** Includes the draft that preceded 2024-11-05, which the official SDKs still accept. */
const ACCEPTED_REVISIONS: readonly string[] = [...HANDSHAKE_REVISIONS, '2024-10-07'];

export interface HandshakeOpened {
  type: 'handshake';
  channel: Channel;
  /** The result of `initialize`. */
  initializeResult: JsonObject;
  revision: string;
  offer: VersionOffer;
  isFallback?: boolean;
}

export interface HandshakeRefused {
  type: 'refused';
  cause: Refusal | NetError;
}

export function firstOffer(state: ProbeState, hinted: readonly string[] = []): VersionOffer {
  const pinned = state.settings.protocolVersion;
  const revision =
    HANDSHAKE_REVISIONS.find((known) => known === pinned) ??
    HANDSHAKE_REVISIONS.find((known) => hinted.includes(known));
  return { revision: revision ?? HANDSHAKE_REVISIONS[0], withHeader: false };
}

export async function initialize(
  channel: Channel,
  { revision, withHeader }: VersionOffer,
  id?: number,
  capabilities: JsonObject = {},
): Promise<JsonObject> {
  const params = { protocolVersion: revision, capabilities, clientInfo: CLIENT_INFO };
  return (await channel.request({ method: 'initialize', params, id, revision: withHeader ? revision : null })).result();
}

function initializeWithFallback(
  state: ProbeState,
  open: () => Channel,
  offer: VersionOffer,
): Promise<Pick<HandshakeOpened, 'channel' | 'initializeResult'>> {
  let unused: Channel | null = open();
  // The other transports have one session for each stream or process, which cannot be initialized twice.
  const canRepeat = unused.transport === 'streamable-http';
  const send = async (capabilities: JsonObject): ReturnType<typeof initializeWithFallback> => {
    const channel = unused ?? open();
    unused = null;
    return { channel, initializeResult: await initialize(channel, offer, undefined, capabilities) };
  };
  return withCapabilityFallback(state, send, { canRepeat });
}

/** Whether the refusal says that the server supports only 2026-07-28. */
export function pointsToStateless(cause: Refusal | NetError): boolean {
  if (!(cause instanceof Refusal)) return false;
  const supported = supportedRevisions(cause);
  return (
    supported.includes(STATELESS_REVISION) && !HANDSHAKE_REVISIONS.some((revision) => supported.includes(revision))
  );
}

/** Whether the refusal shows that the server does not implement the handshake, as opposed to having a broken one. */
export function lacksHandshake(cause: Refusal | NetError): boolean {
  return pointsToStateless(cause) || (cause instanceof Refusal && cause.rpc?.code === METHOD_NOT_FOUND);
}

function nextOffer(offer: VersionOffer, refusal: Refusal): VersionOffer | null {
  if (!refusesRevision(refusal) || pointsToStateless(refusal)) return null;
  const wantsHeader =
    /mcp-protocol-version/i.test(refusal.serverMessage) && /missing|required/i.test(refusal.serverMessage);
  if (wantsHeader) return offer.withHeader ? null : { ...offer, withHeader: true };
  const older = HANDSHAKE_REVISIONS.filter((revision) => revision < offer.revision);
  const supported = supportedRevisions(refusal);
  const revision =
    older.find((known) => supported.includes(known)) ??
    (refusal.rpc?.code === UNSUPPORTED_VERSION && supported.length > 0 ? undefined : older[0]);
  return revision ? { ...offer, revision } : null;
}

/** Sends `initialize`, and retries with older revisions for as long as the offered one is refused. */
export async function openHandshake(
  state: ProbeState,
  open: () => Channel,
  first: VersionOffer,
): Promise<HandshakeOpened | HandshakeRefused> {
  for (let offer = first; ; ) {
    let opened: Pick<HandshakeOpened, 'channel' | 'initializeResult'>;
    try {
      opened = await initializeWithFallback(state, open, offer);
    } catch (error) {
      const cause = recoverableOrThrow(error);
      const next = cause instanceof Refusal && nextOffer(offer, cause);
      if (!next) return { type: 'refused', cause };
      offer = next;
      continue;
    }
    const { channel, initializeResult } = opened;
    const { protocolVersion: revision, capabilities, serverInfo } = initializeResult;
    if (typeof revision !== 'string' || !isObject(capabilities) || !readServerInfo(serverInfo)) {
      throw new Failure(
        'mcp_protocol_error',
        'The result of initialize lacks protocolVersion, capabilities or serverInfo.name.',
      );
    }
    if (!ACCEPTED_REVISIONS.includes(revision)) {
      state.evidence.unknownRevision = true;
      throw noCommonRevision();
    }
    const fault = initializeResultFault(initializeResult);
    if (fault) state.addFinding('initialize-result-invalid', fault);
    if (offer.withHeader) state.addFinding('version-header-required');
    if (offer.revision !== first.revision) state.addFinding('no-version-negotiation');
    if (revision > offer.revision) state.addFinding('version-newer-than-offered');
    state.offer = offer;
    state.evidence.greeting = initializeResult;
    state.evidence.handshake = { offered: offer.revision, answered: revision };
    return { type: 'handshake', channel, initializeResult, revision, offer };
  }
}

export function startHandshake(
  state: ProbeState,
  link: Link,
  hinted?: readonly string[],
): Promise<HandshakeOpened | HandshakeRefused> {
  return openHandshake(state, () => link.open(), firstOffer(state, hinted));
}

export function handshakeFailure(cause: Refusal | NetError): Error {
  if (cause instanceof NetError) return cause;
  const failure = failureFor(cause, 'initialize');
  return refusesRevision(cause) && !failure.details.status ? noCommonRevision() : failure;
}

export function readInitializeResult(state: ProbeState, { initializeResult }: HandshakeOpened): void {
  state.server = readServerInfo(initializeResult.serverInfo);
  state.capabilities = initializeResult.capabilities as JsonObject;
  if (typeof initializeResult.instructions === 'string') state.evidence.instructions = initializeResult.instructions;
}

function suggestsLostSession(refusal: Refusal, channel: Channel, link: Link): boolean {
  const status = refusal.http?.status;
  if (!channel.hasSession || status === 429 || status === 403) return false;
  const namesSession = /session|not initiali[sz]ed/i.test(refusal.serverMessage);
  return (
    (status === 404 && refusal.rpc?.code !== METHOD_NOT_FOUND) ||
    namesSession ||
    (status === 401 ? link.hasCredentials : status === 503 && refusal.rpc?.code === -32001)
  );
}

async function useSession(
  state: ProbeState,
  link: Link,
  { channel, initializeResult, revision }: HandshakeOpened,
): Promise<Listing | null> {
  try {
    const status = await channel.notify({ method: 'notifications/initialized', revision });
    state.evidence.notificationStatus = status;
    if (status !== null && status !== 202)
      state.addFinding(status === 204 ? 'notification-204' : 'notification-not-202');
  } catch (error) {
    if (!(error instanceof Refusal) || finalFailure(error) || suggestsLostSession(error, channel, link)) throw error;
    state.evidence.notificationStatus = error.http?.status ?? null;
    state.addFinding('initialized-rejected');
  }
  const session = { channel, revision };
  if (state.era === 'handshake') state.session = session;
  if (!offersTools(initializeResult)) return null;
  if (state.era === 'handshake') state.listStartedAt = state.deadline.elapsed();
  return readListing(state, session);
}

/**
 * Whether `initialize` without credentials gets a 401. If so, the server has just accepted our credentials, and a later
 * 401 means a lost session.
 */
async function initializeRequiresAuth(link: Link, offer: VersionOffer): Promise<boolean> {
  if (!link.hasCredentials) return false;
  return initialize(link.open({ anonymous: true }), offer).then(
    () => false,
    (error) => error instanceof Refusal && error.http?.status === 401,
  );
}

/** Finishes the handshake and reads the list, in a second session if the server loses the first. */
export async function listInSession(
  state: ProbeState,
  link: Link,
  opening: HandshakeOpened,
  isRetry = false,
): Promise<Listing | null> {
  try {
    return await useSession(state, link, opening);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!suggestsLostSession(error, opening.channel, link)) throw failureFor(error, 'tools/list');
    const again = isRetry ? null : await openHandshake(state, () => link.open(), opening.offer);
    if (again?.type === 'handshake') {
      const listing = await listInSession(state, link, again, true);
      state.addFinding('session-lost');
      return listing;
    }
    const isAboutCredentials = error.http?.status === 401 && !/session/i.test(error.serverMessage);
    if (isAboutCredentials && !(await initializeRequiresAuth(link, opening.offer)))
      throw failureFor(error, 'tools/list');
    throw new Failure('mcp_protocol_error', 'The server lost the session that it had just opened.', {
      finding: 'session-lost',
    });
  }
}
