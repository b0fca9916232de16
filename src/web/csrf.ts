import type { Service } from '../service/context.ts';
import { ServiceError } from '../service/errors.ts';
import { isSameSecret } from '../service/same-secret.ts';
import type { Session } from '../service/sessions.ts';
import { CSRF_FIELD } from './form-fields.ts';

/** Browsers send `Sec-Fetch-Site` only to https and localhost. A request with neither header is not from a browser. */
function isSameOrigin({ publicUrl }: Service, { headers, url }: Request): boolean {
  const site = headers.get('sec-fetch-site');
  if (site) return site === 'same-origin' || site === 'none';
  const origin = headers.get('origin');
  return origin === null || [url, publicUrl].some((ours) => new URL(ours).host === URL.parse(origin)?.host);
}

export function assertSameOrigin(service: Service, request: Request): void {
  if (!isSameOrigin(service, request)) throw new ServiceError('forbidden', 'This form was sent from another site.');
}

export function hasCsrfToken(service: Service, form: URLSearchParams, session: Session): boolean {
  return isSameSecret(service, form.get(CSRF_FIELD) ?? '', session.csrfToken);
}
