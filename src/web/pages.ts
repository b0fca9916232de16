import type { Page } from './page.ts';
import { apiReferencePages } from './pages/api-reference.tsx';
import { signInPages } from './pages/sign-in.tsx';

export const PAGES: Page[] = [
  // One line for each group.
  ...signInPages,
  ...apiReferencePages,
];
