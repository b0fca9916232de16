import { isObject, type JsonObject } from '../base/json.ts';
import type { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import { listCall, SERVER_INFO_KEY, STATELESS_META } from './listing.ts';
import { initializeResultFault } from './message-validators.ts';
import type { EraOutcome } from './observation.ts';
import {
  METHOD_NOT_FOUND,
  noCommonRevision,
  outcomeOf,
  supportedRevisions,
  survivable,
  UNSUPPORTED_VERSION,
} from './refusals.ts';
import { type Run, readServerInfo } from './run.ts';
import type { Answer, Channel, Link } from './transports/channel.ts';
import { HANDSHAKE_REVISIONS, STATELESS_REVISION } from './vocabulary.ts';

/** The server works in 2026-07-28. `first` is null if it has no tools capability. */
export interface StatelessOpening {
  type: 'stateless';
  channel: Channel;
  first: Answer | null;
  discovered: JsonObject | null;
  askedAt: number;
}

/** The stateless request led nowhere, and the handshake may still work. */
export interface StatelessDeclined {
  type: 'declined';
  outcome: EraOutcome;
  cause: Refusal | NetError | null;
  /** A list that lacks `resultType`: the best there is if the handshake fails too. */
  untyped: StatelessOpening | null;
  /** `server/discover` said that this revision has tools. */
  advertised: boolean;
}

/** Throws for an error that only a 2026-07-28 server gives, unless it points to a revision of the handshake. */
function obey(refusal: Refusal): void {
  const code = refusal.rpc?.code;
  const more = { status: 'degraded', refusal } as const;
  if (code === -32020 || code === -32021) {
    throw new Failure('mcp_protocol_error', `The server refused the request with error ${code}.`, more);
  }
  if (code !== UNSUPPORTED_VERSION) return;
  const supported = supportedRevisions(refusal);
  if (!HANDSHAKE_REVISIONS.some((revision) => supported.includes(revision))) throw noCommonRevision(refusal);
}

/** The result of `server/discover`, if it offers 2026-07-28. */
export async function discover(run: Run, channel: Channel): Promise<JsonObject | Refusal | NetError | null> {
  try {
    const call = {
      method: 'server/discover',
      params: { _meta: STATELESS_META },
      revision: STATELESS_REVISION,
      expendable: true,
    };
    const result = (await channel.request(call)).result();
    const isOffered = Array.isArray(result.supportedVersions) && result.supportedVersions.includes(STATELESS_REVISION);
    run.evidence.discover = isOffered && isObject(result.capabilities) ? 'works' : 'unsupported';
    return run.evidence.discover === 'works' ? result : null;
  } catch (error) {
    const cause = survivable(error);
    run.evidence.discover = outcomeOf(cause);
    return cause;
  }
}

export const isDiscovery = (found: JsonObject | Error | null): found is JsonObject =>
  found !== null && !(found instanceof Error);

export const offersTools = (greeting: JsonObject): boolean => Boolean((greeting.capabilities as JsonObject).tools);

export function learnDiscovery(run: Run, discovered: JsonObject): void {
  // This revision has no `serverInfo` member, so no client minds its form.
  const { serverInfo, ...greeting } = discovered;
  const { _meta, capabilities, instructions } = greeting;
  run.capabilities = capabilities as JsonObject;
  run.server = readServerInfo((isObject(_meta) ? _meta[SERVER_INFO_KEY] : null) ?? serverInfo) ?? run.server;
  if (typeof instructions === 'string') run.evidence.instructions = instructions;
  const fault = initializeResultFault(greeting);
  if (fault) run.note('discover-result-invalid', fault);
}

function declined(cause: Refusal | NetError | null, advertised = false): StatelessDeclined {
  if (cause instanceof Refusal) obey(cause);
  return { type: 'declined', outcome: cause ? outcomeOf(cause) : 'unsupported', cause, untyped: null, advertised };
}

/** Asks for the first page of tools in 2026-07-28. */
export async function openStateless(run: Run, link: Link): Promise<StatelessOpening | StatelessDeclined> {
  const channel = link.open();
  const opening: StatelessOpening = { type: 'stateless', channel, first: null, discovered: null, askedAt: 0 };
  // Without status codes, only `server/discover` makes an older server fail in a way that can be told.
  if (link.transport === 'stdio') {
    const found = await discover(run, channel);
    if (!isDiscovery(found)) return declined(found);
    opening.discovered = found;
    if (!offersTools(found)) return opening;
  }

  const call = { ...listCall(run, STATELESS_REVISION), expendable: true };
  opening.askedAt = run.deadline.elapsed();
  try {
    opening.first = await channel.request(call);
  } catch (error) {
    const cause = survivable(error);
    if (opening.discovered || !(cause instanceof Refusal) || cause.rpc?.code !== METHOD_NOT_FOUND) {
      return declined(cause, opening.discovered !== null);
    }
    const found = await discover(run, channel);
    if (!isDiscovery(found) || offersTools(found)) return declined(cause, isDiscovery(found));
    return { ...opening, discovered: found };
  }

  if (opening.first.digest === call.knownDigest || opening.discovered) return opening;
  const { resultType, ttlMs, cacheScope, tools } = opening.first.result();
  // No older server knows these fields, so any of them shows which revision was meant.
  if ((resultType ?? ttlMs ?? cacheScope) !== undefined) return opening;
  return { ...declined(null), outcome: 'invalid', untyped: Array.isArray(tools) ? opening : null };
}
