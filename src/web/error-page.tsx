import type { Service } from '../service/context.ts';
import { ERROR_STATUS, notFound, type ServiceError, type ServiceErrorCode } from '../service/errors.ts';
import type { Session } from '../service/sessions.ts';
import { Empty } from './components/blocks.tsx';
import { sessionOf } from './cookies.ts';
import { render } from './render.tsx';

const TITLES: Record<ServiceErrorCode, string> = {
  invalid_request: 'That request is not valid',
  blocked_target: 'That address may not be reached',
  unauthorized: 'You are not logged in',
  forbidden: 'That is not allowed',
  plan_limit: 'Your plan does not allow that',
  not_found: 'Nothing in sight',
  conflict: 'Something changed in the meantime',
  too_large: 'That is too large',
  rate_limited: 'Too many requests',
  quota_exceeded: 'No checks left today',
  internal: 'Something went wrong',
  unavailable: 'The service is busy',
};

export function errorPage(service: Service, request: Request, session: Session | null, error: ServiceError): Response {
  const title = TITLES[error.code];
  const status = ERROR_STATUS[error.code];
  const body = (
    <Empty title={title} level="h1" eyebrow={`Error ${status}`}>
      <p>{error.message}</p>
      <a class="button" href={session ? '/monitors' : '/'}>
        {session ? 'Go to your monitors' : 'Go to the front page'}
      </a>
    </Empty>
  );
  const response = render(service, request, session, { title, status, body });
  const { retryAfterMs } = error.details;
  if (retryAfterMs) response.headers.set('retry-after', String(Math.ceil(retryAfterMs / 1000)));
  return response;
}

const API_PATH = /^\/(v1|admin|mcp|metrics|probe|health|openapi\.json)(\/|$)/;

/** For an error raised before any page route, such as the rate limit. Null unless a browser asked for a page. */
export async function errorPageForBrowser(
  service: Service,
  request: Request,
  error: ServiceError,
): Promise<Response | null> {
  const wantsPage =
    request.headers.get('accept')?.includes('text/html') && !API_PATH.test(new URL(request.url).pathname);
  if (!wantsPage) return null;
  // Skip the session lookup: a request that was rejected by a limit must cause no database work.
  if (error.code !== 'not_found') return errorPage(service, request, null, error);
  return errorPage(service, request, await sessionOf(service, request), notFound('page'));
}
