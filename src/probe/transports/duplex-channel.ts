import { Refusal } from '../failure.ts';
import { MAX_SERVER_REQUESTS } from '../limits.ts';
import type { Run } from '../run.ts';
import type { Transport } from '../vocabulary.ts';
import {
  type Answer,
  type Call,
  type Channel,
  type Expected,
  encode,
  encodeReplyTo,
  matchesId,
  readStreamed,
} from './channel.ts';

interface Pending extends Expected {
  /** What came in place of its reply. */
  stray?: Refusal;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** A channel whose answers all arrive on one stream, apart from the requests: HTTP+SSE and stdio. */
export class DuplexChannel implements Channel {
  readonly hasSession = false;
  failure: Error | null = null;
  private lastId = 0;
  private pending: Pending[] = [];
  private serverRequests = 0;
  private unansweredNotifications = 0;

  constructor(
    private readonly run: Run,
    readonly transport: Transport,
    private readonly write: (message: string, call: Call | null) => Promise<void>,
  ) {}

  request(call: Call): Promise<Answer> {
    if (this.failure) return Promise.reject(this.failure);
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.pending.push({ id, call, resolve, reject });
      this.write(encode(call, id), call).catch(reject);
    });
  }

  async notify(call: Call): Promise<null> {
    this.unansweredNotifications++;
    await this.write(encode(call), call);
    return null;
  }

  /** Takes one message from the stream. Returns false if it is not JSON-RPC. */
  receive(text: string): boolean {
    const incoming = readStreamed(this.run, text, this.pending.at(-1));
    if (incoming.type === 'request' && ++this.serverRequests <= MAX_SERVER_REQUESTS) {
      this.write(encodeReplyTo(incoming.message), null).catch(() => {});
    }
    if (incoming.type !== 'reply') return incoming.type !== 'junk';

    // Hand-written servers answer notifications too, without an id of ours, and clients pass over that.
    if (!incoming.id && this.unansweredNotifications > 0) {
      this.unansweredNotifications--;
      this.run.note('notification-answered');
      return true;
    }
    const { outcome } = incoming;
    const matched = this.pending.find(({ id }) => matchesId(this.run, incoming.id, id));
    const isRepeat = typeof incoming.id === 'number' && incoming.id >= 1 && incoming.id <= this.lastId;
    if (matched) this.settle(matched, outcome);
    else if (!isRepeat) this.takeStray(outcome instanceof Refusal ? outcome : new Refusal('malformed'));
    return true;
  }

  /** The stream is gone: every call fails, now and later. */
  fail(error: Error): void {
    this.failure ??= error;
    for (const { reject, stray } of this.pending.splice(0)) reject(stray ?? this.failure);
  }

  private settle(waiter: Pending, outcome: Answer | Refusal): void {
    this.pending = this.pending.filter((other) => other !== waiter);
    if (outcome instanceof Refusal) waiter.reject(outcome);
    else waiter.resolve(outcome);
  }

  /** A server that could not read a request refuses it without its id, so this may be all that the last one gets. */
  private takeStray(stray: Refusal): void {
    const waiter = this.pending.at(-1);
    if (!waiter || waiter.stray) return;
    waiter.stray = stray;
    this.run.deadline.after(this.run.strayWaitMs, () => this.settle(waiter, stray));
  }
}
