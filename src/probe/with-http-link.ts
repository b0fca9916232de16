import { HttpClient } from '../net/http-client.ts';
import { withTls } from '../net/network.ts';
import { unlessAborted } from './abort.ts';
import { parseEndpoint, parseHeaders } from './endpoint.ts';
import { DEFAULT_TIMEOUT_MS } from './limits.ts';
import type { ProbeContext, ProbeTarget } from './observation.ts';
import { ProbeState } from './probe-state.ts';
import { looksLikeToken } from './redaction/redact.ts';
import type { HttpLink } from './transports/http-link.ts';

/** Runs `work` on a new link to the target, within its timeout, and then closes the sessions that it opened. */
export async function withHttpLink<Link extends HttpLink, T>(
  target: ProbeTarget,
  context: ProbeContext,
  createLink: (...parts: ConstructorParameters<typeof HttpLink>) => Link,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  const url = parseEndpoint(target.url);
  const headers = parseHeaders(target.headers);
  const { guard, semaphore } = context;
  const network = withTls(context.network, url, target.tls);
  const trace = context.trace && ((line: string): void => state.trace?.(line));
  const timeoutMs = target.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const client = new HttpClient({ network, guard, semaphore, trace, timeoutMs, verifyTls: target.verifyTls });
  const state: ProbeState = new ProbeState(target, context, client.deadline, [
    ...Object.entries(headers),
    ...url.searchParams,
    ...url.pathname
      .split('/')
      .filter(looksLikeToken)
      .map((segment): [string, string] => ['path', segment]),
  ]);
  const link = createLink(state, client, target, url, headers);
  try {
    return await unlessAborted(context.signal, () => work(link));
  } finally {
    await link.closeSessions(context.signal);
    client.close();
  }
}
