import { type Context, Hono } from 'hono';
import { routePath } from 'hono/route';
import { once } from '../base/memo.ts';
import type { Caller, Service } from '../service/context.ts';
import { notFound, parseInput, type ServiceError, toServiceError } from '../service/errors.ts';
import { authenticateRequest } from './access.ts';
import { limitBody, readFields } from './body.ts';
import { clientAddress } from './client-address.ts';
import { createMcpEndpoint } from './mcp/server.ts';
import { openApiDocument } from './openapi.ts';
import { RateLimiter } from './rate-limit.ts';
import { errorResponse, JSON_HEADERS, jsonResponse } from './responses.ts';
import type { Access, Route } from './route.ts';
import { ROUTES } from './routes.ts';

export interface AppOptions {
  /** Without one, `/admin/*` does not exist. */
  adminSecret?: string;
  /** How many proxies in front of the service append to `X-Forwarded-For`. */
  trustProxy?: number;
  /** Requests a minute from one address; 0 for no limit. */
  rateLimit?: number;
  /** Lets a host that serves pages respond to a browser's failed request with an error page. */
  errorPage?: (error: ServiceError, request: Request) => Promise<Response | null>;
}

/** A host calls `app.fetch(request, { peer })` with the address at the other end of the connection. */
export type AppEnv = { Bindings: { peer: string }; Variables: { address: string } };

const DEFAULT_RATE_LIMIT = 600;

async function handleRoute(service: Service, route: Route, caller: Caller, c: Context<AppEnv>): Promise<Response> {
  const result = await route.handle({
    service,
    caller,
    tenant: caller.tenant,
    params: c.req.param(),
    query: route.query && parseInput(route.query, c.req.query()),
    body: route.body && parseInput(route.body, await readFields(c)),
    request: c.req.raw,
  });
  if (result instanceof Response) return result;
  return route.response ? jsonResponse(result, route.status ?? 200) : new Response(null, { status: 204 });
}

/** The HTTP interface. Routes that a host adds afterwards, such as pages, pass the same limits first. */
export function createApp(service: Service, options: AppOptions = {}): Hono<AppEnv> {
  const app = new Hono<AppEnv>();
  const limiter = new RateLimiter(options.rateLimit ?? DEFAULT_RATE_LIMIT);

  app.use(async (c, next) => {
    const startedAt = performance.now();
    const address = clientAddress(c.env.peer, c.req.header('x-forwarded-for'), options.trustProxy ?? 0);
    limiter.consume(address, service.now());
    c.set('address', address);
    await limitBody(c, next);
    // Log the route's pattern, because the real path or query can contain a token.
    const entry = {
      method: c.req.method,
      route: routePath(c),
      status: c.res.status,
      ms: Math.round(performance.now() - startedAt),
    };
    service.log[entry.route === '/health' ? 'debug' : 'info'](entry, 'request');
  });

  async function callerOf(c: Context<AppEnv>, access: Access): Promise<Caller> {
    return { tenant: await authenticateRequest(service, c, access, options.adminSecret), address: c.get('address') };
  }

  for (const route of ROUTES) {
    app.on(route.method, route.path, async (c) => handleRoute(service, route, await callerOf(c, route.auth), c));
  }

  const mcp = createMcpEndpoint(service);
  app.all('/mcp', async (c) => {
    const caller = await callerOf(c, 'none');
    return mcp(c.req.raw, await c.req.text(), caller);
  });

  const openApi = once(() => JSON.stringify(openApiDocument(ROUTES, service.publicUrl)));
  app.get('/openapi.json', () => new Response(openApi(), { headers: JSON_HEADERS }));

  const respondWithError = async (error: ServiceError, c: Context): Promise<Response> =>
    (await options.errorPage?.(error, c.req.raw)) ?? errorResponse(error);
  app.notFound((c) => respondWithError(notFound('route'), c));
  app.onError((error, c) => respondWithError(toServiceError(error, service.log), c));
  return app;
}
