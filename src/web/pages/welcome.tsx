import { monitorOverview } from '../../service/monitors/views.ts';
import { readSession, redeemLoginLink, type Session, startSession } from '../../service/sessions.ts';
import { PageHeading } from '../components/blocks.tsx';
import { OneTimeSecret } from '../components/secret.tsx';
import { sessionCookie } from '../cookies.ts';
import { pageRoute } from '../page-route.ts';
import { render } from '../render.tsx';
import { attempt, redirect } from '../respond.ts';
import { loginView } from './login.tsx';
import { FirstMonitor } from './monitors/overview.tsx';

const USED_LINK_NOTICE = 'That link works only once, and you are logged in. If you need a key, make one under Keys.';

export const welcomePages = [
  pageRoute({
    path: '/welcome',
    access: 'public',
    async handle({ service, session: existingSession, query, request }) {
      // The link works once, so a HEAD request must not use it up.
      if (request.method === 'HEAD') return new Response(null, { headers: { 'cache-control': 'no-store' } });
      const { value: key, problem } = await attempt(service, () => redeemLoginLink(service, query.token ?? ''));
      if (problem)
        return existingSession ? redirect('/monitors', { notice: USED_LINK_NOTICE }) : loginView('/monitors', problem);
      const token = await startSession(service, key);
      const cookie = sessionCookie(service, request, token);
      // The demo has printed a key already.
      if (service.banner) return redirect('/monitors', { cookie });
      const session = (await readSession(service, token)) as Session;
      const { items } = await monitorOverview(service, session.tenant, { limit: 1, order: 'name' });
      const body = (
        <div class="medium stack">
          <PageHeading title="Welcome" lead="You are logged in as the operator." />
          <OneTimeSecret secret={key}>This key logs you in again, and opens the API.</OneTimeSecret>
          {items.length === 0 ? (
            <FirstMonitor />
          ) : (
            <div class="actions">
              <a class="button primary" href="/monitors">
                Go to your monitors
              </a>
            </div>
          )}
        </div>
      );
      return render(service, request, session, { title: 'Welcome', section: 'monitors', body, cookie });
    },
  }),
];
