import type { ErrorCode } from '../probe/vocabulary.ts';

/** Why there is no token. The message is ours, and holds no secret. */
export type Problem =
  /** The credential, or this authorization method, is not accepted. */
  | { kind: 'refused'; message: string }
  /** The server names an issuer that the owner has not agreed to. */
  | { kind: 'moved'; message: string }
  /** The authorization server failed, which says nothing about the credential. */
  | { kind: 'unavailable'; message: string; code: ErrorCode; retryAt: number | null };

export class OAuthError extends Error {
  constructor(
    readonly problem: Problem,
    /** The `error` of the authorization server's reply. Remote text. */
    readonly reason: string | null = null,
  ) {
    super(problem.message);
  }
}

/** A successful token response without a usable access token. It may still have rotated the refresh token. */
export class NoAccessToken extends OAuthError {
  readonly #refresh: string | null;

  constructor(refresh: string | null) {
    super(unavailable('http_server_error', "The authorization server's reply holds no usable access token.").problem);
    this.#refresh = refresh;
  }

  /** A getter, so that no log of this error shows it. */
  get refresh(): string | null {
    return this.#refresh;
  }
}

export function refused(message: string, reason: string | null = null): OAuthError {
  return new OAuthError({ kind: 'refused', message }, reason);
}

export function unavailable(code: ErrorCode, message: string, retryAt: number | null = null): OAuthError {
  return new OAuthError({ kind: 'unavailable', code, message, retryAt });
}

const STANDARD_REASONS = new Set([
  'access_denied',
  'consent_required',
  'invalid_client',
  'invalid_client_metadata',
  'invalid_grant',
  'invalid_redirect_uri',
  'invalid_request',
  'invalid_scope',
  'invalid_target',
  'login_required',
  'server_error',
  'temporarily_unavailable',
  'unauthorized_client',
  'unsupported_grant_type',
  'unsupported_response_type',
]);

/** Only a standard code is repeated: any other text from an authorization server may quote what we sent. */
export function refusedByServer(what: string, reason: string): OAuthError {
  const named = STANDARD_REASONS.has(reason) ? ` (${reason})` : '';
  return refused(`The authorization server refused ${what}${named}.`, reason);
}
