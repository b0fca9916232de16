import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { once } from '../../base/memo.ts';
import { Refusal, type RpcError } from '../failure.ts';
import type { Run } from '../run.ts';
import type { Transport } from '../vocabulary.ts';

export interface Call {
  method: string;
  params?: JsonObject;
  /** For the `MCP-Protocol-Version` header. */
  revision: string | null;
  /** The digest of the answer that this call got last time. */
  knownDigest?: string;
  /** In place of the channel's own count, which starts at 1. */
  id?: number;
  /** The check can do without this answer. */
  expendable?: boolean;
}

/** A request that waits for its reply. */
export interface Expected {
  id: number;
  call: Call;
}

export interface Answer {
  digest: string;
  /** Parses the answer, if that was put off because its digest was known. */
  result(): JsonObject;
}

/** One conversation with a server. Calls reject with a `Refusal`, a `Failure` or a `NetError`. */
export interface Channel {
  readonly transport: Transport;
  readonly hasSession: boolean;
  request(call: Call): Promise<Answer>;
  /** Resolves to the HTTP status, where it tells something. */
  notify(call: Call): Promise<number | null>;
}

/** The ways of reaching one server. */
export interface Link {
  readonly transport: Transport;
  readonly hasCredentials: boolean;
  open(options?: { anonymous: boolean }): Channel;
  /** Whether a further request would have to wait for a place at the host, or take that of one of ours. */
  isCrowded?(): boolean;
  /** Opens the HTTP+SSE transport, where there is such a thing. */
  openEventStream?(): Promise<Channel>;
  closeEventStream?(): void;
  /** Starts a stdio server anew, beside the first. Null after once. */
  restart?(): Channel | null;
}

export function encode(call: Call, id?: number): string {
  return JSON.stringify({ jsonrpc: '2.0', id, method: call.method, params: call.params });
}

/** We declare no capabilities, so a server may ask us for nothing but a ping. */
export function encodeReplyTo(request: JsonObject): string {
  const outcome = request.method === 'ping' ? { result: {} } : { error: { code: -32601, message: 'Method not found' } };
  return JSON.stringify({ jsonrpc: '2.0', id: request.id, ...outcome });
}

export function readRpcError(message: unknown): RpcError | null {
  if (!isObject(message) || !isObject(message.error)) return null;
  if (message.jsonrpc === undefined && !('id' in message)) return null;
  const { code, message: text, data } = message.error;
  return { code: typeof code === 'number' ? code : null, message: typeof text === 'string' ? text : '', data };
}

export type Incoming =
  | { type: 'reply'; id: Json | undefined; outcome: Answer | Refusal }
  | { type: 'request'; message: JsonObject }
  | { type: 'notification' }
  | { type: 'junk'; isJson: boolean };

export const isBatch = (text: string): boolean => /^\s*\[/.test(text);

/** Some servers answer a single request with a batch. */
function unbatch(value: unknown): unknown {
  return Array.isArray(value) ? value.find((item) => isObject(item) && !('method' in item)) : value;
}

/** Reads a message of an event stream or of stdio. Clients hand those to a JSON parser as they are. */
export function readStreamed(run: Run, text: string, expected: Expected | undefined): Incoming {
  const incoming = readMessage(run, text.replace(/^\ufeff/, ''), expected);
  if (incoming.type === 'reply' && (text.startsWith('\ufeff') || isBatch(text))) run.note('stream-message-wrapped');
  return incoming;
}

const resultIn = (text: string): JsonObject => (unbatch(JSON.parse(text)) as JsonObject).result as JsonObject;

/** These two stand apart so that an answer keeps either its text or its value in memory, and never both. */
const parsedAnswer = (digest: string, result: JsonObject): Answer => ({ digest, result: () => result });
const unparsedAnswer = (digest: string, text: string): Answer => ({ digest, result: once(() => resultIn(text)) });

/** Reads one message. One that has the digest of a known answer to `expected` is taken for it without being parsed. */
export function readMessage(run: Run, raw: string, expected: Expected | undefined): Incoming {
  const text = run.redact(raw);
  run.trace?.(`< ${text.slice(0, 2000)}`);
  const digest = expected?.call.knownDigest && run.sha256(text);
  if (digest && digest === expected.call.knownDigest) {
    return { type: 'reply', id: expected.id, outcome: unparsedAnswer(digest, text) };
  }

  const value = run.json.parse(text);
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
  if (Object.keys(message).length > 3) run.note('reply-extra-members');
  // A cursor must go back as it came.
  if (result.nextCursor && text !== raw) result.nextCursor = resultIn(raw).nextCursor ?? null;
  return { type: 'reply', id: message.id, outcome: parsedAnswer(digest || run.sha256(text), result) };
}

export function matchesId(run: Run, given: Json | undefined, id: number): boolean {
  if (given !== String(id)) return given === id;
  run.note('id-type-changed');
  return true;
}
