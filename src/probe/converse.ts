import { Failure, Refusal } from './failure.ts';
import { listInSession, readInitializeResult } from './handshake.ts';
import { readListing } from './listing.ts';
import { negotiate } from './negotiate.ts';
import { verdictFor } from './refusals.ts';
import type { Listing, Run } from './run.ts';
import { learnDiscovery, type StatelessOpening } from './stateless.ts';
import { lookFurther } from './thorough.ts';
import type { Link } from './transports/channel.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

export interface Conversation {
  /** Null for a server without the tools capability. */
  listing: Listing | null;
}

async function listStateless(
  run: Run,
  { channel, first, discovered, askedAt }: StatelessOpening,
): Promise<Listing | null> {
  if (discovered) learnDiscovery(run, discovered);
  if (!first) return null;
  run.listStartedAt = askedAt;
  try {
    return await readListing(run, channel, STATELESS_REVISION, first);
  } catch (error) {
    throw error instanceof Refusal ? verdictFor(error, 'tools/list') : error;
  }
}

/** The MCP part of a check, on any transport. */
export async function converse(run: Run, link: Link): Promise<Conversation> {
  const opening = await negotiate(run, link).catch(async (error) => {
    // An error of 2026-07-28 is obeyed, but clients that know only the handshake never meet it.
    const isObeyed = error instanceof Failure && error.more.status === 'degraded' && error.more.refusal;
    if (run.settings.thorough && isObeyed) await lookFurther(run, link, null);
    throw error;
  });
  run.transport = opening.channel.transport;
  run.era = opening.type;
  run.protocolVersion = opening.type === 'stateless' ? STATELESS_REVISION : opening.revision;
  run.evidence.eras[opening.type] = 'invalid';
  if (run.resumed && run.memory) run.adopt(run.memory.findings);
  if (run.transport === 'sse') {
    run.note('legacy-sse-transport');
    // Its clients never post to the URL itself.
    run.findings.delete('redirect-changes-method');
  }
  if (opening.type === 'handshake') readInitializeResult(run, opening);

  const reading = opening.type === 'stateless' ? listStateless(run, opening) : listInSession(run, link, opening);
  const listing = await reading.catch(async (error) => {
    // Clients of the other era may still be served.
    if (run.settings.thorough && error instanceof Failure && !error.more.status) await lookFurther(run, link, opening);
    throw error;
  });
  run.listEndedAt = run.deadline.elapsed();
  run.evidence.eras[opening.type] = 'works';
  if (listing) {
    run.server ??= listing.memo.server;
    run.adopt(listing.memo.findings);
  }
  if (run.settings.thorough) await lookFurther(run, link, opening);
  return { listing };
}
