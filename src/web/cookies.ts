import { parse, serialize } from 'hono/utils/cookie';
import { truncate } from '../base/text.ts';
import type { Service } from '../service/context.ts';
import { readSession, SESSION_MS, type Session } from '../service/sessions.ts';
import { pathPrefix } from './path-prefix.ts';

const SESSION = 'lookout_session';
const DRAFT = 'lookout_draft';
const NOTICE = 'lookout_notice';

function readCookie(request: Request, name: string): string | undefined {
  return parse(request.headers.get('cookie') ?? '', name)[name];
}

function isHttps({ publicUrl }: Service, request: Request): boolean {
  const url = new URL(request.url);
  const publicAddress = new URL(publicUrl);
  return (
    url.protocol === 'https:' ||
    (publicAddress.protocol === 'https:' && [publicAddress.host, publicAddress.hostname].includes(url.host)) ||
    request.headers.get('x-forwarded-proto') === 'https' ||
    request.headers.get('origin')?.startsWith('https:') === true
  );
}

export function sessionTokenOf(request: Request): string | undefined {
  return readCookie(request, SESSION);
}

export async function sessionOf(service: Service, request: Request): Promise<Session | null> {
  const token = sessionTokenOf(request);
  return token ? readSession(service, token) : null;
}

/** A null token logs out. `Lax` keeps the session on a link from an alert, and on the OAuth callback. */
export function sessionCookie(service: Service, request: Request, token: string | null): string {
  const maxAge = token === null ? 0 : SESSION_MS / 1000;
  const secure = isHttps(service, request);
  return serialize(SESSION, token ?? '', {
    path: pathPrefix(service) || '/',
    httpOnly: true,
    sameSite: 'Lax',
    secure,
    maxAge,
  });
}

/** A message for the next page. */
export interface Flash {
  text: string;
  isProblem: boolean;
}

const PROBLEM_PREFIX = '!';

export function noticeOf(request: Request): Flash | undefined {
  const value = readCookie(request, NOTICE);
  if (!value) return undefined;
  const isProblem = value.startsWith(PROBLEM_PREFIX);
  return { text: isProblem ? value.slice(PROBLEM_PREFIX.length) : value, isProblem };
}

/** Null clears it. */
export function noticeCookie(notice: Flash | null): string {
  const value = (notice?.isProblem ? PROBLEM_PREFIX : '') + truncate(notice?.text ?? '', 300);
  return serialize(NOTICE, value, { path: '/', httpOnly: true, sameSite: 'Lax', maxAge: notice ? 30 : 0 });
}

const DRAFT_SECONDS = 1800;

export function draftIn(request: Request): URLSearchParams {
  return new URLSearchParams(readCookie(request, DRAFT));
}

/** Carries a checked server to the monitor form, through a login if need be. Its URL may hold a token, so no link does. */
export function draftCookie(service: Service, request: Request, draft: URLSearchParams): string {
  return serialize(DRAFT, String(draft), {
    path: `${pathPrefix(service)}/monitors/new`,
    httpOnly: true,
    sameSite: 'Lax',
    secure: isHttps(service, request),
    maxAge: DRAFT_SECONDS,
  });
}
