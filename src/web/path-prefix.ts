import type { Service } from '../service/context.ts';

// Pages link as if served from `/`. If the public URL has a path, it is prefixed to links and redirects in responses.

/** Such as `/lookout`; empty at the root. */
export function pathPrefix({ publicUrl }: Service): string {
  return new URL(publicUrl).pathname.replace(/\/$/, '');
}

/**
 * Removes the prefix from a request's target. A proxy may have removed it already, and must do so where the
 * prefix is also the start of a route, such as `/mcp`.
 */
export function withoutPrefix(service: Service, routes: readonly { path: string }[], target: string): string {
  const prefix = pathPrefix(service);
  const isUnder = (path: string): boolean => path.startsWith(prefix) && /^([/?]|$)/.test(path.slice(prefix.length));
  if (!prefix || !isUnder(target) || routes.some(({ path }) => isUnder(path))) return target;
  return target.slice(prefix.length).replace(/^\/?/, '/');
}

/** Quotes in text are escaped, so this can match only attributes. */
export function prefixLinks(service: Service, html: string): string {
  const prefix = pathPrefix(service);
  return prefix ? html.replace(/ (?:href|src|action|formaction)="(?=\/)/g, (attribute) => attribute + prefix) : html;
}

export function prefixRedirect(service: Service, response: Response): Response {
  const location = response.headers.get('location');
  if (location?.startsWith('/')) response.headers.set('location', pathPrefix(service) + location);
  return response;
}
