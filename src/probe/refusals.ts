import { isObject } from '../base/json.ts';
import { NetError } from '../net/errors.ts';
import { Failure, Refusal, type RefusedHttp } from './failure.ts';
import type { EraOutcome } from './observation.ts';
import { stringsOf } from './validators.ts';

export const METHOD_NOT_FOUND = -32601;
export const INTERNAL_ERROR = -32603;
export const UNSUPPORTED_VERSION = -32022;

const CHALLENGE_PAGE =
  /<title>\s*(just a moment|vercel security checkpoint|ddos-guard|checking your browser)|_cf_chl_opt|captcha-delivery\.com|px-captcha/i;
/** Cloudflare's firewall, to a caller that does not accept HTML. */
const FIREWALL_CODE = /^error code: 10\d\d\b/;
const CAPTCHA = /captcha|verify (that )?you are (a )?human|enable javascript and cookies/i;
const HOST_REJECTED = /invalid host|host header|\bhost\b[^\n]{0,60}not (allowed|permitted)/i;
const ASKS_FOR_CREDENTIALS =
  /unauthori[sz]ed|unauthenticated|not authenticated|auth\w* (is )?(required|failed|header|error)|api[ _-]?key|(invalid|missing|bad|no|wrong|expired|valid|provide|validate) (\w+ )?credentials|credentials (are |were )?(required|missing|invalid|incorrect|rejected|not provided|that you)|(access|bearer|auth|invalid|missing|expired)[ _-]token|(sign|log)[ -]?in (is )?required/i;
/** A page token is no credential. */
const ABOUT_PAGING = /cursor|pagination|page.?token/i;
const NAMES_REVISION =
  /protocol.?version|(unsupported|incompatible|invalid)[\w ]{0,20}(version|revision)|version .{0,20}(not |un)supported/i;
const THROTTLED = /rate.?limit|too many requests/i;

const isHtml = ({ headers, text }: RefusedHttp): boolean =>
  /html/i.test(headers['content-type'] ?? '') || /^\s*</.test(text);

function isBotChallenge(http: RefusedHttp): boolean {
  const { headers, status, text } = http;
  if (headers['cf-mitigated'] || headers['x-vercel-mitigated'] || headers['x-amzn-waf-action']) return true;
  return isHtml(http) && (CHALLENGE_PAGE.test(text) || ((status === 403 || status === 503) && CAPTCHA.test(text)));
}

export const asksForCredentials = ({ serverMessage }: Refusal): boolean =>
  ASKS_FOR_CREDENTIALS.test(serverMessage) && !ABOUT_PAGING.test(serverMessage);

function wantsCredentials(refusal: Refusal, finding?: Failure['details']['finding']): Failure {
  return new Failure('auth_required', 'The server wants credentials.', { status: 'auth_required', finding, refusal });
}

function throttled(refusal: Refusal): Failure {
  return new Failure('rate_limited', 'The server throttled the check.', {
    status: 'inconclusive',
    finding: 'rate-limited',
    refusal,
  });
}

/** The failure for a refusal that no other revision or transport can get around, or null. */
export function finalFailure(refusal: Refusal): Failure | null {
  const { http } = refusal;
  if (!http) return null;
  const { status, headers } = http;
  const isChallenge = status === 401 || (status === 403 && 'www-authenticate' in headers);
  if (!isChallenge && isBotChallenge(http)) {
    return new Failure('bot_challenge', 'A bot challenge blocks access to the server.', {
      status: 'inconclusive',
      finding: 'bot-challenge',
    });
  }
  if (status === 429) return throttled(refusal);
  if (status === 421 || ((status === 400 || status === 403) && HOST_REJECTED.test(refusal.serverMessage))) {
    return new Failure('http_client_error', `The server refuses its Host header (HTTP ${status}).`, {
      status: 'down',
      finding: 'host-rejected',
    });
  }
  if (isChallenge) return wantsCredentials(refusal);
  if (status !== 403) return null;
  if (!isHtml(http) && THROTTLED.test(refusal.serverMessage)) return throttled(refusal);
  const isFirewall = isHtml(http) || FIREWALL_CODE.test(http.text);
  if (!isFirewall || asksForCredentials(refusal)) return wantsCredentials(refusal, 'auth-status-403');
  return new Failure('bot_challenge', 'A firewall page refused the check.', {
    status: 'inconclusive',
    finding: 'blocked-from-here',
  });
}

