import type * as z from 'zod';
import type { ParamNames } from '../base/path-params.ts';
import type { Caller, Service, Tenant } from '../service/context.ts';

/** With `none`, a key is optional but still checked if sent. `admin` requires `LOOKOUT_ADMIN_SECRET`. */
export type Access = 'none' | 'key' | 'admin';

type TenantFor<Auth extends Access> = Auth extends 'key' ? Tenant : Tenant | null;

interface RouteInput<Path extends string, Auth extends Access, Query, Body> {
  service: Service;
  caller: Caller & { tenant: TenantFor<Auth> };
  tenant: TenantFor<Auth>;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
  request: Request;
}

interface RouteDefinition<Path extends string, Auth extends Access, Query, Body, Result> {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: Path;
  auth: Auth;
  /** The operation's id in OpenAPI, such as `listMonitors`. */
  id: string;
  summary: string;
  query?: z.ZodType<Query>;
  /** JSON. A request without a body is read as `{}`. */
  body?: z.ZodType<Body>;
  /** A JSON schema, or the media type of a `Response` that `handle` makes itself. With neither, the response is 204. */
  response?: z.ZodType<Result> | string;
  /** 200 by default. */
  status?: 200 | 201 | 202;
  handle(input: RouteInput<Path, Auth, Query, Body>): NoInfer<Result> | Response | Promise<NoInfer<Result> | Response>;
}

export type Route = RouteDefinition<string, Access, unknown, unknown, unknown>;

/** Declares a route once, for validation, for the handler's types and for the OpenAPI document. */
export function route<Path extends string, Auth extends Access, Query = undefined, Body = undefined, Result = void>(
  definition: RouteDefinition<Path, Auth, Query, Body, Result>,
): Route {
  return definition as unknown as Route;
}
