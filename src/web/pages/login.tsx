import { endSession, startSession } from '../../service/sessions.ts';
import { Card, CodeBlock } from '../components/blocks.tsx';
import { Form, TextField } from '../components/form.tsx';
import { sessionCookie, sessionTokenOf } from '../cookies.ts';
import { page, type View } from '../page.ts';
import { attempt, type Problem, redirect } from '../respond.ts';

/** Only a path of this site: browsers read `//host` and `/\host` as another one. */
function destination(next: string | null | undefined): string {
  return next && /^\/(?![/\\])[!-~]*$/.test(next) ? next : '/monitors';
}

export function loginView(next: string, problem?: Problem): View {
  const body = (
    <div class="narrow stack">
      <h1>Sign in</h1>
      <Form action="/sign-in" class="stack" problem={problem}>
        <Card>
          <input type="hidden" name="next" value={next} />
          <TextField
            name="key"
            label="Key"
            type="password"
            placeholder="lk_…"
            autocomplete="current-password"
            required
            autofocus
          />
          <button type="submit" class="button primary">
            Sign in
          </button>
        </Card>
      </Form>
      <div class="stack tight">
        <p class="muted">No key? Whoever runs this service makes one with:</p>
        <CodeBlock text="mcp-lookout keys create --tenant NAME --plan PLAN" />
        <p class="muted small">
          The operator's own monitors belong to the tenant <code>default</code>, whose plan is <code>unlimited</code>.
        </p>
      </div>
    </div>
  );
  return { title: 'Sign in', status: problem?.status, body };
}

export const loginPages = [
  page({
    path: '/sign-in',
    access: 'public',
    handle: ({ session, query }) => (session ? redirect(destination(query.next)) : loginView(destination(query.next))),
  }),
  page({
    method: 'post',
    path: '/sign-in',
    access: 'public',
    async handle({ service, form, request }) {
      const next = destination(form.get('next'));
      const { value: token, problem } = await attempt(service, () =>
        startSession(service, form.get('key')?.trim() ?? ''),
      );
      return problem ? loginView(next, problem) : redirect(next, { cookie: sessionCookie(service, request, token) });
    },
  }),
  page({
    method: 'post',
    path: '/sign-out',
    access: 'session',
    async handle({ service, request }) {
      await endSession(service, sessionTokenOf(request) as string);
      return redirect('/sign-in', { cookie: sessionCookie(service, request, null), notice: 'You are signed out.' });
    },
  }),
];
