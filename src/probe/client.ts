import type { JsonObject } from '../base/json.ts';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import { Refusal } from './failure.ts';
import type { ProbeState } from './probe-state.ts';
import { INTERNAL_ERROR, METHOD_NOT_FOUND, refusesRevision } from './refusals.ts';
import { STATELESS_REVISION } from './vocabulary.ts';

// What a check tells the server about itself.

export const CLIENT_INFO = { name: PRODUCT_NAME, version: PRODUCT_VERSION };
export const FULL_CAPABILITIES: JsonObject = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

/** The `_meta` that every 2026-07-28 request carries. */
export function statelessMeta(capabilities: JsonObject): JsonObject {
  return {
    'io.modelcontextprotocol/protocolVersion': STATELESS_REVISION,
    'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
}

/** Like the official clients, it sends no empty `params`, which some servers refuse. */
export function paramsIn(revision: string, capabilities: JsonObject, params?: JsonObject): JsonObject | undefined {
  return revision === STATELESS_REVISION ? { _meta: statelessMeta(capabilities), ...params } : params;
}

const INVALID_PARAMS = -32602;

interface FallbackOptions {
  /** False where a request that succeeded cannot be sent again. */
  canRepeat?: boolean;
  /** The server may be of the older era, in which case it refuses this request whatever is offered. */
  mayBeOlder?: boolean;
}

/** Whether this is how servers answer capabilities that they cannot parse. */
function mayRefuseCapabilities(error: unknown, mayBeOlder: boolean): boolean {
  if (!(error instanceof Refusal) || refusesRevision(error)) return false;
  const { rpc, http, serverMessage } = error;
  const status = http?.status ?? 200;
  if (status === 422 || status === 500) return true;
  if (rpc?.code === METHOD_NOT_FOUND || (status !== 400 && !(status === 200 && rpc))) return false;
  const isAboutParams = rpc?.code === INVALID_PARAMS || rpc?.code === INTERNAL_ERROR;
  return !mayBeOlder || isAboutParams || /capabilit|elicitation|sampling|roots/i.test(serverMessage);
}

/**
 * Sends an opening request, and again without the offered capabilities if the server refuses it. A server may list
 * fewer tools then, which would look like drift, so the refusal must happen a second time to count.
 */
export async function withCapabilityFallback<T>(
  state: ProbeState,
  send: (capabilities: JsonObject) => Promise<T>,
  { canRepeat = true, mayBeOlder = false }: FallbackOptions,
): Promise<T> {
  const offered = state.clientCapabilities;
  if (offered !== FULL_CAPABILITIES) return send(offered);
  try {
    return await send(offered);
  } catch (error) {
    if (!mayRefuseCapabilities(error, mayBeOlder)) throw error;
    const plain = await send({});
    // If the offer works now, the first refusal was an ordinary failure.
    const again = canRepeat ? await send(offered).catch((second: unknown) => second) : error;
    if (!mayRefuseCapabilities(again, mayBeOlder)) throw again instanceof Error ? again : error;
    state.clientCapabilities = {};
    state.addFinding('client-capabilities-refused');
    return plain;
  }
}
