import type { Service } from '../service/context.ts';
import { ServiceError } from '../service/errors.ts';
import { isSameSecret } from '../service/same-secret.ts';
import type { Session } from '../service/sessions.ts';

export const CSRF_FIELD = 'csrf';

/** Browsers send `Sec-Fetch-Site` only to https and localhost. A request with neither header is not from a browser. */
function isSameOrigin({ publicUrl }: Service, { headers, url }: Request): boolean {
  const site = headers.get('sec-fetch-site');
  if (site) return site === 'same-origin' || site === 'none';
  const origin = headers.get('origin');
  return origin === null || [url, publicUrl].some((ours) => new URL(ours).host === URL.parse(origin)?.host);
}

/** A form must come from our own pages and, with a session, carry its token. */
export function assertNotCsrf(
  service: Service,
  request: Request,
  form: URLSearchParams,
  session: Session | null,
): void {
  if (!isSameOrigin(service, request)) throw new ServiceError('forbidden', 'This form was sent from another site.');
  if (session && !isSameSecret(service, form.get(CSRF_FIELD) ?? '', session.csrfToken)) {
    throw new ServiceError('forbidden', 'This form is from an earlier login. Go back, reload the page and try again.');
  }
}
