import type { ClientRequest, ClientRequestArgs, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex, Readable, Transform } from 'node:stream';
import { NetError } from '../../../net/errors.ts';
import { proxiedHopGuard } from '../../../net/guard.ts';
import type {
  ConnectionFacts,
  Connections,
  HeaderMap,
  HttpRequest,
  Network,
  ProxyFor,
  ResponseListener,
} from '../../../net/network.ts';
import { activeMs } from './active-clock.ts';
import { decompressorsFor } from './decompress.ts';
import { connectGuarded, connectThroughProxy, type Dialer, type DialSettings, systemDialer } from './dial.ts';
import { proxyAuthorization, proxyRefusal } from './proxy.ts';
import { secureContexts } from './secure-context.ts';
import { describeSocketError } from './socket-errors.ts';

// An `import` of node:http also loads its WebSocket client, which on newer Nodes costs more than a whole CLI check.
const { Agent, request: httpRequest } = process.getBuiltinModule('node:http');

interface NetworkOptions extends Partial<Dialer> {
  /** Certificate authorities to trust in place of the system's, as PEM. */
  ca?: string;
  /** For every job. Only a program that runs for its own user may set it. */
  proxyFor?: ProxyFor;
}

/** One request and the reading of its response. `drop` empties it, since a closed socket keeps it until a full GC. */
interface Transfer {
  listener: ResponseListener | null;
  request: ClientRequest | null;
  /** A socket that is being opened for this request, until the request takes it over. */
  connecting: { destroy(): void } | null;
  decompressors: Transform[];
}

function drop(transfer: Transfer): void {
  transfer.listener = null;
  for (const decompressor of transfer.decompressors) decompressor.destroy();
  transfer.connecting?.destroy();
  transfer.request?.destroy();
  transfer.connecting = transfer.request = null;
}

function fail(transfer: Transfer, error: unknown): void {
  transfer.listener?.onError(describeSocketError(error, 'http'));
}

function readResponse(response: IncomingMessage, transfer: Transfer): void {
  const { headers } = response;
  // The one header that Node gives as a list.
  if (headers['set-cookie']) delete headers['set-cookie'];
  response.on('error', (error) => fail(transfer, error));
  transfer.decompressors = decompressorsFor(headers['content-encoding']);
  let body: Readable = response;
  for (const decompressor of transfer.decompressors) {
    body = body.pipe(decompressor).on('error', () => {
      transfer.request?.destroy();
      transfer.listener?.onError(new NetError('connection_error', 'The compressed reply is corrupt.'));
    });
  }
  transfer.listener?.onHead(response.statusCode ?? 0, headers as HeaderMap);
  body.on('end', () => transfer.listener?.onEnd());
  body.on('data', (chunk) => {
    const backpressure = transfer.listener?.onData(chunk);
    if (!(backpressure instanceof Promise)) return;
    body.pause();
    backpressure.then(() => transfer.listener && body.resume());
  });
}

/** Node writes a header list as it is given, so the list has to include the body's length. */
function headerList({ url, method, headers, body }: HttpRequest): string[] {
  const list = ['host', url.host];
  if (!('accept-encoding' in headers)) list.push('accept-encoding', 'gzip, br');
  for (const name in headers) list.push(name, headers[name] as string);
  if (body || method === 'POST') list.push('content-length', String(Buffer.byteLength(body ?? '')));
  return list;
}

interface GuardedRequestArgs extends ClientRequestArgs {
  targetOrigin: string;
  servername: string;
  connect(): Promise<Socket>;
}

/** Reuses idle sockets by origin, and opens new ones only through the request's `connect`, which asks the guard. */
class GuardedAgent extends Agent {
  override getName({ targetOrigin }: GuardedRequestArgs): string {
    return targetOrigin;
  }

  /** A connection lasts only as long as its job, so it needs no TCP keep-alive. */
  override keepSocketAlive(): boolean {
    return true;
  }

  override createConnection(
    { connect }: GuardedRequestArgs,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    connect().then((socket) => done(null, socket), done as (error: Error) => void);
  }
}

class NodeConnections implements Connections {
  readonly facts: ConnectionFacts = { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] };
  private readonly agent = new GuardedAgent({ keepAlive: true });
  private readonly transfers: Transfer[] = [];
  private guardProxiedHop?: (url: URL) => void;

  constructor(private readonly settings: DialSettings) {}

  send(request: HttpRequest, listener: ResponseListener): () => void {
    const transfer: Transfer = { listener, request: null, connecting: null, decompressors: [] };
    this.transfers.push(transfer);
    try {
      this.write(request, this.settings.proxyFor?.(request.url) ?? null, transfer);
    } catch (error) {
      // Node refuses some header values, and a server chooses the session id that we send back.
      fail(transfer, error);
    }
    return () => drop(transfer);
  }

  close(): void {
    for (const transfer of this.transfers.splice(0)) drop(transfer);
    this.agent.destroy();
  }

  private async connect(url: URL, proxy: URL | null, transfer: Transfer): Promise<Socket> {
    const attempt = {
      facts: transfer === this.transfers[0] ? this.facts : {},
      onSocket(socket: { destroy(): void }): void {
        transfer.connecting = socket;
        if (!transfer.listener) socket.destroy();
      },
    };
    if (!proxy) return connectGuarded(url, this.settings, attempt);
    this.guardProxiedHop ??= proxiedHopGuard(this.settings.guard);
    this.guardProxiedHop(url);
    return connectThroughProxy(proxy, url, this.settings, attempt);
  }

  private write(request: HttpRequest, proxy: URL | null, transfer: Transfer): void {
    const { url, method, body } = request;
    // A proxy forwards plain http itself, given the whole URL. https goes through a tunnel.
    const isForwarded = proxy !== null && url.protocol === 'http:';
    const headers = headerList(request);
    const authorization = isForwarded && proxyAuthorization(proxy);
    if (authorization) headers.push('proxy-authorization', authorization);
    const options: GuardedRequestArgs = {
      agent: this.agent,
      targetOrigin: url.origin,
      connect: () => this.connect(url, proxy, transfer),
      // `connect` names the server. Given no name, the agent would work one out for every request.
      servername: '',
      method,
      path: (isForwarded ? url.origin : '') + url.pathname + url.search,
      headers,
      // Clients that use `fetch` see repeated headers joined.
      joinDuplicateHeaders: true,
      maxHeaderSize: 65_536,
    };
    let answered = false;
    const outgoing = httpRequest(options)
      .on('socket', () => {
        transfer.connecting = null;
      })
      .on('continue', () => transfer.listener?.onContinue?.())
      .on('response', (response) => {
        answered = true;
        if (!isForwarded || response.statusCode !== 407) return readResponse(response, transfer);
        fail(transfer, proxyRefusal(407));
        drop(transfer);
      })
      .on('error', (error: NodeJS.ErrnoException) => {
        // A server may close an idle connection just as we write to it.
        const wasStale = outgoing.reusedSocket && !answered && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        if (wasStale && transfer.listener && !request.once) this.write(request, proxy, transfer);
        else fail(transfer, error);
      });
    transfer.request = outgoing.end(body);
  }
}

export function createNodeNetwork(options: NetworkOptions = {}): Network {
  const { ca, proxyFor, resolve = systemDialer.resolve, dial = systemDialer.dial } = options;
  const dialer = { resolve, dial };
  const secureContext = secureContexts(ca);
  return {
    activeMs,
    open: (job) => new NodeConnections({ dialer, secureContext, proxyFor, ...job }),
  };
}
