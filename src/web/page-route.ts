import type { Child } from 'hono/jsx';
import type { ParamNames } from '../base/path-params.ts';
import type { Caller, Service, Tenant } from '../service/context.ts';
import type { Session } from '../service/sessions.ts';

export type Section = 'check' | 'monitors' | 'incidents' | 'channels' | 'status-pages' | 'directory' | 'keys' | 'api';

/** What a page shows inside the layout. */
export interface View {
  title: string;
  body: Child;
  /** The navigation entry to mark. */
  section?: Section;
  status?: number;
  /** An error to show above the page. */
  problem?: string;
  /** Every so many seconds, each `<Live>` region is fetched again. */
  refreshSeconds?: number;
  /** Leaves out the navigation, for a public status page. */
  bare?: boolean;
  /** Extra elements for `<head>`. */
  head?: Child;
  /** A `Set-Cookie` value. */
  cookie?: string;
}

/** A `public` page still knows who is logged in. A `session` page redirects everyone else to the login page. */
type PageAccess = 'public' | 'session';

type TenantFor<Auth extends PageAccess> = Auth extends 'session' ? Tenant : Tenant | null;

export interface PageInput<Path extends string = string, Auth extends PageAccess = PageAccess> {
  service: Service;
  caller: Caller & { tenant: TenantFor<Auth> };
  tenant: TenantFor<Auth>;
  session: Auth extends 'session' ? Session : Session | null;
  params: Record<ParamNames<Path>, string>;
  /** Without the empty values that a GET form sends. */
  query: Record<string, string>;
  /** The fields of a POST, which has passed the CSRF check. */
  form: URLSearchParams;
  request: Request;
}

interface PageRouteDefinition<Path extends string, Auth extends PageAccess> {
  /** `get` by default. */
  method?: 'get' | 'post';
  path: Path;
  access: Auth;
  /** The handler makes no use of who is logged in, so a POST needs no CSRF token. */
  ignoresSession?: true;
  /** A `ServiceError` that it throws is shown on the page that the form was on, or else as an error page. */
  handle(input: PageInput<Path, Auth>): View | Response | Promise<View | Response>;
}

export type PageRoute = PageRouteDefinition<string, PageAccess>;

export function pageRoute<Path extends string, Auth extends PageAccess>(
  definition: PageRouteDefinition<Path, Auth>,
): PageRoute {
  return definition as unknown as PageRoute;
}
