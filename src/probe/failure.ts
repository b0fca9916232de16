import type { Json } from '../base/json.ts';
import type { HeaderMap } from '../net/network.ts';
import type { FindingId } from './findings/catalogue.ts';
import type { ErrorCode, Status } from './vocabulary.ts';

/** An error that ends the check. Without a `status`, the server is `degraded` if it has spoken MCP, else `down`. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: { status?: Status; finding?: FindingId; refusal?: Refusal; detail?: string } = {},
  ) {
    super(message);
  }
}

export interface RpcError {
  code: number | null;
  message: string;
  data: Json | undefined;
}

/**
 * The kinds of response that are not a result. `rpc-error`: a JSON-RPC error. `http`: another error status. `not-mcp`:
 * a success that is not JSON-RPC. `malformed`: broken JSON-RPC. `endpoint-event`: the first event of HTTP+SSE.
 */
export type RefusalKind = 'rpc-error' | 'http' | 'not-mcp' | 'malformed' | 'endpoint-event';

export interface RefusedHttp {
  status: number;
  headers: HeaderMap;
  /** The start of the body. */
  text: string;
}

/**
 * A response that is not a result. Unlike a `Failure`, it need not end the check: another revision or transport may
 * work.
 */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    readonly rpc: RpcError | null = null,
    /** Null on stdio and for what arrives on an HTTP+SSE stream. */
    readonly http: RefusedHttp | null = null,
  ) {
    super(kind);
  }

  /** The server's own error text, for matching known errors. It is untrusted. */
  get serverMessage(): string {
    return (this.rpc?.message ?? this.http?.text ?? '').slice(0, 2000);
  }
}
