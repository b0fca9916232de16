import type { JsonObject } from '../../base/json.ts';
import { displayUrl } from '../endpoint.ts';
import { formatNames, label } from '../findings/catalogue.ts';
import type { ProbeState } from '../probe-state.ts';
import { stringsOf } from '../validators.ts';
import { sameIssuer, urlFault, urlOf, withoutSlash } from './urls.ts';

export function lintResource(state: ProbeState, document: JsonObject, endpoint: URL): void {
  const resource = urlOf(document.resource);
  const fault = resource && urlFault(resource, endpoint);
  if (fault || !resource) {
    state.addFinding(fault ?? 'resource-mismatch');
    return;
  }
  const [named, given] = [displayUrl(resource), displayUrl(endpoint)];
  if (named === given) return;
  const detail = `It is ${label(named, 300)}`;
  if (withoutSlash(named) === withoutSlash(given)) state.addFinding('resource-slash', detail);
  else if (resource.pathname === '/' && resource.origin === endpoint.origin)
    state.addFinding('resource-is-prefix', detail);
  else state.addFinding('resource-mismatch', detail);
}

export function advertisesPkce({ code_challenge_methods_supported: methods }: JsonObject): boolean {
  return Array.isArray(methods) && methods.includes('S256');
}

export function lintServer(state: ProbeState, document: JsonObject, expectedIssuer: string, endpoint: URL): void {
  const issuer = String(document.issuer);
  if (issuer !== expectedIssuer)
    state.addFinding(sameIssuer(issuer, expectedIssuer) ? 'issuer-slash' : 'issuer-mismatch');
  if (!advertisesPkce(document)) state.addFinding('pkce-not-advertised');
  for (const field of ['issuer', 'authorization_endpoint', 'token_endpoint', 'registration_endpoint']) {
    const url = urlOf(document[field]);
    const fault = url && urlFault(url, endpoint);
    if (fault) state.addFinding(fault);
  }
}

/** Clients ask for every scope that the resource lists. An authorization server that lists none may take any. */
export function lintScopes(state: ProbeState, resource: JsonObject, server: JsonObject): void {
  const supported = new Set(stringsOf(server.scopes_supported));
  const unknown = stringsOf(resource.scopes_supported).filter((scope) => !supported.has(scope));
  if (supported.size > 0 && unknown.length > 0) state.addFinding('scope-not-supported', `See ${formatNames(unknown)}.`);
}
