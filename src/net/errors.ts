type NetErrorCode =
  'dns_error' | 'connection_error' | 'tls_error' | 'timeout' | 'redirect' | 'blocked_target' | 'limit_exceeded';

/** More specific causes, each of which has its own fix. */
export type NetErrorCause =
  | 'tls-expired'
  | 'tls-untrusted'
  | 'tls-wrong-host'
  | 'redirect-loop'
  | 'redirect-downgrade'
  | 'redirect-not-followed'
  | 'connection-dropped';

/** A failed exchange. Its message is ours, and safe to show. */
export class NetError extends Error {
  constructor(
    readonly code: NetErrorCode,
    message: string,
    readonly reason: NetErrorCause | null = null,
  ) {
    super(message);
  }
}

/** The proxy itself failed or refused us. That says nothing about the target. */
export class ProxyError extends NetError {
  constructor(message: string) {
    super('connection_error', message);
  }
}

export function limitExceeded(limit: string): NetError {
  return new NetError('limit_exceeded', `The reply passed the limit of ${limit}.`);
}

export type OverloadCause = 'overloaded' | 'crowded_host' | 'proxy';

/** We could not make the request. It says nothing about the target, so it is never a check's result. */
export class OverloadedError extends Error {
  constructor(
    message: string,
    readonly reason: OverloadCause = 'overloaded',
  ) {
    super(message);
  }
}
