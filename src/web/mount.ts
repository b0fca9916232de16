import type { Context, Hono } from 'hono';
import type { Service } from '../service/context.ts';
import { toServiceError } from '../service/errors.ts';
import type { Session } from '../service/sessions.ts';
import { ASSETS, assetResponse } from './assets/assets.ts';
import { sessionOf } from './cookies.ts';
import { assertNotCsrf } from './csrf.ts';
import { errorPage } from './error-page.tsx';
import type { PageRoute } from './page-route.ts';
import { apiReferencePages, type Operation } from './pages/api-reference.tsx';
import { PAGE_ROUTES } from './pages.ts';
import { prefixRedirect } from './path-prefix.ts';
import { render } from './render.tsx';
import { redirect } from './respond.ts';

/** The app has already passed the request through its limits, and worked out the caller's address. */
type Env = { Variables: { address: string } };

function redirectToLogin({ method, url }: Request): Response {
  const { pathname, search } = new URL(url);
  return redirect(method === 'POST' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(pathname + search)}`);
}

async function handlePage(service: Service, route: PageRoute, c: Context<Env>): Promise<Response> {
  const request = c.req.raw;
  let session: Session | null = null;
  try {
    session = await sessionOf(service, request);
    if (route.access === 'session' && !session) return redirectToLogin(request);
    const form = new URLSearchParams(route.method === 'post' ? await c.req.text() : '');
    if (route.method === 'post') assertNotCsrf(service, request, form, session);
    const tenant = session?.tenant ?? null;
    const caller = { tenant, address: c.get('address') };
    const query = Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== ''));
    const params = c.req.param();
    const result = await route.handle({ service, caller, tenant, session, params, query, form, request });
    return result instanceof Response ? result : render(service, request, session, result);
  } catch (error) {
    return errorPage(service, request, session, toServiceError(error, service.log));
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
