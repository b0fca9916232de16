import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { once } from '../../base/memo.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Refusal, type RpcError } from '../failure.ts';
import type { ProbeState } from '../probe-state.ts';
import type { Transport } from '../vocabulary.ts';

export interface RpcRequest {
  method: string;
  params?: JsonObject;
  /** For the `MCP-Protocol-Version` header. */
  revision: string | null;
  /** The digest of the response that this request got in the last check. */
  knownDigest?: string;
  /** Overrides the channel's own id counter, which starts at 1. */
  id?: number | string;
  /** The check does not depend on the response, so the request may be cancelled to free a slot. */
  expendable?: boolean;
  /** Further HTTP headers, with names in lower case. Other transports ignore them. */
  headers?: HeaderMap;
  /** It may have side effects, so it is not resent on a stale connection and follows no redirect. */
  once?: boolean;
}

/** A request that waits for its reply. */
export interface PendingRequest {
  id: number | string;
  call: RpcRequest;
}

export interface RpcResponse {
  digest: string;
  /** Parses the response, if that was deferred because its digest was known. */
  result(): JsonObject;
}

/** One session with a server. Requests reject with a `Refusal`, a `Failure` or a `NetError`. */
export interface Channel {
  readonly transport: Transport;
  readonly hasSession: boolean;
  request(call: RpcRequest): Promise<RpcResponse>;
  /** Resolves to the HTTP status, or null on a transport where it has no meaning. */
  notify(call: RpcRequest): Promise<number | null>;
  /** Gives up the requests that have no reply yet, which then reject, and tells the server to stop working on them. */
  cancelPending(): Promise<void>;
}

/** A channel that is ready for requests. */
export interface Session {
  channel: Channel;
  revision: string;
}

export interface ChannelOptions {
  /** Send no credentials. */
  anonymous?: boolean;
  /** Further HTTP headers for each request, with names in lower case. */
  headers?: HeaderMap;
}

/** Opens channels to one server. */
export interface Link {
  readonly transport: Transport;
  readonly hasCredentials: boolean;
  open(options?: ChannelOptions): Channel;
  /** Whether another request would have to wait for a slot at the host, or cancel one of ours to get it. */
  isHostAtLimit?(): boolean;
  /** Whether a redirect has led to another origin than the one that was given. */
  hasLeftOrigin?(): boolean;
  /** Opens the HTTP+SSE transport. Absent on stdio. */
  openEventStream?(): Promise<Channel>;
  closeEventStream?(): void;
  /** Starts a second process of a stdio server beside the first. Later calls return null. */
  restart?(): Channel | null;
}

export function encode(call: RpcRequest, id?: number | string): string {
  return JSON.stringify({ jsonrpc: '2.0', id, method: call.method, params: call.params });
}

export function cancellationOf({ id, call }: PendingRequest): RpcRequest {
  const params = { requestId: id, reason: 'The check ran out of time.' };
  return { method: 'notifications/cancelled', params, revision: call.revision };
}

function answerTo(state: ProbeState, method: Json | undefined): JsonObject {
  const offered = state.clientCapabilities;
  if (method === 'ping') return { result: {} };
  if (method === 'roots/list' && offered.roots) return { result: { roots: [] } };
  if (method === 'elicitation/create' && offered.elicitation) return { result: { action: 'cancel' } };
  if (method === 'sampling/createMessage' && offered.sampling) return { error: { code: -1, message: 'Declined' } };
  return { error: { code: -32601, message: 'Method not found' } };
}

/** A check has no user, model or files, so it declines whatever the server asks of those. */
export function encodeReplyTo(state: ProbeState, { id, method }: JsonObject): string {
  if (method === 'elicitation/create' || method === 'sampling/createMessage') state.inputRequest = method;
  return JSON.stringify({ jsonrpc: '2.0', id, ...answerTo(state, method) });
}

export function readRpcError(message: unknown): RpcError | null {
  if (!isObject(message) || !isObject(message.error)) return null;
  if (message.jsonrpc === undefined && !('id' in message)) return null;
  const { code, message: text, data } = message.error;
  return { code: typeof code === 'number' ? code : null, message: typeof text === 'string' ? text : '', data };
}

export type Incoming =
  | { type: 'reply'; id: Json | undefined; outcome: RpcResponse | Refusal }
  | { type: 'request'; message: JsonObject }
  | { type: 'notification' }
  | { type: 'junk'; isJson: boolean };

export const isBatch = (text: string): boolean => /^\s*\[/.test(text);

/** Some servers answer a single request with a batch. */
function unbatch(value: unknown): unknown {
  return Array.isArray(value) ? value.find((item) => isObject(item) && !('method' in item)) : value;
}

/** Reads a message of an event stream or of stdio. Clients hand those to a JSON parser as they are. */
export function readStreamed(state: ProbeState, text: string, expected: PendingRequest | undefined): Incoming {
  const incoming = readMessage(state, text.replace(/^\ufeff/, ''), expected);
  if (incoming.type === 'reply' && (text.startsWith('\ufeff') || isBatch(text)))
    state.addFinding('stream-message-wrapped');
  return incoming;
}

const resultIn = (text: string): JsonObject => (unbatch(JSON.parse(text)) as JsonObject).result as JsonObject;

/** Separate functions, so that a response's closure keeps either its text or its parsed value in memory, never both. */
const parsedResponse = (digest: string, result: JsonObject): RpcResponse => ({ digest, result: () => result });
const lazyResponse = (digest: string, text: string): RpcResponse => ({ digest, result: once(() => resultIn(text)) });

/** Reads one message. If its digest is the one that `expected` got last time, it is accepted without being parsed. */
export function readMessage(state: ProbeState, raw: string, expected: PendingRequest | undefined): Incoming {
  const text = state.redact(raw);
  state.trace?.(`< ${text.slice(0, 2000)}`);
  const digest = expected?.call.knownDigest && state.sha256(text);
  if (digest && digest === expected.call.knownDigest) {
    return { type: 'reply', id: expected.id, outcome: lazyResponse(digest, text) };
  }

  const value = state.json.parse(text);
  const message = unbatch(value);
  if (!isObject(message)) return { type: 'junk', isJson: value !== undefined };
  if (typeof message.method === 'string' && message.jsonrpc === '2.0') {
    return message.id === undefined ? { type: 'notification' } : { type: 'request', message };
  }
  const error = readRpcError(message);
  if (error) return { type: 'reply', id: message.id, outcome: new Refusal('rpc-error', error) };
  if (message.jsonrpc === undefined && !('id' in message && 'result' in message)) return { type: 'junk', isJson: true };
  const { result } = message;
  if (message.jsonrpc !== '2.0' || !isObject(result))
    return { type: 'reply', id: message.id, outcome: new Refusal('malformed') };
  if (Object.keys(message).length > 3) state.addFinding('reply-extra-members');
  // A cursor must be sent back unredacted.
  if (result.nextCursor && text !== raw) result.nextCursor = resultIn(raw).nextCursor ?? null;
  return { type: 'reply', id: message.id, outcome: parsedResponse(digest || state.sha256(text), result) };
}

export function matchesId(state: ProbeState, given: Json | undefined, id: number | string): boolean {
  if (given === id || given !== String(id)) return given === id;
  state.addFinding('id-type-changed');
  return true;
}
