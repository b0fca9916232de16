import { hostName } from './address.ts';
import { Deadline, timeoutMessage } from './deadline.ts';
import { NetError } from './errors.ts';
import { type ByteBudget, Exchange } from './exchange.ts';
import { assertReachable, type Guard } from './guard.ts';
import type { Release, Semaphore } from './host-semaphore.ts';
import type { ConnectionFacts, Connections, HeaderMap, Network } from './network.ts';

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
/** How long the tail of a finished reply may take, so that its connection can be used again. */
const LINGER_MS = 50;
const CLOSED = new NetError('connection_error', 'The job is over.');

export interface ClientOptions {
  network: Network;
  guard: Guard;
  timeoutMs: number;
  verifyTls?: boolean;
  semaphore?: Semaphore;
  /** Receives each request and status line. Never given a query string or a private header's value. */
  trace?: (line: string) => void;
}

export interface Redirect {
  status: number;
  from: URL;
  to: URL;
}

export interface ClientRequest {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: HeaderMap;
  /** Headers that go to one origin and no other. */
  secret?: { origin: string; headers: HeaderMap };
  body?: string;
  /** It may have side effects, so it is not sent again if its connection turns out to be closed. */
  once?: boolean;
  budget: ByteBudget;
  /** Decides on each redirect; one that is not followed is the reply. The method and body are always kept. */
  follow?: (redirect: Redirect) => boolean;
  /** `lasting`: a stream that stays open for later requests. `expendable`: dropped if a later one needs its slot. */
  occupancy?: 'lasting' | 'expendable';
}

export function droppedError(): NetError {
  return new NetError(
    'connection_error',
    'The connection closed before the answer was complete.',
    'connection-dropped',
  );
}

/** The guarded HTTP requests of one job, under one deadline. */
export class HttpClient {
  readonly deadline: Deadline;
  private readonly connections: Connections;
  private readonly active = new Map<Exchange, ClientRequest>();
  private readonly lingering: Exchange[] = [];
  private expired: Error | null = null;

  constructor(private readonly options: ClientOptions) {
    const { network, guard, verifyTls = true } = options;
    this.deadline = new Deadline(network.activeMs);
    this.connections = network.open({ guard, verifyTls, deadline: this.deadline });
    this.resetTimeout(options.timeoutMs);
  }

  get facts(): ConnectionFacts {
    return this.connections.facts;
  }

  /** Restarts the timeout with `ms` left. */
  resetTimeout(ms: number): void {
    this.expired = null;
    this.deadline.cancelAll();
    this.deadline.after(ms, () => this.expire(new NetError('timeout', timeoutMessage(ms))));
  }

  /** Resolves once the status and headers are here. Read the reply, or `release` it. */
  async send(request: ClientRequest): Promise<Exchange> {
    let url = request.url;
    for (let hops = 0; ; hops++) {
      const reply = await this.sendOnce(url, request);
      const location = REDIRECT_STATUSES.has(reply.status) ? reply.headers.location : undefined;
      if (location === undefined || !request.follow) return reply;
      this.release(reply);
      const to = URL.parse(location, url.href);
      if (!to) throw new NetError('redirect', 'A redirect leads to an invalid URL.');
      if (!request.follow({ status: reply.status, from: url, to })) return reply;
      if (url.protocol === 'https:' && to.protocol === 'http:') {
        throw new NetError('redirect', 'A redirect leads from https to http.', 'redirect-downgrade');
      }
      if (hops === MAX_REDIRECTS) {
        throw new NetError('redirect', `Passed the limit of ${MAX_REDIRECTS} redirects.`, 'redirect-loop');
      }
      url = to;
    }
  }

  /** Whether a request could start at once. */
  hasFreeSlot(url: URL): boolean {
    const releaseSlot = this.options.semaphore?.tryAcquire(hostName(url), false);
    releaseSlot?.();
    return releaseSlot !== null;
  }

  /** Says that the rest of a reply is not needed. */
  release(reply: Exchange): void {
    reply.ignoreRest();
    if (!reply.isOver) this.lingering.push(reply);
  }

  /** Drops the requests in flight that `matches` picks. */
  drop(matches: (request: ClientRequest) => boolean): void {
    for (const [exchange, request] of this.active) if (matches(request)) exchange.abort(droppedError());
  }

  close(): void {
    this.deadline.cancelAll();
    this.expire(CLOSED);
    this.connections.close();
  }

  private expire(error: Error): void {
    this.expired = error;
    for (const exchange of this.active.keys()) exchange.abort(error);
  }

  private async sendOnce(url: URL, request: ClientRequest): Promise<Exchange> {
    assertReachable(this.options.guard, url);
    if (this.lingering.length > 0) await this.settleLingering();
    if (this.expired) throw this.expired;
    const releaseSlot = this.options.semaphore && (await this.acquire(this.options.semaphore, url, request));
    if (this.expired) {
      releaseSlot?.();
      throw this.expired;
    }

    const secrets = request.secret?.origin === url.origin ? request.secret.headers : null;
    const headers = secrets ? { ...request.headers, ...secrets } : request.headers;
    const { trace } = this.options;
    if (trace) {
      trace(`> ${request.method} ${url.origin}${url.pathname}`);
      for (const name in headers) trace(`> ${name}: ${secrets && name in secrets ? '***' : headers[name]}`);
      if (request.body) trace(`> ${request.body}`);
    }

    const exchange = new Exchange(url, request.budget);
    this.active.set(exchange, request);
    exchange.over.then(() => {
      this.active.delete(exchange);
      releaseSlot?.();
    });
    exchange.dropConnection = this.connections.send(
      { url, method: request.method, headers, body: request.body, once: request.once },
      exchange,
    );
    await exchange.head;
    trace?.(`< ${exchange.status} ${exchange.contentType}`);
    return exchange;
  }

  private async settleLingering(): Promise<void> {
    const replies = this.lingering.splice(0).filter((reply) => !reply.isOver);
    if (replies.length === 0) return;
    const timer = setTimeout(() => {
      for (const reply of replies) reply.abort(null);
    }, LINGER_MS);
    for (const reply of replies) await reply.over;
    clearTimeout(timer);
  }

  private acquire(semaphore: Semaphore, url: URL, request: ClientRequest): Release | Promise<Release> {
    const host = hostName(url);
    const longLived = request.occupancy === 'lasting';
    const releaseSlot = semaphore.tryAcquire(host, longLived);
    if (releaseSlot) return releaseSlot;
    // Prevents a deadlock between jobs that each hold one slot and wait for a second.
    this.drop((other) => other.occupancy === 'expendable');
    const held = [...this.active.keys()].filter((exchange) => !exchange.isOver).length;
    const waiting = semaphore.acquire(host, longLived);
    if (held === 0) return this.deadline.pauseDuring(waiting);
    // The deadline keeps running if the server is the cause of the wait: it has not answered the request that this
    // stream is a fallback for, or the job's own requests fill its slots.
    if (longLived || held > 1) return waiting;
    // The request in flight may depend on this one. If no slot comes free, both fail as our overload.
    return this.deadline.pauseDuring(waiting).catch((error) => {
      this.expire(error);
      throw error;
    });
  }
}
