import { literalAddress } from '../../net/address.ts';
import { NetError, OverloadedError } from '../../net/errors.ts';
import { ANY_PUBLIC_ADDRESS, assertReachable, type Guard } from '../../net/guard.ts';
import { droppedError } from '../../net/http-client.ts';
import type { HttpRequest, Network, ResponseListener } from '../../net/network.ts';

export const NO_ADDRESSES = 'a Cloudflare Worker reaches host names only, not IP addresses';

/** Enough for the error number, which a plain reply starts with and an HTML page has in its heading. */
const MAX_ERROR_PAGE_CHARS = 16_384;

/** The number that Cloudflare's error page gives, such as 1016. */
async function errorNumberIn({ body }: Response): Promise<string | undefined> {
  let text = '';
  for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece;
    if (text.length > MAX_ERROR_PAGE_CHARS) break;
  }
  const words = text.slice(0, MAX_ERROR_PAGE_CHARS).replace(/<[^<>]*>/g, ' ');
  return /error[ _]?(?:code)?["\s:]*(1\d{3})\b/i.exec(words)?.[1];
}

/** Cloudflare answers for a server that it cannot reach. Null if the response is the server's own. */
async function edgeFailure(response: Response): Promise<NetError | null> {
  if (response.status === 526) {
    await response.body?.cancel();
    return new NetError('tls_error', 'The certificate is not valid.');
  }
  if (response.status !== 530) return null;
  const number = await errorNumberIn(response);
  if (number === '1016' || number === '1001') return new NetError('dns_error', 'The host name does not resolve.');
  if (number === '1033') {
    return new NetError('connection_error', "The server's Cloudflare Tunnel is not running (Cloudflare error 1033).");
  }
  return new NetError(
    'connection_error',
    `Cloudflare cannot reach the host (${number ? `error ${number}` : 'HTTP 530'}).`,
  );
}

function describeFailure(error: unknown, answered: boolean): Error {
  if (error instanceof NetError) return error;
  if (/too many subrequests/i.test(String(error))) return new OverloadedError('This Worker has used up its requests.');
  return answered ? droppedError() : new NetError('connection_error', 'The host cannot be reached.');
}

function assertAllowed(guard: Guard, url: URL): void {
  const literal = literalAddress(url);
  // A Worker never learns the address, but reaches only public ones.
  assertReachable(guard, url, literal ?? ANY_PUBLIC_ADDRESS);
  // Cloudflare would answer 403 itself, which looks like a demand for credentials.
  if (literal) throw new NetError('blocked_target', `Refused to connect: ${NO_ADDRESSES}.`);
}

async function exchange(
  guard: Guard,
  { url, method, headers, body }: HttpRequest,
  listener: ResponseListener,
  signal: AbortSignal,
): Promise<void> {
  let answered = false;
  try {
    assertAllowed(guard, url);
    const response = await fetch(url, {
      method,
      headers: { 'accept-encoding': 'gzip, br', ...headers },
      body,
      signal,
      // `follow` would bypass the guard, and forward credentials.
      redirect: 'manual',
      cache: 'no-store',
    });
    answered = true;
    const failure = await edgeFailure(response);
    if (failure) throw failure;
    const { 'set-cookie': _cookies, ...received } = Object.fromEntries(response.headers);
    listener.onHead(response.status, received);
    for await (const chunk of response.body ?? []) {
      if (signal.aborted) return;
      listener.onData(chunk);
    }
    if (!signal.aborted) listener.onEnd();
  } catch (error) {
    if (!signal.aborted) listener.onError(describeFailure(error, answered));
  }
}

/** HTTP through `fetch`. It is safe only under the flag `global_fetch_strictly_public`. */
export const fetchNetwork: Network = {
  open: ({ guard }) => ({
    facts: { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] },
    send(request, listener) {
      const dropped = new AbortController();
      void exchange(guard, request, listener, dropped.signal);
      return () => dropped.abort();
    },
    // The runtime owns the sockets.
    close() {},
  }),
};
