import { HttpClient } from '../net/http-client.ts';
import { withTls } from '../net/network.ts';
import { unlessAborted } from './abort.ts';
import { connectAndList, type ProtocolResult } from './connect-and-list.ts';
import { displayUrl, parseEndpoint, parseHeaders } from './endpoint.ts';
import { Failure } from './failure.ts';
import { DEFAULT_TIMEOUT_MS } from './limits.ts';
import { discoverAuthorization } from './oauth/discovery.ts';
import type { Observation, ProbeContext, ProbeTarget } from './observation.ts';
import { ProbeState } from './probe-state.ts';
import { asFailure, toObservation } from './to-observation.ts';
import { HttpLink } from './transports/http-link.ts';

async function withAuthDiscovery(link: HttpLink, outcome: ProtocolResult | Failure): Promise<ProtocolResult | Failure> {
  if (!(outcome instanceof Failure)) {
    if (link.state.settings.thorough) await discoverAuthorization(link, null);
    return outcome;
  }
  if (outcome.details.status !== 'auth_required') return outcome;
  const http = outcome.details.refusal?.http;
  const exceeded = await discoverAuthorization(link, http?.headers ?? {});
  if (http?.status === 401 && !Object.keys(http.headers).some((name) => name.endsWith('www-authenticate'))) {
    link.state.addFinding('challenge-missing');
  }
  if (exceeded) return new Failure(exceeded.code, exceeded.message, outcome.details);
  return link.hasCredentials
    ? new Failure('auth_required', 'The server refused the credentials.', outcome.details)
    : outcome;
}

/** Runs `work` on a new link to the target, within its timeout, and then closes the sessions that it opened. */
export async function withHttpLink<T>(
  target: ProbeTarget,
  context: ProbeContext,
  work: (link: HttpLink) => Promise<T>,
  LinkClass = HttpLink,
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
  ]);
  const link = new LinkClass(state, client, target, url, headers);
  try {
    return await unlessAborted(context.signal, () => work(link));
  } finally {
    await link.closeSessions(context.signal);
    client.close();
  }
}

/**
 * Checks one URL. A target's failure is an observation like any other: this throws only `InputError`, for a bad URL or
 * header, `OverloadedError`, and the reason of an aborted `signal`.
 */
export function probe(target: ProbeTarget, context: ProbeContext): Promise<Observation> {
  return withHttpLink(target, context, async (link) => {
    const { state, client } = link;
    const endpoint = displayUrl(link.url);
    const outcome = await connectAndList(state, link).catch(asFailure);
    const latencyMs = state.listEndedAt ?? client.deadline.elapsed();
    return toObservation(state, endpoint, await withAuthDiscovery(link, outcome), client.facts, latencyMs);
  });
}
