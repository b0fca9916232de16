import * as z from 'zod';
import { NetError, OverloadedError } from '../net/errors.ts';
import { fetchText } from '../net/fetch-text.ts';
import type { HeaderMap } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { type Failure, SEND_TIMEOUT_MS, type SendTools } from './channel.ts';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).max(2048);

export interface Post {
  url: string | URL;
  /** JSON text. */
  body: string;
  headers?: HeaderMap;
  /** What a status outside 2xx means, where that differs from most services. */
  verdict?: (status: number) => Failure['verdict'];
  /** For a service that says how long to wait in its JSON reply: those seconds. */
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

function usualVerdict(status: number): Failure['verdict'] {
  return status >= 400 && status < 500 && status !== 408 && status !== 429 ? 'refused' : 'retry';
}

function waitInBody({ waitSeconds }: Post, text: string): number {
  try {
    return Math.ceil(Number(waitSeconds?.(JSON.parse(text))) * 1000) || 0;
  } catch {
    return 0;
  }
}

/** Posts JSON once, through the guard, and follows no redirect. */
export async function post(request: Post, { network, guard, gate, now }: SendTools): Promise<Failure | null> {
  try {
    const { status, headers, text } = await fetchText(
      {
        url: new URL(request.url),
        method: 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'mcp-lookout', ...request.headers },
        body: request.body,
        followRedirects: false,
      },
      { network, guard, gate, timeoutMs: SEND_TIMEOUT_MS, maxBytes: 1024 * 1024 },
    );
    if (status >= 200 && status < 300) return null;
    return {
      verdict: (request.verdict ?? usualVerdict)(status),
      reason: `The receiver answered HTTP ${status}${HINTS[status] ? `: ${HINTS[status]}` : ''}.`,
      retryAfterMs: Math.max(retryAfterMs(headers['retry-after'], now()) ?? 0, waitInBody(request, text)),
    };
  } catch (error) {
    if (!(error instanceof NetError || error instanceof OverloadedError)) throw error;
    // The usual message names the new URL, which may hold the channel's token.
    const redirected = error instanceof NetError && error.code === 'redirect';
    return { verdict: 'retry', reason: redirected ? 'The receiver redirects; give its final URL.' : error.message };
  }
}
