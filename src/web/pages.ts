import type { Page } from './page.ts';
import { apiReferencePages } from './pages/api-reference.tsx';
import { botPages } from './pages/directory/bot.tsx';
import { endpointPages } from './pages/directory/endpoint.tsx';
import { directoryPages } from './pages/directory/search.tsx';
import { watchPages } from './pages/directory/watches.tsx';
import { signInPages } from './pages/sign-in.tsx';
import { statusPageAdminPages } from './pages/status/manage.tsx';
import { publicStatusPages } from './pages/status/public.tsx';

export const PAGES: Page[] = [
  // One line for each group.
  ...signInPages,
  ...apiReferencePages,
  ...directoryPages,
  ...endpointPages,
  ...watchPages,
  ...botPages,
  ...statusPageAdminPages,
  ...publicStatusPages,
];
