import * as z from 'zod';
import { type Json, parseOrUndefined } from '../base/json.ts';
import { truncate } from '../base/text.ts';
import { NetError, OverloadedError } from '../net/errors.ts';
import { byteBudget, type Exchange } from '../net/exchange.ts';
import { HttpClient } from '../net/http-client.ts';
import { USER_AGENT } from '../net/identity.ts';
import type { HeaderMap } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { type Failure, SEND_TIMEOUT_MS, type SendContext } from './channel.ts';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).max(2048);

/** The body of an error response. `json` is null if it is not JSON. */
export interface Reply {
  text: string;
  json: Json;
}

interface Post {
  url: string | URL;
  /** JSON text. */
  body: string;
  headers?: HeaderMap;
  /** Credentials outside the URL, which a reason must not repeat. */
  secrets?: (string | undefined)[];
  /** What a status outside 2xx means, where that differs from most services. */
  verdict?: (status: number) => Failure['verdict'];
  /** Reads the error that the service documents. Without this, the body of a response is not read. */
  readError?: (reply: Reply) => { message: unknown; waitSeconds?: unknown };
  /** Reads the real status from the body of a 2xx response, for a service that reports errors that way. */
  statusInBody?: (text: string) => number | undefined;
}

const MAX_MESSAGE_LENGTH = 200;
const MIN_SECRET_LENGTH = 8;

const HINTS: Record<number, string> = {
  401: 'it refused the credentials',
  403: 'it refused the credentials',
  404: 'it does not know this address',
  410: 'this address is gone',
  413: 'the message is too large for it',
  429: 'too many messages',
};

function defaultVerdict(status: number): Failure['verdict'] {
  return status >= 400 && status < 500 && status !== 408 && status !== 429 ? 'refused' : 'retry';
}

/** A receiver's own words as one short line, without any of the secrets. */
export function quoteReceiver(text: string, secrets: readonly (string | undefined)[]): string {
  const redacted = secrets.reduce<string>(
    (result, secret) => (secret ? result.replaceAll(secret, '***') : result),
    text,
  );
  return `"${truncate(redacted.replace(/[\s\p{C}]+/gu, ' ').trim(), MAX_MESSAGE_LENGTH)}"`;
}

function secretsOf({ url, secrets = [] }: Post): (string | undefined)[] {
  const { pathname, searchParams } = new URL(url);
  const parts = [...pathname.split('/'), ...searchParams.values()];
  // A short part, or one that is only a word such as "webhooks", is no token.
  return [...secrets, ...parts.filter((part) => part.length >= MIN_SECRET_LENGTH && !/^[a-z]+$/.test(part))];
}

const isSuccess = (status: number): boolean => status >= 200 && status < 300;

async function failureOf(request: Post, response: Exchange, now: number): Promise<Failure | null> {
  const needsBody = isSuccess(response.status) ? request.statusInBody : request.readError;
  const text = needsBody ? await response.text().catch(() => '') : '';
  const status = (isSuccess(response.status) && request.statusInBody?.(text)) || response.status;
  if (isSuccess(status)) return null;
  const { message, waitSeconds } = request.readError?.({ text, json: parseOrUndefined(text) ?? null }) ?? {};
  const hint = status >= 300 && status < 400 ? 'redirects are not followed' : HINTS[status];
  const why = typeof message === 'string' && message ? quoteReceiver(message, secretsOf(request)) : hint;
  return {
    verdict: (request.verdict ?? defaultVerdict)(status),
    reason: `The receiver answered HTTP ${status}${why ? `: ${why}` : ''}.`,
    retryAfterMs: Math.max(
      retryAfterMs(response.headers['retry-after'], now) ?? 0,
      Math.ceil(Number(waitSeconds) * 1000) || 0,
    ),
  };
}

/**
 * Posts JSON once, and follows no redirect. The address guard prevents SSRF. A 2xx status is a success
 * even if the response body cannot be read.
 */
export async function post(request: Post, { network, guard, now }: SendContext): Promise<Failure | null> {
  const client = new HttpClient({ network, guard, timeoutMs: SEND_TIMEOUT_MS });
  try {
    const reply = await client.send({
      url: new URL(request.url),
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': USER_AGENT, ...request.headers },
      body: request.body,
      budget: byteBudget(64 * 1024, 'for this reply'),
    });
    return await failureOf(request, reply, now());
  } catch (error) {
    if (!(error instanceof NetError || error instanceof OverloadedError)) throw error;
    return { verdict: 'retry', reason: error.message };
  } finally {
    client.close();
  }
}
