import type { CallsOutcome } from './calls/run.ts';
import { Failure, Refusal } from './failure.ts';
import { listInSession, readInitializeResult } from './handshake.ts';
import { readListing } from './listing.ts';
import { negotiate } from './negotiate.ts';
import type { Listing, ProbeState } from './probe-state.ts';
import { readSnapshot, type SnapshotReading } from './read-snapshot.ts';
import { failureFor } from './refusals.ts';
import { readDiscoverResult, type StatelessOpened } from './stateless.ts';
import { runThoroughChecks } from './thorough.ts';
import type { Link, Session } from './transports/channel.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

export interface ProtocolResult extends SnapshotReading {
  /** Null for a server without the tools capability. */
  listing: Listing | null;
  /** Null when no call is configured. */
  calls: CallsOutcome | null;
}

/** Loaded for the first check with calls and then kept, since it brings a schema validator along. */
let caller: typeof import('./calls/run.ts') | undefined;

async function makeCalls(
  state: ProbeState,
  link: Link,
  session: Session,
  listing: Listing | null,
): Promise<CallsOutcome | null> {
  const { calls } = state.settings;
  if (!calls?.length) return null;
  caller ??= await state.deadline.pauseDuring(import('./calls/run.ts'));
  return caller.runCalls(state, link, session, calls, listing);
}

async function listStateless(
  state: ProbeState,
  { channel, first, discovered, requestedAt }: StatelessOpened,
): Promise<Listing | null> {
  if (discovered) readDiscoverResult(state, discovered);
  state.session = { channel, revision: STATELESS_REVISION };
  if (!first) return null;
  state.listStartedAt = requestedAt;
  try {
    return await readListing(state, state.session, first);
  } catch (error) {
    throw error instanceof Refusal ? failureFor(error, 'tools/list') : error;
  }
}

/** The MCP part of a check, on any transport: negotiates a protocol revision, reads the snapshot and makes the calls. */
export async function connectAndList(state: ProbeState, link: Link): Promise<ProtocolResult> {
  const opening = await negotiate(state, link).catch(async (error) => {
    // A 2026-07-28 error fails the check, but clients that use only the handshake never see it, so try that too.
    const isStatelessError = error instanceof Failure && error.details.status === 'degraded' && error.details.refusal;
    if (state.settings.thorough && isStatelessError) await runThoroughChecks(state, link, null);
    throw error;
  });
  state.transport = opening.channel.transport;
  state.era = opening.type;
  state.protocolVersion = opening.type === 'stateless' ? STATELESS_REVISION : opening.revision;
  state.evidence.eras[opening.type] = 'invalid';
  if (state.resumed && state.memory) state.addFindings(state.memory.findings);
  if (state.transport === 'sse') {
    state.addFinding('legacy-sse-transport');
    // HTTP+SSE clients never POST to the URL itself, so such a redirect does not affect them.
    state.findings.delete('redirect-changes-method');
  }
  if (opening.type === 'handshake') readInitializeResult(state, opening);

  const reading = opening.type === 'stateless' ? listStateless(state, opening) : listInSession(state, link, opening);
  const listing = await reading.catch(async (error) => {
    // Clients of the other era may still be served.
    if (state.settings.thorough && error instanceof Failure && !error.details.status)
      await runThoroughChecks(state, link, opening);
    throw error;
  });
  state.listEndedAt = state.deadline.elapsed();
  state.evidence.eras[opening.type] = 'works';
  if (listing) {
    state.server ??= listing.cached.server;
    state.addFindings(listing.cached.findings);
  }
  const session = state.session as Session;
  const snapshot = await readSnapshot(state, link, session, listing);
  const calls = await makeCalls(state, link, session, listing);
  if (state.settings.thorough) await runThoroughChecks(state, link, opening);
  return { listing, calls, ...snapshot };
}
