import { isObject, type JsonObject } from '../base/json.ts';
import type { NetError } from '../net/errors.ts';
import { statelessMeta, withCapabilityFallback } from './client.ts';
import { Failure, Refusal } from './failure.ts';
import { SERVER_INFO_KEY } from './listing.ts';
import { initializeResultFault } from './message-validators.ts';
import type { EraOutcome } from './observation.ts';
import { listRequest } from './pages.ts';
import { type ProbeState, readServerInfo } from './probe-state.ts';
import {
  METHOD_NOT_FOUND,
  noCommonRevision,
  outcomeOf,
  recoverableOrThrow,
  supportedRevisions,
  UNSUPPORTED_VERSION,
} from './refusals.ts';
import type { Channel, Link, RpcResponse } from './transports/channel.ts';
import { HANDSHAKE_REVISIONS, STATELESS_REVISION } from './vocabulary.ts';

/** The server works in 2026-07-28. `first` is null if it has no tools capability. */
export interface StatelessOpened {
  type: 'stateless';
  channel: Channel;
  first: RpcResponse | null;
  discovered: JsonObject | null;
  requestedAt: number;
}

/** The stateless request failed, and the handshake may still work. */
export interface StatelessDeclined {
  type: 'declined';
  outcome: EraOutcome;
  cause: Refusal | NetError | null;
  /** A list that lacks `resultType`. It is used only if the handshake fails too. */
  untyped: StatelessOpened | null;
  /** `server/discover` said that this revision has tools. */
  advertised: boolean;
}

/** Throws for an error that only a 2026-07-28 server gives, unless it points to a revision of the handshake. */
function throwIfStatelessError(refusal: Refusal): void {
  const code = refusal.rpc?.code;
  const details = { status: 'degraded', refusal } as const;
  if (code === -32020 || code === -32021) {
    throw new Failure('mcp_protocol_error', `The server refused the request with error ${code}.`, details);
  }
  if (code !== UNSUPPORTED_VERSION) return;
  const supported = supportedRevisions(refusal);
  if (!HANDSHAKE_REVISIONS.some((revision) => supported.includes(revision))) throw noCommonRevision(refusal);
}

/** The result of `server/discover`, if it offers 2026-07-28. */
export async function discover(state: ProbeState, channel: Channel): Promise<JsonObject | Refusal | NetError | null> {
  try {
    const send = (capabilities: JsonObject): Promise<RpcResponse> =>
      channel.request({
        method: 'server/discover',
        params: { _meta: statelessMeta(capabilities) },
        revision: STATELESS_REVISION,
        expendable: true,
      });
    const isOpening = state.era === null;
    const result = (
      await (isOpening ? withCapabilityFallback(state, send, { mayBeOlder: true }) : send(state.clientCapabilities))
    ).result();
    const isOffered = Array.isArray(result.supportedVersions) && result.supportedVersions.includes(STATELESS_REVISION);
    state.evidence.discover = isOffered && isObject(result.capabilities) ? 'works' : 'unsupported';
    return state.evidence.discover === 'works' ? result : null;
  } catch (error) {
    const cause = recoverableOrThrow(error);
    state.evidence.discover = outcomeOf(cause);
    return cause;
  }
}

export const isDiscovery = (found: JsonObject | Error | null): found is JsonObject =>
  found !== null && !(found instanceof Error);

export const offersTools = (result: JsonObject): boolean => Boolean((result.capabilities as JsonObject).tools);

export function readDiscoverResult(state: ProbeState, discovered: JsonObject): void {
  // This revision has no `serverInfo` field, so no client validates it.
  const { serverInfo, ...fields } = discovered;
  const { _meta, capabilities, instructions } = fields;
  state.capabilities = capabilities as JsonObject;
  state.server = readServerInfo((isObject(_meta) ? _meta[SERVER_INFO_KEY] : null) ?? serverInfo) ?? state.server;
  if (typeof instructions === 'string') state.evidence.instructions = instructions;
  const fault = initializeResultFault(fields);
  if (fault) state.addFinding('discover-result-invalid', fault);
}

function declined(cause: Refusal | NetError | null, advertised = false): StatelessDeclined {
  if (cause instanceof Refusal) throwIfStatelessError(cause);
  return { type: 'declined', outcome: cause ? outcomeOf(cause) : 'unsupported', cause, untyped: null, advertised };
}

/** Asks for the first page of tools in 2026-07-28. */
export async function openStateless(
  state: ProbeState,
  link: Link,
  mayBeOlder = true,
): Promise<StatelessOpened | StatelessDeclined> {
  const channel = link.open();
  const opening: StatelessOpened = { type: 'stateless', channel, first: null, discovered: null, requestedAt: 0 };
  // stdio has no status codes, so only `server/discover` makes an older server fail in a recognisable way.
  if (link.transport === 'stdio') {
    const found = await discover(state, channel);
    if (!isDiscovery(found)) return declined(found);
    opening.discovered = found;
    if (!offersTools(found)) return opening;
  }

  const call = { ...listRequest(state, 'tools', STATELESS_REVISION), expendable: true };
  opening.requestedAt = state.deadline.elapsed();
  try {
    const send = (capabilities: JsonObject): Promise<RpcResponse> =>
      channel.request({ ...call, params: { _meta: statelessMeta(capabilities) } });
    opening.first = await withCapabilityFallback(state, send, { mayBeOlder: mayBeOlder && !opening.discovered });
  } catch (error) {
    const cause = recoverableOrThrow(error);
    if (opening.discovered || !(cause instanceof Refusal) || cause.rpc?.code !== METHOD_NOT_FOUND) {
      return declined(cause, opening.discovered !== null);
    }
    const found = await discover(state, channel);
    if (!isDiscovery(found) || offersTools(found)) return declined(cause, isDiscovery(found));
    return { ...opening, discovered: found };
  }

  if (opening.first.digest === call.knownDigest || opening.discovered) return opening;
  const { resultType, ttlMs, cacheScope, tools } = opening.first.result();
  // No older server knows these fields, so any of them shows which revision was meant.
  if ((resultType ?? ttlMs ?? cacheScope) !== undefined) return opening;
  return { ...declined(null), outcome: 'invalid', untyped: Array.isArray(tools) ? opening : null };
}
