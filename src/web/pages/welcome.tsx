import { monitorOverview } from '../../service/monitors/views.ts';
import { readSession, redeemLoginLink, type Session, startSession } from '../../service/sessions.ts';
import { PageHeading } from '../components/blocks.tsx';
import { ShownOnce } from '../components/secret.tsx';
import { sessionCookie } from '../cookies.ts';
import { page } from '../page.ts';
import { render } from '../render.tsx';
import { attempt, redirect } from '../respond.ts';
import { loginView } from './login.tsx';
import { FirstMonitor } from './monitors/overview.tsx';

export const welcomePages = [
  page({
    path: '/welcome',
    access: 'public',
    async handle({ service, session: earlier, query, request }) {
      // A program that only asks for the headers must not use the link up.
      if (request.method === 'HEAD') return new Response(null, { headers: { 'cache-control': 'no-store' } });
      const { value: key, problem } = await attempt(service, () => redeemLoginLink(service, query.token ?? ''));
      if (problem) return earlier ? redirect('/monitors') : loginView('/monitors', problem);
      const token = await startSession(service, key);
      const cookie = sessionCookie(service, request, token);
      // The demo has printed a key already.
      if (service.banner) return redirect('/monitors', { cookie });
      const session = (await readSession(service, token)) as Session;
      const { items } = await monitorOverview(service, session.tenant, { limit: 1, order: 'name' });
      const body = (
        <div class="medium stack">
          <PageHeading title="Welcome" lead="You are signed in as the operator." />
          <ShownOnce secret={key}>This key signs you in again, and opens the API.</ShownOnce>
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
