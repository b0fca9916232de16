import type { EventSourceMessage } from 'eventsource-parser';
import { sleep } from '../../base/time.ts';
import { NetError } from '../../net/errors.ts';
import { decodeChunks, type Exchange } from '../../net/exchange.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Refusal } from '../failure.ts';
import { MAX_SERVER_REQUESTS } from '../limits.ts';
import { survivable } from '../refusals.ts';
import type { Run } from '../run.ts';
import { STATELESS_REVISION } from '../vocabulary.ts';
import {
  type Answer,
  type Call,
  type Channel,
  type Expected,
  encode,
  encodeReplyTo,
  type Incoming,
  isBatch,
  matchesId,
  readMessage,
  readStreamed,
} from './channel.ts';
import { readEvents } from './event-stream.ts';
import type { HttpEndpoint } from './http-endpoint.ts';
import { readJsonBody, readRefusal } from './http-reply.ts';

/** The least wait before a stream is resumed grows by this much each time. */
const RESUME_STEP_MS = 100;
const HEADER_TEXT = /^[\x20-\x7e]+$/;
const TWO_TYPES = /,[^",]*$/;

/** What the streams of one request have said about coming back for the rest. */
interface Resumption {
  lastEventId: string;
  retryMs: number;
  tries: number;
}

function readEvent(run: Run, { event = 'message', data }: EventSourceMessage, expected: Expected): Incoming | null {
  if (event === 'endpoint') return { type: 'reply', id: null, outcome: new Refusal('endpoint-event') };
  return event === 'message' && data !== '' ? readStreamed(run, data, expected) : null;
}

export class StreamableChannel implements Channel {
  readonly transport = 'streamable-http';
  private lastId = 0;
  private session: { id: string; url: URL } | null = null;
  private revision: string | null = null;
  /** An `initialize` whose status has not come yet. */
  opening: Promise<unknown> | null = null;
  private serverRequests = 0;
  /** Tells an oversized MCP reply, which is `degraded`, from an oversized anything else. */
  private beganAsMcp = (): boolean => false;

  constructor(
    private readonly http: HttpEndpoint,
    private readonly anonymous: boolean,
  ) {}

  get hasSession(): boolean {
    return this.session !== null;
  }

  async request(call: Call): Promise<Answer> {
    const expected = { id: call.id ?? ++this.lastId, call };
    const posted = this.post(encode(call, expected.id), call);
    if (call.method === 'initialize') this.opening = posted;
    const reply = await posted.finally(() => {
      this.opening = null;
    });
    if (reply.status >= 300) throw await readRefusal(this.http.run, reply, 'http');
    try {
      const isStream = reply.contentType === 'text/event-stream';
      const answer = await (isStream ? this.readStream(reply, expected) : this.readJson(reply, expected));
      if (reply.status === 202) this.http.run.note('reply-with-202');
      if (TWO_TYPES.test(reply.headers['content-type'] ?? '')) this.http.run.note('content-type-repeated');
      return answer;
    } catch (error) {
      if (error instanceof NetError && error.code === 'limit_exceeded' && this.beganAsMcp()) {
        this.http.run.transport ??= this.transport;
      }
      throw error;
    } finally {
      this.http.client.release(reply);
    }
  }

  async notify(call: Call): Promise<number> {
    const reply = await this.post(encode(call), call);
    if (reply.status >= 300) throw await readRefusal(this.http.run, reply, 'http');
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
      anonymous: this.anonymous,
    });
  }

  private headers(headers: HeaderMap): HeaderMap {
    if (this.revision) headers['mcp-protocol-version'] = this.revision;
    if (this.session) headers['mcp-session-id'] = this.session.id;
    return headers;
  }

  private async post(body: string, call: Call | null): Promise<Exchange> {
    if (call) this.revision = call.revision;
    const headers = this.headers({ accept: 'application/json, text/event-stream', 'content-type': 'application/json' });
    if (call?.revision === STATELESS_REVISION) headers['mcp-method'] = call.method;
    const occupancy = call?.expendable ? 'expendable' : undefined;
    const reply = await this.http.send({ method: 'POST', headers, body, occupancy, anonymous: this.anonymous });
    // Some servers open a session even for a request that they refuse.
    const id = reply.headers['mcp-session-id'];
    if (id) this.session ??= { id, url: reply.url };
    return reply;
  }

  private settle(incoming: Incoming, reply: Exchange, { id }: Expected): Answer {
    const details = { status: reply.status, headers: reply.headers, text: '' };
    if (incoming.type === 'junk') {
      const promisedMcp = reply.status === 202 || reply.contentType === 'application/json';
      throw new Refusal(promisedMcp && !incoming.isJson ? 'malformed' : 'not-mcp', null, details);
    }
    if (incoming.type !== 'reply') throw new Refusal('malformed', null, details);
    const { outcome } = incoming;
    if (outcome instanceof Refusal) throw new Refusal(outcome.kind, outcome.rpc, details);
    if (!matchesId(this.http.run, incoming.id, id)) throw new Refusal('malformed', null, details);
    return outcome;
  }

  private async readJson(reply: Exchange, expected: Expected): Promise<Answer> {
    const { run } = this.http;
    const { text, hasByteOrderMark } = await readJsonBody(run, reply, (chunk) => {
      this.beganAsMcp = () => /"(jsonrpc|result)"/.test(decodeChunks([chunk.subarray(0, 200)]));
    });
    const answer = this.settle(readMessage(run, text, expected), reply, expected);
    if (reply.contentType !== 'application/json') run.note('wrong-content-type');
    if (hasByteOrderMark) run.note('reply-byte-order-mark');
    if (isBatch(text)) run.note('reply-batched');
    return answer;
  }

  private async readStream(
    reply: Exchange,
    expected: Expected,
    resumption: Resumption = { lastEventId: '', retryMs: 0, tries: 0 },
  ): Promise<Answer> {
    const { run } = this.http;
    let found: Incoming | undefined;
    let cancelWait: (() => void) | undefined;
    // Only an MCP server answers a POST with an event stream.
    this.beganAsMcp = () => true;
    const onEvent = (event: EventSourceMessage): boolean => {
      resumption.lastEventId = event.id ?? resumption.lastEventId;
      const incoming = readEvent(run, event, expected);
      if (incoming?.type === 'request') this.answerServer(encodeReplyTo(incoming.message));
      if (incoming?.type !== 'reply') return false;
      found = incoming;
      if (matchesId(run, incoming.id, expected.id)) return true;
      cancelWait ??= run.deadline.after(run.strayWaitMs, () => reply.abort(null));
      return false;
    };
    const broke = await readEvents(run, reply, onEvent, (ms) => {
      resumption.retryMs = ms;
    })
      .catch(survivable)
      .finally(() => cancelWait?.());
    if (found) return this.settle(found, reply, expected);
    return this.resume(expected, resumption, broke ?? new Refusal('malformed'));
  }

  /** A stream of the handshake era may end or break early, and its client comes back for the rest. */
  private async resume(expected: Expected, resumption: Resumption, otherwise: Error): Promise<Answer> {
    const { run } = this.http;
    if (this.revision === STATELESS_REVISION || !HEADER_TEXT.test(resumption.lastEventId)) throw otherwise;
    // A `retry` that outlasts the check would make a working server time out.
    const waitMs = Math.max(Math.min(resumption.retryMs, run.patienceMs), ++resumption.tries * RESUME_STEP_MS);
    await sleep(Math.min(waitMs, run.timeLeftMs));
    const headers = this.headers({ accept: 'text/event-stream', 'last-event-id': resumption.lastEventId });
    const resumed = await this.http.send({ method: 'GET', headers, anonymous: this.anonymous });
    try {
      if (resumed.status === 429) throw await readRefusal(run, resumed, 'http');
      if (resumed.status !== 200 || resumed.contentType !== 'text/event-stream') throw otherwise;
      return await this.readStream(resumed, expected, resumption);
    } finally {
      this.http.client.release(resumed);
    }
  }

  private answerServer(body: string): void {
    if (++this.serverRequests > MAX_SERVER_REQUESTS) return;
    this.post(body, null).then(
      (reply) => this.http.client.release(reply),
      () => {},
    );
  }
}
