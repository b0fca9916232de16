import type { PageRoute } from './page-route.ts';
import { channelPages } from './pages/channels/pages.tsx';
import { checkPages } from './pages/check.tsx';
import { botPages } from './pages/directory/bot.tsx';
import { endpointPages } from './pages/directory/endpoint.tsx';
import { directoryPages } from './pages/directory/search.tsx';
import { watchPages } from './pages/directory/watches.tsx';
import { keyPages } from './pages/keys.tsx';
import { loginPages } from './pages/login.tsx';
import { authorizationPages } from './pages/monitor-authorization.tsx';
import { monitorPages } from './pages/monitors/pages.ts';
import { statusPageAdminPages } from './pages/status/manage.tsx';
import { publicStatusPages } from './pages/status/public.tsx';
import { welcomePages } from './pages/welcome.tsx';

export const PAGE_ROUTES: PageRoute[] = [
  ...checkPages,
  ...loginPages,
  ...authorizationPages,
  ...welcomePages,
  ...monitorPages,
  ...channelPages,
  ...keyPages,
  ...directoryPages,
  ...endpointPages,
  ...watchPages,
  ...botPages,
  ...statusPageAdminPages,
  ...publicStatusPages,
];
