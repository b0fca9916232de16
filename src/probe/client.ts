import type { JsonObject } from '../base/json.ts';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import { Refusal } from './failure.ts';
import type { ProbeState } from './probe-state.ts';
import { refusesRevision } from './refusals.ts';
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
const INTERNAL_ERROR = -32603;

/** Whether this is how servers answer capabilities that they cannot parse. */
function mayRefuseCapabilities(error: unknown): error is Refusal {
  if (!(error instanceof Refusal) || refusesRevision(error)) return false;
  const status = error.http?.status ?? 200;
  if (![200, 400, 422, 500].includes(status)) return false;
  return (
    status > 400 ||
    error.rpc?.code === INVALID_PARAMS ||
    error.rpc?.code === INTERNAL_ERROR ||
    /capabilit|elicitation|sampling|roots|unrecognized|unknown field|invalid message/i.test(error.serverMessage)
  );
}

/**
 * Sends an opening request, and again without the offered capabilities if the server refuses it. A server may list
 * fewer tools then, which would look like drift, so the refusal must happen a second time to count. `canRepeat` is false
 * where a request that succeeded cannot be sent again.
 */
export async function withCapabilityFallback<T>(
  state: ProbeState,
  send: (capabilities: JsonObject) => Promise<T>,
  canRepeat = true,
): Promise<T> {
  const offered = state.clientCapabilities;
  if (offered !== FULL_CAPABILITIES) return send(offered);
  try {
    return await send(offered);
  } catch (error) {
    if (!mayRefuseCapabilities(error)) throw error;
    const plain = await send({});
    // If the offer works now, the first refusal was an ordinary failure.
    const again = canRepeat ? await send(offered).catch((second: unknown) => second) : error;
    if (!mayRefuseCapabilities(again)) throw error;
    state.clientCapabilities = {};
    state.addFinding('client-capabilities-refused');
    return plain;
  }
}
