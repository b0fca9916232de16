import type * as z from 'zod';
import type { ParamNames } from '../base/path-params.ts';
import type { Caller, Service, Tenant } from '../service/context.ts';

/** `none` still honours a key that is sent. `admin` is `LOOKOUT_ADMIN_SECRET`. */
export type Access = 'none' | 'key' | 'admin';

interface RouteInput<Path extends string, Auth extends Access, Query, Body> {
  service: Service;
  caller: Caller;
  tenant: Auth extends 'key' ? Tenant : Tenant | null;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
  request: Request;
}

interface Declaration<Path extends string, Auth extends Access, Query, Body, Reply> {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: Path;
  auth: Auth;
  /** The operation's id in OpenAPI, such as `listMonitors`. */
  id: string;
  summary: string;
  query?: z.ZodType<Query>;
  /** JSON. A request without a body is read as `{}`. */
  body?: z.ZodType<Body>;
  /** A JSON schema, or the media type of a `Response` that `handle` makes itself. With neither, the reply is 204. */
  response?: z.ZodType<Reply> | string;
  /** 200 by default. */
  status?: 200 | 201 | 202;
  handle(input: RouteInput<Path, Auth, Query, Body>): NoInfer<Reply> | Response | Promise<NoInfer<Reply> | Response>;
}

export type Route = Declaration<string, Access, unknown, unknown, unknown>;

/** Declares a route once, for validation, for the handler's types and for the OpenAPI document. */
export function route<Path extends string, Auth extends Access, Query = undefined, Body = undefined, Reply = void>(
  declaration: Declaration<Path, Auth, Query, Body, Reply>,
): Route {
  return declaration as unknown as Route;
}
