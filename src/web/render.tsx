import type { Service } from '../service/context.ts';
import type { Session } from '../service/sessions.ts';
import { noticeCookie, noticeOf } from './cookies.ts';
import { Layout } from './layout.tsx';
import type { View } from './page-route.ts';
import { prefixLinks } from './path-prefix.ts';
import { RenderContext } from './render-context.ts';

const POLICY = [
  "default-src 'none'",
  "style-src 'self'",
  "script-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': POLICY,
  'cache-control': 'no-store',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

export function render(service: Service, request: Request, session: Session | null, view: View): Response {
  // A page that refreshes itself in another tab must not use up the notice.
  const notice = request.headers.has('x-refresh') ? undefined : noticeOf(request);
  const document = (
    <RenderContext.Provider value={{ session, now: service.now(), url: new URL(request.url) }}>
      <Layout
        view={view}
        notice={view.problem ? { text: view.problem, isProblem: true } : notice}
        banner={service.banner}
      />
    </RenderContext.Provider>
  );
  const headers = new Headers(HEADERS);
  if (notice) headers.append('set-cookie', noticeCookie(null));
  if (view.cookie) headers.append('set-cookie', view.cookie);
  return new Response(prefixLinks(service, `<!doctype html>${document}`), { status: view.status ?? 200, headers });
}
