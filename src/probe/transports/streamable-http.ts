import type { EventSourceMessage } from 'eventsource-parser';
import { sleep } from '../../base/time.ts';
import { NetError } from '../../net/errors.ts';
import { decodeChunks, type Exchange } from '../../net/exchange.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Refusal } from '../failure.ts';
import { MAX_SERVER_REQUESTS } from '../limits.ts';
import type { ProbeState } from '../probe-state.ts';
import { recoverableOrThrow } from '../refusals.ts';
import { STATELESS_REVISION } from '../vocabulary.ts';
import {
  type Channel,
  type ChannelOptions,
  cancellationOf,
  encode,
  encodeReplyTo,
  type Incoming,
  isBatch,
  matchesId,
  type PendingRequest,
  type RpcRequest,
  type RpcResponse,
  readMessage,
  readStreamed,
} from './channel.ts';
import { readEvents } from './event-stream.ts';
import type { HttpEndpoint } from './http-endpoint.ts';
import { readJsonBody, readRefusal } from './http-reply.ts';
import { ReplyStream } from './reply-stream.ts';

/** The minimum wait before a stream is resumed grows by this much with each attempt. */
const RESUME_STEP_MS = 100;
const MAX_CONFLICTS = 3;
const HEADER_TEXT = /^[\x20-\x7e]+$/;
const TWO_TYPES = /,[^",]*$/;

/** What is needed to resume the event stream of one request. */
interface Resumption {
  lastEventId: string;
  retryMs: number;
  attempts: number;
}

function readEvent(
  state: ProbeState,
  { event = 'message', data }: EventSourceMessage,
  expected: PendingRequest,
): Incoming | null {
  if (event === 'endpoint') return { type: 'reply', id: null, outcome: new Refusal('endpoint-event') };
  return event === 'message' && data !== '' ? readStreamed(state, data, expected) : null;
}

export class StreamableChannel implements Channel {
  readonly transport = 'streamable-http';
  private lastId = 0;
  private session: { id: string; url: URL } | null = null;
  private revision: string | null = null;
  /** An `initialize` whose status has not come yet. */
  opening: Promise<unknown> | null = null;
  private serverRequests = 0;
  private replyStream: Promise<ReplyStream | null> | null = null;
  /** Each request that has no reply yet, with the headers of its HTTP request, which identify that. */
  private readonly pending = new Map<PendingRequest, HeaderMap>();
  /** Tells an oversized MCP reply, which is `degraded`, from an oversized anything else. */
  private beganAsMcp = (): boolean => false;

  constructor(
    private readonly http: HttpEndpoint,
    private readonly options: ChannelOptions,
  ) {}

  get hasSession(): boolean {
    return this.session !== null;
  }

  async request(call: RpcRequest): Promise<RpcResponse> {
    const expected = { id: call.id ?? ++this.lastId, call };
    try {
      return await this.exchange(expected);
    } finally {
      this.pending.delete(expected);
    }
  }

  /** In 2026-07-28 closing the stream cancels a request. Before that it does not, so a notification is sent too. */
  async cancelPending(): Promise<void> {
    const { state, client } = this.http;
    const cancelled = [...this.pending];
    this.pending.clear();
    client.drop((request) => cancelled.some(([, headers]) => headers === request.headers));
    if (this.revision === STATELESS_REVISION) return;
    const notices = cancelled.map(([request]) => this.notify(cancellationOf(request)));
    await state.waitUpTo(Promise.allSettled(notices), state.cancelWaitMs);
  }

  private async exchange(expected: PendingRequest): Promise<RpcResponse> {
    const { call } = expected;
    const replyStream = this.replyStream && (await this.replyStream);
    replyStream?.expect(expected.id);
    const posted = this.post(encode(call, expected.id), call, expected);
    if (call.method === 'initialize') this.opening = posted;
    const reply = await posted.finally(() => {
      this.opening = null;
    });
    if (reply.status >= 300) throw await readRefusal(this.http.state, reply, 'http');
    try {
      const isStream = reply.contentType === 'text/event-stream';
      const response = await (isStream ? this.readStream(reply, expected) : this.readJson(reply, expected));
      if (reply.status === 202) this.http.state.addFinding('reply-with-202');
      if (TWO_TYPES.test(reply.headers['content-type'] ?? '')) this.http.state.addFinding('content-type-repeated');
      return response;
    } catch (error) {
      if (error instanceof NetError && error.code === 'limit_exceeded' && this.beganAsMcp()) {
        this.http.state.transport ??= this.transport;
      }
      const isAccepted = reply.status === 202 && error instanceof Refusal && error.kind === 'malformed';
      if (!isAccepted || !this.session || call.method === 'initialize') throw error;
      return await this.readFromGetStream(reply, expected, replyStream, error);
    } finally {
      this.http.client.release(reply);
    }
  }

  /** The specification forbids a reply on the GET stream, but the TypeScript SDKs take one. */
  private async readFromGetStream(
    accepted: Exchange,
    expected: PendingRequest,
    open: ReplyStream | null,
    otherwise: Refusal,
  ): Promise<RpcResponse> {
    const { state } = this.http;
    this.replyStream ??= this.openReplyStream();
    const stream = await state.waitUpTo(this.replyStream);
    if (!stream) throw otherwise;
    // The reply may have been sent before the stream was open.
    if (!open && !expected.call.once) return this.request({ ...expected.call, id: undefined });
    const coming = stream.replyTo(expected.id);
    const incoming = await (state.findings.has('reply-on-get-stream') || expected.call.once
      ? coming
      : state.waitUpTo(coming));
    if (!incoming) throw otherwise;
    state.addFinding('reply-on-get-stream');
    return this.settle(incoming, accepted, expected);
  }

  private async openReplyStream(): Promise<ReplyStream | null> {
    const { anonymous } = this.options;
    const headers = this.headers({ accept: 'text/event-stream' });
    const stream = await this.http.send({ method: 'GET', headers, anonymous, occupancy: 'lasting' });
    if (stream.status === 200 && stream.contentType === 'text/event-stream')
      return new ReplyStream(this.http.state, stream, (body) => this.replyToServer(body));
    this.http.client.release(stream);
    return null;
  }

  async notify(call: RpcRequest): Promise<number> {
    const reply = await this.post(encode(call), call);
    if (reply.status >= 300) throw await readRefusal(this.http.state, reply, 'http');
    this.http.client.release(reply);
    return reply.status;
  }

  async closeSession(): Promise<void> {
    await this.opening;
    if (!this.session) return;
    await this.http.send({
      method: 'DELETE',
      url: this.session.url,
      headers: this.headers({}),
      anonymous: this.options.anonymous,
    });
  }

  private headers(headers: HeaderMap): HeaderMap {
    if (this.revision) headers['mcp-protocol-version'] = this.revision;
    if (this.session) headers['mcp-session-id'] = this.session.id;
    return Object.assign(headers, this.options.headers);
  }

  private async post(body: string, call: RpcRequest | null, expected?: PendingRequest): Promise<Exchange> {
    if (call) {
      this.revision = call.revision;
      this.http.state.step = call.method;
    }
    const headers = this.headers({ accept: 'application/json, text/event-stream', 'content-type': 'application/json' });
    if (call?.revision === STATELESS_REVISION) headers['mcp-method'] = call.method;
    Object.assign(headers, call?.headers);
    if (expected) this.pending.set(expected, headers);
    const occupancy = call?.expendable ? 'expendable' : undefined;
    const reply = await this.http.send({
      method: 'POST',
      headers,
      body,
      occupancy,
      once: call?.once,
      anonymous: this.options.anonymous,
    });
    // Some servers open a session even for a request that they refuse.
    const id = reply.headers['mcp-session-id'];
    if (id) this.session ??= { id, url: reply.url };
    return reply;
  }

  private settle(incoming: Incoming, reply: Exchange, { id }: PendingRequest): RpcResponse {
    const details = { status: reply.status, headers: reply.headers, text: '' };
    if (incoming.type === 'junk') {
      const promisedMcp = reply.status === 202 || reply.contentType === 'application/json';
      throw new Refusal(promisedMcp && !incoming.isJson ? 'malformed' : 'not-mcp', null, details);
    }
    if (incoming.type !== 'reply') throw new Refusal('malformed', null, details);
    const { outcome } = incoming;
    if (outcome instanceof Refusal) throw new Refusal(outcome.kind, outcome.rpc, details);
    if (!matchesId(this.http.state, incoming.id, id)) throw new Refusal('malformed', null, details);
    return outcome;
  }

  private async readJson(reply: Exchange, expected: PendingRequest): Promise<RpcResponse> {
    const { state } = this.http;
    const { text, hasByteOrderMark } = await readJsonBody(state, reply, (chunk) => {
      this.beganAsMcp = () => /"(jsonrpc|result)"/.test(decodeChunks([chunk.subarray(0, 200)]));
    });
    const response = this.settle(readMessage(state, text, expected), reply, expected);
    if (reply.contentType !== 'application/json') state.addFinding('wrong-content-type');
    if (hasByteOrderMark) state.addFinding('reply-byte-order-mark');
    if (isBatch(text)) state.addFinding('reply-batched');
    return response;
  }

  private async readStream(
    reply: Exchange,
    expected: PendingRequest,
    resumption: Resumption = { lastEventId: '', retryMs: 0, attempts: 0 },
  ): Promise<RpcResponse> {
    const { state } = this.http;
    let found: Incoming | undefined;
    let cancelWait: (() => void) | undefined;
    // Only an MCP server answers a POST with an event stream.
    this.beganAsMcp = () => true;
    const onEvent = (event: EventSourceMessage): boolean => {
      resumption.lastEventId = event.id ?? resumption.lastEventId;
      const incoming = readEvent(state, event, expected);
      if (incoming?.type === 'request') this.replyToServer(encodeReplyTo(state, incoming.message));
      if (incoming?.type !== 'reply') return false;
      found = incoming;
      if (matchesId(state, incoming.id, expected.id)) return true;
      cancelWait ??= state.deadline.after(state.unmatchedReplyWaitMs, () => reply.abort(null));
      return false;
    };
    const streamError = await readEvents(state, reply, onEvent, (ms) => {
      resumption.retryMs = ms;
    })
      .catch(recoverableOrThrow)
      .finally(() => cancelWait?.());
    if (found) return this.settle(found, reply, expected);
    return this.resume(expected, resumption, streamError ?? new Refusal('malformed'));
  }

  /** Before 2026-07-28 a stream may end or break early, and the client then resumes it from the last event id. */
  private async resume(expected: PendingRequest, resumption: Resumption, otherwise: Error): Promise<RpcResponse> {
    const { state } = this.http;
    if (this.revision === STATELESS_REVISION || !HEADER_TEXT.test(resumption.lastEventId)) throw otherwise;
    // A `retry` that outlasts the check would make a working server time out.
    const waitMs = Math.max(
      Math.min(resumption.retryMs, state.fallbackDelayMs),
      ++resumption.attempts * RESUME_STEP_MS,
    );
    await sleep(Math.min(waitMs, state.timeLeftMs));
    const headers = this.headers({ accept: 'text/event-stream', 'last-event-id': resumption.lastEventId });
    if (!this.pending.has(expected)) throw otherwise;
    this.pending.set(expected, headers);
    const resumed = await this.http.send({ method: 'GET', headers, anonymous: this.options.anonymous });
    try {
      if (resumed.status === 429) throw await readRefusal(state, resumed, 'http');
      // A server may not have noticed yet that the stream broke.
      if (resumed.status === 409 && resumption.attempts < MAX_CONFLICTS) {
        this.http.client.release(resumed);
        return await this.resume(expected, resumption, otherwise);
      }
      if (resumed.status !== 200 || resumed.contentType !== 'text/event-stream') throw otherwise;
      return await this.readStream(resumed, expected, resumption);
    } finally {
      this.http.client.release(resumed);
    }
  }

  private replyToServer(body: string): void {
    if (++this.serverRequests > MAX_SERVER_REQUESTS) return;
    this.post(body, null).then(
      (reply) => this.http.client.release(reply),
      () => {},
    );
  }
}
