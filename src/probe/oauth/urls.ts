import type { Json } from '../../base/json.ts';
import { literalAddress, privateKind } from '../../net/address.ts';
import type { FindingId } from '../findings/catalogue.ts';

export const withoutSlash = (text: string): string => text.replace(/\/$/, '');

/** Both spellings lead to the same well-known URL, and so to the same document. */
export function sameIssuer(one: string, other: string): boolean {
  return withoutSlash(one) === withoutSlash(other);
}

export function urlOf(value: Json | undefined): URL | null {
  const url = typeof value === 'string' ? URL.parse(value) : null;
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

/** Whether `resource` is the endpoint, or a parent of it. */
export function isPrefixOf(resource: URL, endpoint: URL): boolean {
  return (
    resource.origin === endpoint.origin && `${endpoint.pathname}/`.startsWith(`${withoutSlash(resource.pathname)}/`)
  );
}

/**
 * `urlFault` for a challenge's `resource_metadata`. Servers leak their own listening address there, so a local address
 * on another host is never fetched.
 */
export function metadataUrlFault(metadataUrl: URL, endpoint: URL): FindingId | null {
  return isLocal(metadataUrl) && metadataUrl.hostname !== endpoint.hostname
    ? 'metadata-private-url'
    : urlFault(metadataUrl, endpoint);
}
