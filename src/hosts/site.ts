import type { Hono } from 'hono';
import { type AppEnv, type AppOptions, createApp } from '../api/app.ts';
import { exampleOf } from '../api/examples/example.ts';
import { describeOperation, openApiPath } from '../api/openapi.ts';
import { ROUTES } from '../api/routes.ts';
import type { Service } from '../service/context.ts';
import { errorPageForBrowser } from '../web/error-page.tsx';
import { mountPages } from '../web/mount.ts';

const OPERATIONS = ROUTES.map((route) => ({
  ...route,
  path: openApiPath(route),
  describe: () => describeOperation(route),
  example: (base: string) => exampleOf(route, base),
}));

/** Everything that a host serves: the API and the pages, behind the same limits. */
export function createSite(service: Service, options: AppOptions = {}): Hono<AppEnv> {
  const app = createApp(service, {
    ...options,
    errorPage: (error, request) => errorPageForBrowser(service, request, error),
  });
  mountPages(app, service, OPERATIONS);
  return app;
}
