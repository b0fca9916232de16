import { byteBudget } from './exchange.ts';
import { type ClientOptions, HttpClient } from './http-client.ts';
import { USER_AGENT } from './identity.ts';
import type { HeaderMap } from './network.ts';

interface TextRequest {
  url: URL;
  /** GET by default. */
  method?: string;
  /** Sent to the origin of `url` only. */
  headers?: Readonly<Record<string, string>>;
  body?: string;
  /** False by default: a redirect is then the reply. */
  followRedirects?: boolean;
}

export interface TextReply {
  status: number;
  headers: HeaderMap;
  text: string;
}

/** One guarded, bounded exchange. Any status is a reply; throws `NetError`, or `OverloadedError` from a semaphore. */
export async function fetchText(
  request: TextRequest,
  options: ClientOptions & { maxBytes: number },
): Promise<TextReply> {
  const headers = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  const client = new HttpClient(options);
  try {
    const reply = await client.send({
      url: request.url,
      method: request.method ?? 'GET',
      headers: { 'user-agent': USER_AGENT },
      secret: { origin: request.url.origin, headers: Object.fromEntries(headers) },
      body: request.body,
      budget: byteBudget(options.maxBytes, 'for this reply'),
      follow: request.followRedirects ? () => true : undefined,
    });
    return { status: reply.status, headers: reply.headers, text: await reply.text() };
  } finally {
    client.close();
  }
}
