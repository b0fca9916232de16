import { droppedError } from '../../net/http-client.ts';
import { Refusal } from '../failure.ts';
import { MAX_SERVER_REQUESTS } from '../limits.ts';
import type { ProbeState } from '../probe-state.ts';
import type { Transport } from '../vocabulary.ts';
import {
  type Channel,
  cancellationOf,
  encode,
  encodeReplyTo,
  matchesId,
  type PendingRequest,
  type RpcRequest,
  type RpcResponse,
  readStreamed,
} from './channel.ts';

interface Pending extends PendingRequest {
  /** A reply with a wrong or missing id, which is used if the right one does not arrive. */
  unmatchedReply?: Refusal;
  resolve(response: RpcResponse): void;
  reject(error: unknown): void;
}

/** A channel whose responses all arrive on one stream, separate from the requests: HTTP+SSE and stdio. */
export class DuplexChannel implements Channel {
  readonly hasSession = false;
  failure: Error | null = null;
  private lastId = 0;
  private pending: Pending[] = [];
  private serverRequests = 0;
  private unansweredNotifications = 0;

  constructor(
    private readonly state: ProbeState,
    readonly transport: Transport,
    private readonly write: (message: string, call: RpcRequest | null) => Promise<void>,
  ) {}

  request(call: RpcRequest): Promise<RpcResponse> {
    if (this.failure) return Promise.reject(this.failure);
    this.state.step = call.method;
    const id = call.id ?? ++this.lastId;
    return new Promise((resolve, reject) => {
      this.pending.push({ id, call, resolve, reject });
      this.write(encode(call, id), call).catch(reject);
    });
  }

  async notify(call: RpcRequest): Promise<null> {
    this.state.step = call.method;
    this.unansweredNotifications++;
    await this.write(encode(call), call);
    return null;
  }

  async cancelPending(): Promise<void> {
    const cancelled = this.pending.splice(0);
    for (const { reject } of cancelled) reject(droppedError());
    const notices = cancelled.map((request) => this.notify(cancellationOf(request)));
    await this.state.waitUpTo(Promise.allSettled(notices), this.state.cancelWaitMs);
  }

  /** Takes one message from the stream. Returns false if it is not JSON-RPC. */
  receive(text: string): boolean {
    const incoming = readStreamed(this.state, text, this.pending.at(-1));
    if (incoming.type === 'request' && ++this.serverRequests <= MAX_SERVER_REQUESTS) {
      this.write(encodeReplyTo(this.state, incoming.message), null).catch(() => {});
    }
    if (incoming.type !== 'reply') return incoming.type !== 'junk';

    // Hand-written servers reply to notifications too, without a request id. Clients ignore such replies.
    if (!incoming.id && this.unansweredNotifications > 0) {
      this.unansweredNotifications--;
      this.state.addFinding('notification-answered');
      return true;
    }
    const { outcome } = incoming;
    const matched = this.pending.find(({ id }) => matchesId(this.state, incoming.id, id));
    const isRepeat = typeof incoming.id === 'number' && incoming.id >= 1 && incoming.id <= this.lastId;
    if (matched) this.settle(matched, outcome);
    else if (!isRepeat) this.handleUnmatchedReply(outcome instanceof Refusal ? outcome : new Refusal('malformed'));
    return true;
  }

  /** The stream is gone: every call fails, now and later. */
  fail(error: Error): void {
    this.failure ??= error;
    for (const { reject, unmatchedReply } of this.pending.splice(0)) reject(unmatchedReply ?? this.failure);
  }

  private settle(waiter: Pending, outcome: RpcResponse | Refusal): void {
    this.pending = this.pending.filter((other) => other !== waiter);
    if (outcome instanceof Refusal) waiter.reject(outcome);
    else waiter.resolve(outcome);
  }

  /**
   * A server that cannot parse a request refuses it without an id, so this may be the only reply to the last request.
   */
  private handleUnmatchedReply(unmatchedReply: Refusal): void {
    const waiter = this.pending.at(-1);
    if (!waiter || waiter.unmatchedReply) return;
    waiter.unmatchedReply = unmatchedReply;
    this.state.deadline.after(this.state.unmatchedReplyWaitMs, () => this.settle(waiter, unmatchedReply));
  }
}
