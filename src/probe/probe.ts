import { HttpClient } from '../net/http-client.ts';
import { unlessAborted } from './abort.ts';
import { type Conversation, converse } from './converse.ts';
import { displayUrl, parseEndpoint, parseHeaders } from './endpoint.ts';
import { Failure } from './failure.ts';
import { DEFAULT_TIMEOUT_MS } from './limits.ts';
import { discoverAuthorization } from './oauth/discovery.ts';
import type { Observation, ProbeContext, ProbeTarget } from './observation.ts';
import { Run } from './run.ts';
import { HttpLink } from './transports/http-link.ts';
import { asFailure, conclude } from './verdict.ts';

async function withSignIn(link: HttpLink, outcome: Conversation | Failure): Promise<Conversation | Failure> {
  if (!(outcome instanceof Failure)) {
    if (link.run.settings.thorough) await discoverAuthorization(link, null);
    return outcome;
  }
  if (outcome.more.status !== 'auth_required') return outcome;
  const http = outcome.more.refusal?.http;
  const exceeded = await discoverAuthorization(link, http?.headers ?? {});
  if (http?.status === 401 && !Object.keys(http.headers).some((name) => name.endsWith('www-authenticate'))) {
    link.run.note('challenge-missing');
  }
  if (exceeded) return new Failure(exceeded.code, exceeded.message, outcome.more);
  return link.hasCredentials
    ? new Failure('auth_required', 'The server refused the credentials.', outcome.more)
    : outcome;
}

/**
 * Checks one URL. A target's failure is an observation like any other: this throws only `InputError`, for a bad URL or
 * header, `OverloadedError`, and the reason of an aborted `signal`.
 */
export async function probe(target: ProbeTarget, tools: ProbeContext): Promise<Observation> {
  const url = parseEndpoint(target.url);
  const headers = parseHeaders(target.headers);
  const { network, guard, semaphore } = tools;
  const trace = tools.trace && ((line: string): void => run.trace?.(line));
  const timeoutMs = target.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const client = new HttpClient({ network, guard, semaphore, trace, timeoutMs, verifyTls: target.verifyTls });
  const run: Run = new Run(target, tools, client.deadline, [...Object.entries(headers), ...url.searchParams]);
  const link = new HttpLink(run, client, target, url, headers);
  try {
    return await unlessAborted(tools.signal, async () => {
      const outcome = await converse(run, link).catch(asFailure);
      const latencyMs = run.listEndedAt ?? client.deadline.elapsed();
      return conclude(run, displayUrl(url), await withSignIn(link, outcome), client.facts, latencyMs);
    });
  } finally {
    await link.closeSessions(tools.signal);
    client.close();
  }
}
