import type { Deadline } from './deadline.ts';
import { OverloadedError, ProxyError } from './errors.ts';
import type { Guard } from './guard.ts';

export type HeaderMap = Record<string, string>;

export interface HttpRequest {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: HeaderMap;
  body?: string;
  /** It may have side effects, so it is not sent again if its connection turns out to be closed. */
  once?: boolean;
}

export interface ResponseListener {
  /** A `100 Continue` came before the response. A host that cannot tell never calls it. */
  onContinue?(): void;
  /** Header names are in lower case; repeated headers are joined with commas. */
  onHead(status: number, headers: HeaderMap): void;
  /** A piece of the body, decompressed. Given a promise, the host reads no more until that has resolved. */
  onData(chunk: Uint8Array): unknown;
  onEnd(): void;
  /** A `NetError`, or an `OverloadedError` if the fault is our own. */
  onError(error: Error): void;
}

/** What the first connection showed. A host that cannot tell leaves it null or empty. */
export interface ConnectionFacts {
  dnsMs: number | null;
  connectMs: number | null;
  tlsMs: number | null;
  /** The certificate of the chain that expires first. */
  certificate: { issuer: string; expiresAt: number } | null;
  addresses: string[];
}

/** The connections of one job. They are never shared with another, and resume no TLS session. */
export interface Connections {
  readonly facts: ConnectionFacts;
  /** Sends one request and follows no redirect. Returns a function that drops it, after which the listener gets no calls. */
  send(request: HttpRequest, listener: ResponseListener): () => void;
  close(): void;
}

/** For private authorities and mutual TLS. Each is PEM text. */
export interface TlsOptions {
  /** Authorities to trust beside the usual ones. */
  ca?: string;
  /** A client certificate, followed by its intermediates if it has any. */
  cert?: string;
  key?: string;
}

/** The proxy for a URL, or null to connect directly. */
export type ProxyFor = (url: URL) => URL | null;

export interface ConnectionOptions {
  guard: Guard;
  verifyTls: boolean;
  deadline: Deadline;
  tlsFor?: (url: URL) => TlsOptions | undefined;
  proxyFor?: ProxyFor;
}

/** The host's way of speaking HTTP. Where it resolves names, it asks the guard about each address before dialling it. */
export interface Network {
  open(options: ConnectionOptions): Connections;
  /** The clock for deadlines, in milliseconds. It leaves out time in which the event loop was stalled. */
  activeMs?: () => number;
}

/**
 * The network with an endpoint's TLS options. The client certificate is a credential, so only the endpoint's own origin
 * is shown it: a redirect must not be able to use it at another service.
 */
export function withTls(network: Network, endpoint: URL, tls: TlsOptions | null | undefined): Network {
  if (!tls?.ca && !tls?.cert && !tls?.key) return network;
  const elsewhere = tls.ca ? { ca: tls.ca } : undefined;
  const tlsFor = (url: URL): TlsOptions | undefined => (url.origin === endpoint.origin ? tls : elsewhere);
  return { ...network, open: (options) => network.open({ ...options, tlsFor }) };
}

/**
 * The service's network through its proxy. A proxy resolves names out of the address guard's sight, so this is only for
 * URLs that the operator chose. A proxy that fails is our own trouble, and must not look like every server's outage.
 */
export function withProxy(network: Network, proxyFor: ProxyFor): Network {
  const asOurFault = (error: Error): Error =>
    error instanceof ProxyError ? new OverloadedError(error.message, 'proxy') : error;
  return {
    ...network,
    open(options) {
      const connections = network.open({ ...options, proxyFor });
      return {
        facts: connections.facts,
        close: () => connections.close(),
        send: (request, listener) =>
          connections.send(request, {
            onContinue: () => listener.onContinue?.(),
            onHead: (status, headers) => listener.onHead(status, headers),
            onData: (chunk) => listener.onData(chunk),
            onEnd: () => listener.onEnd(),
            onError: (error) => listener.onError(asOurFault(error)),
          }),
      };
    },
  };
}
