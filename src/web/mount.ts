import type { Context, Hono } from 'hono';
import type { Service } from '../service/context.ts';
import { ServiceError, toServiceError } from '../service/errors.ts';
import type { Session } from '../service/sessions.ts';
import { ASSETS, assetResponse } from './assets/assets.ts';
import { EARLIER_CURSORS } from './components/pager.tsx';
import { sessionOf } from './cookies.ts';
import { assertSameOrigin, hasCsrfToken } from './csrf.ts';
import { errorPage } from './error-page.tsx';
import { pageOf } from './form-fields.ts';
import { handleOnce } from './once.ts';
import type { PageInput, PageRoute, View } from './page-route.ts';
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

/** Shows an action's error on the page that its form was on, or on that page's list if its subject is gone. */
function backToForm(route: PageRoute, form: URLSearchParams, { code, message }: ServiceError): Response | undefined {
  const page = pageOf(form);
  if (!page) return undefined;
  if (code !== 'not_found') return redirect(page, { problem: message });
  return redirect(`/${route.path.split('/')[1]}`, { problem: `${message} It may have been deleted in another tab.` });
}

/** A page whose query has a mistake, such as a search that is too long, is shown without that part, and says why. */
async function runRoute(route: PageRoute, input: PageInput): Promise<View | Response> {
  try {
    return await route.handle(input);
  } catch (error) {
    const fields = error instanceof ServiceError ? Object.entries(error.details.fields ?? {}) : [];
    const mistakes = fields.filter(([name]) => Object.hasOwn(input.query, name));
    if (route.method === 'post' || mistakes.length === 0) throw error;
    const query = Object.entries(input.query).filter(([name]) => !mistakes.some(([wrong]) => wrong === name));
    const view = await route.handle({ ...input, query: Object.fromEntries(query) });
    if (view instanceof Response) return view;
    const reasons = mistakes.map(([name, text]) => `${name === 'q' ? 'the search' : name} ${text}`).join('; ');
    return {
      ...view,
      status: 400,
      refreshSeconds: undefined,
      problem: `Part of the address was left out: ${reasons}.`,
    };
  }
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
      const result = await runRoute(route, input);
      return result instanceof Response ? result : render(service, request, input.session, result);
    };
    return await (session && route.access === 'session' ? handleOnce({ ...input, session }, handle) : handle());
  } catch (thrown) {
    const error = toServiceError(thrown, service.log);
    return backToForm(route, form, error) ?? errorPage(service, request, session, error);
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
