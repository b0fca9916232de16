import * as oauth from 'oauth4webapi';
import { HOUR_MS } from '../base/time.ts';
import { NetError } from '../net/errors.ts';
import { fetchText, type TextReply } from '../net/fetch-text.ts';
import type { ClientOptions } from '../net/http-client.ts';
import { USER_AGENT } from '../net/identity.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { MAX_OAUTH_BYTES } from '../probe/limits.ts';
import { refused, refusedByServer, unavailable } from './problem.ts';

/** The dependencies for requests to an authorization server. These are never traced, as their bodies hold secrets. */
export interface OAuthContext extends Pick<ClientOptions, 'network' | 'guard' | 'semaphore' | 'verifyTls'> {
  now: () => number;
}

/** Generous, because giving up on a refresh may lose the token that replaces ours. */
const TIMEOUT_MS = 20_000;
export const MAX_WAIT_MS = HOUR_MS;
const TRANSIENT_ERRORS = ['server_error', 'temporarily_unavailable', 'slow_down'];

type Fields = Record<string, unknown>;

/** Servers write `null` or an empty string for a field that they mean to leave out. */
function fieldsOf({ text }: TextReply): Fields {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).filter(([, value]) => value !== null && value !== ''));
  } catch {
    return {};
  }
}

function assertSuccess(what: string, { status, headers }: TextReply, { error }: Fields, now: number): void {
  const reason = typeof error === 'string' ? error : status === 401 ? 'invalid_client' : null;
  if (status < 300 && reason === null) return;
  const throttled = status === 429;
  const isTransient =
    reason === null || TRANSIENT_ERRORS.includes(reason) || throttled || status === 408 || status >= 500;
  if (!isTransient) throw refusedByServer(what, reason);
  const waitMs = retryAfterMs(headers['retry-after'], now);
  throw unavailable(
    throttled ? 'rate_limited' : status >= 500 ? 'http_server_error' : 'http_client_error',
    `The authorization server failed with HTTP ${status}.`,
    waitMs ? now + Math.min(waitMs, MAX_WAIT_MS) : null,
  );
}

/**
 * Frameworks redirect like this for a missing slash. No other redirect is followed, since the request holds secrets.
 */
function movedWithinOrigin({ status, headers: { location } }: TextReply, from: string): URL | null {
  const to = (status === 307 || status === 308) && location ? URL.parse(location, from) : null;
  return to?.origin === new URL(from).origin ? to : null;
}

type RequestOptions = oauth.HttpRequestOptions<'POST', URLSearchParams | string>;

/**
 * Makes the request that oauth4webapi builds, through the guarded client, and gives the fields of a successful
 * reply. `what` names the request in a refusal. Throws `OAuthError` or `OverloadedError`.
 */
export async function post(
  what: string,
  context: OAuthContext,
  request: (options: RequestOptions) => Promise<Response>,
): Promise<Fields> {
  const { network, guard, semaphore, verifyTls } = context;
  const limits = { network, guard, semaphore, verifyTls, timeoutMs: TIMEOUT_MS, maxBytes: MAX_OAUTH_BYTES };
  try {
    const response = await request({
      // `readAuthority` and the address guard (which prevents SSRF) decide where plain http is allowed.
      [oauth.allowInsecureRequests]: true,
      async [oauth.customFetch](url, { method, headers, body }) {
        const outgoing = { method, headers: { ...headers, 'user-agent': USER_AGENT }, body: String(body) };
        const first = await fetchText({ ...outgoing, url: new URL(url) }, limits);
        const moved = movedWithinOrigin(first, url);
        const reply = moved ? await fetchText({ ...outgoing, url: moved }, limits) : first;
        const fields = fieldsOf(reply);
        assertSuccess(what, reply, fields, context.now());
        return Response.json(fields);
      },
    });
    return (await response.json()) as Fields;
  } catch (error) {
    if (!(error instanceof NetError)) throw error;
    const message = `The authorization server cannot be reached. ${error.message}`;
    throw error.code === 'blocked_target' ? refused(message) : unavailable(error.code, message);
  }
}
