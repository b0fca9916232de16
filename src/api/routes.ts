import type { Route } from './route.ts';
import { systemRoutes } from './routes/system.ts';

export const ROUTES: Route[] = [...systemRoutes];
