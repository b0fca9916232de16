import type { Json, JsonObject } from '../../drift/json.ts';
import { literalAddress, privateKind } from '../../net/address.ts';
import { displayUrl } from '../endpoint.ts';
import { type FindingId, label } from '../findings/catalogue.ts';
import type { Run } from '../run.ts';

export const withoutSlash = (text: string): string => text.replace(/\/$/, '');

/** Both spellings lead to the same well-known URL, and so to the same document. */
export function sameIssuer(one: string, other: string): boolean {
  return withoutSlash(one) === withoutSlash(other);
}

export function urlOf(value: Json | undefined): URL | null {
  const url = typeof value === 'string' && URL.canParse(value) ? new URL(value) : null;
  return url?.protocol === 'https:' || url?.protocol === 'http:' ? url : null;
}

export function isLocal(url: URL): boolean {
  const address = literalAddress(url);
  return address ? privateKind(address) !== null : /(^|\.)localhost$/.test(url.hostname);
}

/** Why clients of this endpoint cannot use a URL that its metadata names, or null. */
export function urlFault(url: URL, endpoint: URL): FindingId | null {
  if (isLocal(url) && !isLocal(endpoint) && url.hostname !== endpoint.hostname) return 'metadata-private-url';
  const mayBePlain = endpoint.protocol === 'http:' && (isLocal(url) || url.hostname === endpoint.hostname);
  return url.protocol === 'http:' && !mayBePlain ? 'metadata-insecure-url' : null;
}

export function lintResource(run: Run, document: JsonObject, endpoint: URL): void {
  const resource = urlOf(document.resource);
  const fault = resource && urlFault(resource, endpoint);
  if (fault || !resource) {
    run.note(fault ?? 'resource-mismatch');
    return;
  }
  const [named, given] = [displayUrl(resource), displayUrl(endpoint)];
  if (named === given) return;
  const detail = `It is ${label(named, 300)}`;
  if (withoutSlash(named) === withoutSlash(given)) run.note('resource-slash', detail);
  else if (resource.pathname === '/' && resource.origin === endpoint.origin) run.note('resource-is-prefix', detail);
  else run.note('resource-mismatch', detail);
}

export function advertisesPkce({ code_challenge_methods_supported: methods }: JsonObject): boolean {
  return Array.isArray(methods) && methods.includes('S256');
}

export function lintServer(run: Run, document: JsonObject, expectedIssuer: string, endpoint: URL): void {
  const issuer = String(document.issuer);
  if (issuer !== expectedIssuer) run.note(sameIssuer(issuer, expectedIssuer) ? 'issuer-slash' : 'issuer-mismatch');
  if (!advertisesPkce(document)) run.note('pkce-not-advertised');
  for (const field of ['issuer', 'authorization_endpoint', 'token_endpoint', 'registration_endpoint']) {
    const url = urlOf(document[field]);
    const fault = url && urlFault(url, endpoint);
    if (fault) run.note(fault);
  }
}
