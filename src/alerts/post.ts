import * as z from 'zod';
import { NetError, OverloadedError } from '../net/errors.ts';
import { byteBudget, type Exchange } from '../net/exchange.ts';
import { HttpClient } from '../net/http-client.ts';
import { USER_AGENT } from '../net/identity.ts';
import type { HeaderMap } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { type Failure, SEND_TIMEOUT_MS, type SendContext } from './channel.ts';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).max(2048);

interface Post {
  url: string | URL;
  /** JSON text. */
  body: string;
  headers?: HeaderMap;
  /** What a status outside 2xx means, where that differs from most services. */
  verdict?: (status: number) => Failure['verdict'];
  /** Reads the seconds to wait from the JSON response, for a service that puts them there. */
  waitSeconds?: (reply: { retry_after?: unknown; parameters?: { retry_after?: unknown } } | null) => unknown;
}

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

async function waitInBody({ waitSeconds }: Post, reply: Exchange): Promise<number> {
  if (!waitSeconds || reply.status !== 429) return 0;
  try {
    return Math.ceil(Number(waitSeconds(JSON.parse(await reply.text()))) * 1000) || 0;
  } catch {
    return 0;
  }
}

/**
 * Posts JSON once, and follows no redirect. The address guard prevents SSRF. The HTTP status alone decides success,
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
    const { status, headers } = reply;
    if (status >= 200 && status < 300) return null;
    const hint = status >= 300 && status < 400 ? 'redirects are not followed' : HINTS[status];
    return {
      verdict: (request.verdict ?? defaultVerdict)(status),
      reason: `The receiver answered HTTP ${status}${hint ? `: ${hint}` : ''}.`,
      retryAfterMs: Math.max(retryAfterMs(headers['retry-after'], now()) ?? 0, await waitInBody(request, reply)),
    };
  } catch (error) {
    if (!(error instanceof NetError || error instanceof OverloadedError)) throw error;
    return { verdict: 'retry', reason: error.message };
  } finally {
    client.close();
  }
}
