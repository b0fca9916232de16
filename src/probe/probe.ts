import { connectAndList, type ProtocolResult } from './connect-and-list.ts';
import { displayUrl } from './endpoint.ts';
import { Failure } from './failure.ts';
import { discoverAuthorization } from './oauth/discovery.ts';
import type { Observation, ProbeContext, ProbeTarget } from './observation.ts';
import { replayOverHttp } from './openings/opening-link.ts';
import { tryOpenings } from './openings/try-openings.ts';
import { asFailure, toObservation } from './to-observation.ts';
import { HttpLink } from './transports/http-link.ts';
import { withHttpLink } from './with-http-link.ts';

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

async function observe(link: HttpLink): Promise<Observation> {
  const { state, client } = link;
  const endpoint = displayUrl(link.url);
  const outcome = await connectAndList(state, link).catch(asFailure);
  const latencyMs = state.listEndedAt ?? client.deadline.elapsed();
  return toObservation(state, endpoint, await withAuthDiscovery(link, outcome), client.facts, latencyMs);
}

/**
 * Checks one URL. A target's failure is an observation like any other: this throws only `InputError`, for a bad URL or
 * header, `OverloadedError`, and the reason of an aborted `signal`.
 */
export async function probe(target: ProbeTarget, context: ProbeContext): Promise<Observation> {
  const observation = await withHttpLink(target, context, (...parts) => new HttpLink(...parts), observe);
  if (!target.openings) return observation;
  const isLegacySse = observation.result.transport === 'sse';
  return tryOpenings(observation, target, (opening, timeoutMs) =>
    replayOverHttp({ ...target, timeoutMs }, context, opening, isLegacySse),
  );
}
