import { request as httpRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Transform } from 'node:stream';
import { createSecureContext, type SecureContext } from 'node:tls';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Deadline } from '../../../net/deadline.ts';
import { NetError } from '../../../net/errors.ts';
import type { Guard } from '../../../net/guard.ts';
import type {
  ConnectionFacts,
  Connections,
  HeaderMap,
  HttpRequest,
  Network,
  ResponseListener,
} from '../../../net/network.ts';
import { attentiveMs } from './attentive-clock.ts';
import { connectGuarded, type Dialer, systemDialer } from './dial.ts';
import { keyExchangeGroups } from './key-exchange.ts';
import { describeSocketError } from './socket-errors.ts';

const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

interface NetworkOptions extends Partial<Dialer> {
  /** Certificate authorities to trust in place of the system's, as PEM. */
  ca?: string;
}

interface Settings {
  dialer: Dialer;
  secureContext(): SecureContext;
  guard: Guard;
  verifyTls: boolean;
  deadline: Deadline;
}

/** One request, on whatever socket it has at the moment. */
interface Flight {
  request: HttpRequest;
  listener: ResponseListener;
  socket: Socket | null;
  decompressor: Transform | null;
  dropped: boolean;
}

function deliver(response: IncomingMessage, flight: Flight): void {
  const { listener } = flight;
  const { 'set-cookie': _cookies, ...headers } = response.headers;
  response.on('error', (error) => flight.dropped || listener.onError(describeSocketError(error, 'http')));
  const decompress = DECOMPRESSORS.get(headers['content-encoding']?.toLowerCase());
  flight.decompressor = decompress ? response.pipe(decompress()) : null;
  flight.decompressor?.on('error', () => {
    flight.socket?.destroy();
    listener.onError(new NetError('connection_error', 'The compressed reply is corrupt.'));
  });
  listener.onHead(response.statusCode ?? 0, headers as HeaderMap);
  const body = flight.decompressor ?? response;
  body.on('end', () => listener.onEnd());
  body.on('data', (chunk) => {
    const room = listener.onData(chunk);
    if (!(room instanceof Promise)) return;
    body.pause();
    room.then(() => flight.dropped || body.resume());
  });
}

class NodeConnections implements Connections {
  readonly facts: ConnectionFacts = { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] };
  private readonly sockets: Socket[] = [];
  private readonly idle = new Map<Socket, string>();
  private hasDialled = false;
  private closed = false;

  constructor(private readonly settings: Settings) {}

  send(request: HttpRequest, listener: ResponseListener): () => void {
    const flight: Flight = { request, listener, socket: null, decompressor: null, dropped: false };
    this.start(flight);
    return () => {
      flight.dropped = true;
      flight.decompressor?.destroy();
      flight.socket?.destroy();
    };
  }

  close(): void {
    this.closed = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private start(flight: Flight): void {
    for (const [socket, origin] of this.idle) {
      if (origin !== flight.request.url.origin) continue;
      this.idle.delete(socket);
      if (!socket.writable) continue;
      this.write(flight, socket, true);
      return;
    }
    this.dialAndWrite(flight);
  }

  private dialAndWrite(flight: Flight): void {
    const { url } = flight.request;
    const facts = this.hasDialled ? {} : this.facts;
    this.hasDialled = true;
    const adopt = (socket: Socket): void => {
      flight.socket = socket;
      this.sockets.push(socket);
      if (flight.dropped || this.closed) socket.destroy();
    };
    connectGuarded(url, { ...this.settings, facts, adopt })
      .then((socket) => {
        socket.on('free', () => this.idle.set(socket, url.origin));
        this.write(flight, socket, false);
      })
      .catch((error) => flight.dropped || flight.listener.onError(describeSocketError(error, 'http')));
  }

  private write(flight: Flight, socket: Socket, isReused: boolean): void {
    const { url, method, headers, body } = flight.request;
    let answered = false;
    flight.socket = socket;
    httpRequest({
      method,
      path: url.pathname + url.search,
      headers: { host: url.host, 'accept-encoding': 'gzip, br', ...headers, connection: 'keep-alive' },
      setHost: false,
      maxHeaderSize: 65_536,
      createConnection: () => socket,
    })
      .on('response', (response) => {
        answered = true;
        // From here the socket may serve another request, so dropping this one must leave it alone.
        response.once('end', () => {
          flight.socket = null;
        });
        deliver(response, flight);
      })
      .on('error', (error: NodeJS.ErrnoException) => {
        if (flight.dropped) return;
        // A server may close an idle connection just as we write to it.
        const wasStale = isReused && !answered && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        if (wasStale) this.dialAndWrite(flight);
        else flight.listener.onError(describeSocketError(error, 'http'));
      })
      .end(body);
  }
}

export function createNodeNetwork({ ca, ...dialer }: NetworkOptions = {}): Network {
  let context: SecureContext | undefined;
  const shared = {
    dialer: { resolve: dialer.resolve ?? systemDialer.resolve, dial: dialer.dial ?? systemDialer.dial },
    // Built once, and only if needed: loading the authorities costs more than several handshakes.
    secureContext: (): SecureContext => {
      context ??= createSecureContext({ ca, ecdhCurve: keyExchangeGroups() });
      return context;
    },
  };
  return { attentiveMs, open: (options) => new NodeConnections({ ...shared, ...options }) };
}
