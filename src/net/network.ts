import type { Deadline } from './deadline.ts';
import type { Guard } from './guard.ts';

export type HeaderMap = Record<string, string>;

export interface HttpRequest {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: HeaderMap;
  body?: string;
}

export interface ResponseListener {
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

/** The host's way of speaking HTTP. Where it resolves names, it asks the guard about each address before dialling it. */
export interface Network {
  open(options: { guard: Guard; verifyTls: boolean; deadline: Deadline }): Connections;
  /** The clock for deadlines, in milliseconds. It leaves out time in which the event loop was stalled. */
  activeMs?: () => number;
}
