import { type Agent, type ClientRequest, request as httpRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable, Transform } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { once } from '../../../base/memo.ts';
import { NetError } from '../../../net/errors.ts';
import type {
  ConnectionFacts,
  Connections,
  HeaderMap,
  HttpRequest,
  Network,
  ResponseListener,
} from '../../../net/network.ts';
import { attentiveMs } from './attentive-clock.ts';
import { decompressorsFor } from './decompress.ts';
import { connectGuarded, type Dialer, type DialSettings, systemDialer } from './dial.ts';
import { keyExchangeGroups } from './key-exchange.ts';
import { describeSocketError } from './socket-errors.ts';

interface NetworkOptions extends Partial<Dialer> {
  /** Certificate authorities to trust in place of the system's, as PEM. */
  ca?: string;
}

/** One request, on whatever socket it has at the moment. */
interface Flight {
  /** Null once the request has been dropped. A closed socket lives on until a full collection, with all it refers to. */
  listener: ResponseListener | null;
  socket: Socket | null;
  decompressors: Transform[];
}

function drop(flight: Flight): void {
  flight.listener = null;
  for (const decompressor of flight.decompressors) decompressor.destroy();
  flight.socket?.destroy();
}

function fail(flight: Flight, error: unknown): void {
  flight.listener?.onError(describeSocketError(error, 'http'));
}

function deliver(response: IncomingMessage, flight: Flight): void {
  const { headers } = response;
  // The one header that Node gives as a list.
  if (headers['set-cookie']) delete headers['set-cookie'];
  response.on('error', (error) => fail(flight, error));
  response.on('end', () => {
    // From here the socket may serve another request, so dropping this one must leave it alone.
    flight.socket = null;
  });
  flight.decompressors = decompressorsFor(headers['content-encoding']);
  let body: Readable = response;
  for (const decompressor of flight.decompressors) {
    body = body.pipe(decompressor).on('error', () => {
      flight.socket?.destroy();
      flight.listener?.onError(new NetError('connection_error', 'The compressed reply is corrupt.'));
    });
  }
  flight.listener?.onHead(response.statusCode ?? 0, headers as HeaderMap);
  body.on('end', () => flight.listener?.onEnd());
  body.on('data', (chunk) => {
    const room = flight.listener?.onData(chunk);
    if (!(room instanceof Promise)) return;
    body.pause();
    room.then(() => flight.listener && body.resume());
  });
}

/** Given as a list, headers are written at once, so the body's length has to be among them. */
function headerList({ url, method, headers, body }: HttpRequest): string[] {
  const list = ['host', url.host, 'accept-encoding', 'gzip, br'];
  for (const name in headers) list.push(name, headers[name] as string);
  if (body || method === 'POST') list.push('content-length', String(Buffer.byteLength(body ?? '')));
  return list;
}

/** An agent that has one socket to give. */
function agentOf(socket: Socket): Agent {
  return { keepAlive: true, addRequest: (request: ClientRequest) => request.onSocket(socket) } as unknown as Agent;
}

class NodeConnections implements Connections {
  readonly facts: ConnectionFacts = { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] };
  private readonly flights: Flight[] = [];
  private readonly sockets: Socket[] = [];
  private readonly idle = new Map<Socket, string>();

  constructor(private readonly settings: DialSettings) {}

  send(request: HttpRequest, listener: ResponseListener): () => void {
    const flight: Flight = { listener, socket: null, decompressors: [] };
    this.flights.push(flight);
    this.start(request, flight);
    return () => drop(flight);
  }

  close(): void {
    for (const flight of this.flights) drop(flight);
    for (const socket of this.sockets) socket.destroy();
  }

  private start(request: HttpRequest, flight: Flight): void {
    for (const [socket, origin] of this.idle) {
      if (origin !== request.url.origin) continue;
      this.idle.delete(socket);
      if (!socket.writable) continue;
      this.write(request, flight, socket, true);
      return;
    }
    this.dialAndWrite(request, flight, this.flights.length === 1 ? this.facts : {});
  }

  private dialAndWrite(request: HttpRequest, flight: Flight, facts: Partial<ConnectionFacts>): void {
    const { origin } = request.url;
    const adopt = (socket: Socket): void => {
      flight.socket = socket;
      this.sockets.push(socket);
      if (!flight.listener) socket.destroy();
    };
    connectGuarded(request.url, this.settings, { facts, adopt })
      .then((socket) => {
        socket.on('free', () => this.idle.set(socket, origin));
        this.write(request, flight, socket, false);
      })
      .catch((error) => fail(flight, error));
  }

  private write(request: HttpRequest, flight: Flight, socket: Socket, isReused: boolean): void {
    const { url, method, body } = request;
    let answered = false;
    flight.socket = socket;
    const path = url.pathname + url.search;
    const headers = headerList(request);
    // Repeated headers are joined, since that is how clients that use `fetch` see them.
    httpRequest({ method, path, headers, joinDuplicateHeaders: true, maxHeaderSize: 65_536, agent: agentOf(socket) })
      .on('response', (response) => {
        answered = true;
        deliver(response, flight);
      })
      .on('error', (error: NodeJS.ErrnoException) => {
        // A server may close an idle connection just as we write to it.
        const wasStale = isReused && !answered && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        if (wasStale && flight.listener) this.dialAndWrite(request, flight, {});
        else fail(flight, error);
      })
      .end(body);
  }
}

export function createNodeNetwork(options: NetworkOptions = {}): Network {
  const { ca, resolve = systemDialer.resolve, dial = systemDialer.dial } = options;
  const dialer = { resolve, dial };
  // Only if needed: loading the authorities costs more than several handshakes.
  const secureContext = once(() => createSecureContext({ ca, ecdhCurve: keyExchangeGroups() }));
  return {
    attentiveMs,
    open: ({ guard, verifyTls, deadline }) =>
      new NodeConnections({ dialer, secureContext, guard, verifyTls, deadline }),
  };
}
