import type { Json } from '../base/json.ts';
import type { HeaderMap } from '../net/network.ts';
import type { FindingId } from './findings/catalogue.ts';
import type { ErrorCode, Status } from './vocabulary.ts';

/** A verdict that ends the check. Without a `status` it is `degraded` once the server has spoken MCP, else `down`. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly more: { status?: Status; finding?: FindingId; refusal?: Refusal } = {},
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
 * Any answer but a result. `rpc-error`: a JSON-RPC error. `http`: another error status. `not-mcp`: a success that is
 * not JSON-RPC. `malformed`: broken JSON-RPC. `endpoint-event`: the opening of the HTTP+SSE transport.
 */
export type RefusalKind = 'rpc-error' | 'http' | 'not-mcp' | 'malformed' | 'endpoint-event';

export interface RefusedHttp {
  status: number;
  headers: HeaderMap;
  /** The start of the body. */
  text: string;
}

/** What a server said in place of a result. Another way of asking may still work. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    readonly rpc: RpcError | null = null,
    /** Null on stdio and for what arrives on an HTTP+SSE stream. */
    readonly http: RefusedHttp | null = null,
  ) {
    super(kind);
  }

  /** Remote text, to recognise known complaints by. */
  get words(): string {
    return (this.rpc?.message ?? this.http?.text ?? '').slice(0, 2000);
  }
}
