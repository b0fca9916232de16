import type { Route } from './route.ts';
import { adminRoutes } from './routes/admin.ts';
import { authorizationRoutes } from './routes/authorization.ts';
import { channelRoutes } from './routes/channels.ts';
import { directoryRoutes } from './routes/directory.ts';
import { endpointRoutes } from './routes/endpoints.ts';
import { monitorRoutes } from './routes/monitors.ts';
import { prometheusRoutes } from './routes/prometheus.ts';
import { statusPageRoutes } from './routes/status-pages.ts';
import { systemRoutes } from './routes/system.ts';

export const ROUTES: Route[] = [
  ...endpointRoutes,
  ...monitorRoutes,
  ...authorizationRoutes,
  ...channelRoutes,
  ...statusPageRoutes,
  ...directoryRoutes,
  ...prometheusRoutes,
  ...systemRoutes,
  ...adminRoutes,
];