export function outcomeOf(cause: Refusal | NetError): EraOutcome {
  if (cause instanceof NetError) return 'silent';
  if ((cause.http?.status ?? 0) >= 500) return 'server-error';
  return cause.kind === 'malformed' || cause.kind === 'not-mcp' ? 'invalid' : 'unsupported';
}

/** Returns the error if another revision or transport is worth trying after it. Otherwise throws. */
export function recoverableOrThrow(error: unknown): Refusal | NetError {
  if (error instanceof NetError && error.reason === 'connection-dropped') return error;
  if (!(error instanceof Refusal)) throw error;
  const failure = finalFailure(error);
  if (failure) throw failure;
  return error;
}

/** The revisions that a refusal says are supported. */
export function supportedRevisions({ rpc }: Refusal): string[] {
  return isObject(rpc?.data) ? stringsOf(rpc.data.supported ?? rpc.data.supportedVersions) : [];
}

export function refusesRevision(refusal: Refusal): boolean {
  // A framework that cannot parse the revision returns 422, and a handler that throws on it returns 500.
  if (refusal.kind !== 'rpc-error' && ![400, 422, 500].includes(refusal.http?.status ?? 0)) return false;
  return (
    refusal.rpc?.code === UNSUPPORTED_VERSION ||
    supportedRevisions(refusal).length > 0 ||
    NAMES_REVISION.test(refusal.serverMessage)
  );
}

/** Whether the server broke on a request, as opposed to declining its revision or transport. */
export function isServerFault(cause: Refusal | NetError): boolean {
  if (cause instanceof NetError) return true;
  return ((cause.http?.status ?? 0) >= 500 || cause.rpc?.code === INTERNAL_ERROR) && !refusesRevision(cause);
}

export function noCommonRevision(refusal?: Refusal): Failure {
  return new Failure('mcp_version_mismatch', 'The server speaks no protocol revision that we know.', {
    status: 'degraded',
    refusal,
  });
}

function httpFailure(refusal: Refusal, status: number, request: string): Failure {
  const message = `${request} got HTTP ${status}.`;
  if (status >= 500) return new Failure('http_server_error', message, { refusal });
  if (status < 400) return new Failure('redirect', `${request} got HTTP ${status} with nowhere to go.`);
  if (request === 'initialize' && (status === 404 || status === 405 || status === 410)) {
    const finding = ({ 404: 'not-found', 405: 'not-mcp', 410: 'endpoint-retired' } as const)[status];
    return new Failure('not_mcp_endpoint', `There is no MCP endpoint at this URL (HTTP ${status}).`, { finding });
  }
  return new Failure('http_client_error', message);
}

function genericFailure(refusal: Refusal, request: string): Failure {
  const status = refusal.http?.status ?? 200;
  if (status >= 300) return httpFailure(refusal, status, request);
  if (refusal.kind === 'rpc-error') {
    return new Failure('mcp_protocol_error', `${request} got JSON-RPC error ${refusal.rpc?.code ?? 'without a code'}.`);
  }
  if (refusal.kind === 'not-mcp' && request === 'initialize') {
    return new Failure('not_mcp_endpoint', 'The reply at this URL is not MCP.', { finding: 'not-mcp' });
  }
  return new Failure('mcp_protocol_error', `${request} got no valid JSON-RPC reply with its id.`);
}

/** The failure for a refusal once there is nothing left to try. */
export function failureFor(refusal: Refusal, request: string): Failure {
  const final = finalFailure(refusal);
  if (final) return final;
  const status = refusal.http?.status ?? 200;
  // A server error that mentions credentials is about the server's own upstream.
  const isAboutCaller =
    status < 500 && (refusal.kind === 'rpc-error' || (status === 400 && !isHtml(refusal.http as RefusedHttp)));
  if (isAboutCaller && THROTTLED.test(refusal.serverMessage)) return throttled(refusal);
  if (isAboutCaller && asksForCredentials(refusal)) return wantsCredentials(refusal, 'auth-error-in-band');

  const failure = genericFailure(refusal, request);
  failure.details.refusal ??= refusal;
  if (request !== 'initialize' || failure.details.finding) return failure;
  if (/already initiali[sz]ed/i.test(refusal.serverMessage)) failure.details.finding = 'single-session-server';
  else if (/(too many|maximum|max)[\w ]{0,30}sessions|session (limit|capacity)/i.test(refusal.serverMessage))
    failure.details.finding = 'session-limit';
  else if (status === 400 && /session/i.test(refusal.serverMessage)) failure.details.finding = 'auth-maybe';
  return failure;
}
