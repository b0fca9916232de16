import type { Child } from 'hono/jsx';
import type { ParamNames } from '../base/path-params.ts';
import type { Caller, Service, Tenant } from '../service/context.ts';
import type { Session } from '../service/sessions.ts';

export type Section = 'check' | 'monitors' | 'channels' | 'status-pages' | 'directory' | 'keys' | 'api';

/** What a page shows inside the layout. */
export interface View {
  title: string;
  body: Child;
  /** The navigation entry to mark. */
  section?: Section;
  status?: number;
  /** Every so many seconds, each `<Live>` region is fetched again. */
  refreshSeconds?: number;
  /** Leaves out the navigation, for a page that is shown to a tenant's own public. */
  bare?: boolean;
  /** Extra elements for `<head>`. */
  head?: Child;
  /** A `Set-Cookie` value. */
  cookie?: string;
}

/** `public` still knows who is signed in. `session` sends everyone else to the sign-in page. */
type Access = 'public' | 'session';

export interface PageInput<Path extends string = string, Auth extends Access = Access> {
  service: Service;
  caller: Caller;
  tenant: Auth extends 'session' ? Tenant : Tenant | null;
  session: Auth extends 'session' ? Session : Session | null;
  params: Record<ParamNames<Path>, string>;
  /** Without the empty values that a GET form sends. */
  query: Record<string, string>;
  /** The fields of a POST, which has passed the CSRF check. */
  form: URLSearchParams;
  request: Request;
}

interface Declaration<Path extends string, Auth extends Access> {
  /** `get` by default. */
  method?: 'get' | 'post';
  path: Path;
  access: Auth;
  /** A `ServiceError` that it throws becomes an error page. */
  handle(input: PageInput<Path, Auth>): View | Response | Promise<View | Response>;
}

export type Page = Declaration<string, Access>;

export function page<Path extends string, Auth extends Access>(declaration: Declaration<Path, Auth>): Page {
  return declaration as unknown as Page;
}
