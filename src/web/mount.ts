import type { Context, Hono } from 'hono';
import type { Service } from '../service/context.ts';
import { toServiceError } from '../service/errors.ts';
import type { Session } from '../service/sessions.ts';
import { ASSETS, assetResponse } from './assets/assets.ts';
import { EARLIER_CURSORS } from './components/blocks.tsx';
import { sessionOf } from './cookies.ts';
import { assertSameOrigin, hasCsrfToken } from './csrf.ts';
import { errorPage } from './error-page.tsx';
import { pageOf } from './form-fields.ts';
import { handleOnce } from './once.ts';
import type { PageRoute } from './page-route.ts';
import { apiReferencePages, type Operation } from './pages/api-reference.tsx';
import { PAGE_ROUTES } from './pages.ts';
import { prefixRedirect } from './path-prefix.ts';
import { render } from './render.tsx';
import { redirect } from './respond.ts';
import { staleFormView } from './stale-form.tsx';

/** The app has already passed the request through its limits, and worked out the caller's address. */
type Env = { Variables: { address: string } };

function redirectToLogin({ method, url }: Request, form: URLSearchParams): Response {
  const { pathname, search } = new URL(url);
  const next = method === 'POST' ? pageOf(form) : pathname + search;
  const notice = method === 'POST' ? 'You were logged out, so nothing was done. Log in and try again.' : undefined;
  return redirect(next ? `/sign-in?next=${encodeURIComponent(next)}` : '/sign-in', { notice });
}

async function handlePage(service: Service, route: PageRoute, c: Context<Env>): Promise<Response> {
  const request = c.req.raw;
  const isPost = route.method === 'post';
  let session: Session | null = null;
  let form = new URLSearchParams();
  try {
    session = await sessionOf(service, request);
    if (isPost) {
      assertSameOrigin(service, request);
      form = new URLSearchParams(await c.req.text());
    }
    if (route.access === 'session' && !session) return redirectToLogin(request, form);
    if (isPost && session && !route.ignoresSession && !hasCsrfToken(service, form, session)) {
      return render(service, request, session, staleFormView(request, form, session.tenant.name));
    }
    const tenant = session?.tenant ?? null;
    const caller = { tenant, address: c.get('address') };
    const given = Object.entries(c.req.query()).filter(([name, value]) => value !== '' && name !== EARLIER_CURSORS);
    const query = Object.fromEntries(given);
    const input = { service, caller, tenant, session, params: c.req.param(), query, form, request };
    const handle = async (): Promise<Response> => {
      const result = await route.handle(input);
      return result instanceof Response ? result : render(service, request, input.session, result);
    };
    return await (session && route.access === 'session' ? handleOnce({ ...input, session }, handle) : handle());
  } catch (thrown) {
    const error = toServiceError(thrown, service.log);
    const page = pageOf(form);
    return page ? redirect(page, { problem: error.message }) : errorPage(service, request, session, error);
  }
}

export function mountPages<AppEnv extends Env>(app: Hono<AppEnv>, service: Service, operations: Operation[]): void {
  for (const asset of Object.values(ASSETS)) app.get(asset.path, (c) => assetResponse(asset, c.req.query('v')));
  for (const route of [...PAGE_ROUTES, ...apiReferencePages(operations)]) {
    app.on(route.method ?? 'get', route.path, async (c) =>
      prefixRedirect(service, await handlePage(service, route, c as unknown as Context<Env>)),
    );
  }
}
