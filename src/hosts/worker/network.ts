import { literalAddress } from '../../net/address.ts';
import { NetError, OverloadedError } from '../../net/errors.ts';
import { ANY_PUBLIC_ADDRESS, assertReachable, type Guard } from '../../net/guard.ts';
import { droppedError } from '../../net/http-client.ts';
import type { HttpRequest, Network, ResponseListener } from '../../net/network.ts';

export const NO_ADDRESSES = 'a Cloudflare Worker reaches host names only, not IP addresses';

/** Cloudflare answers for a server that it cannot reach. */
const EDGE_FAILURES: Record<number, () => NetError> = {
  526: () => new NetError('tls_error', 'The certificate is not valid.'),
  530: () => new NetError('dns_error', 'The host name does not resolve.'),
};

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
    const failure = EDGE_FAILURES[response.status];
    if (failure) {
      await response.body?.cancel();
      throw failure();
    }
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
