import { endSession, startSession } from '../../service/sessions.ts';
import { Card, CodeBlock } from '../components/blocks.tsx';
import { Form, TextField } from '../components/form.tsx';
import { sessionCookie, sessionTokenOf } from '../cookies.ts';
import { localPath } from '../form-fields.ts';
import { pageRoute, type View } from '../page-route.ts';
import { attempt, type FormProblem, redirect } from '../respond.ts';

const safeNextPath = (next: string | null | undefined): string => localPath(next) ?? '/monitors';

export function loginView(next: string, problem?: FormProblem): View {
  const body = (
    <div class="narrow stack">
      <h1>Log in</h1>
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
            Log in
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
  return { title: 'Log in', status: problem?.status, body };
}

export const loginPages = [
  pageRoute({
    path: '/sign-in',
    access: 'public',
    handle: ({ session, query }) =>
      session ? redirect(safeNextPath(query.next)) : loginView(safeNextPath(query.next)),
  }),
  pageRoute({
    method: 'post',
    path: '/sign-in',
    access: 'public',
    ignoresSession: true,
    async handle({ service, form, request }) {
      const next = safeNextPath(form.get('next'));
      const { value: token, problem } = await attempt(service, () =>
        startSession(service, form.get('key')?.trim() ?? ''),
      );
      return problem ? loginView(next, problem) : redirect(next, { cookie: sessionCookie(service, request, token) });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/sign-out',
    access: 'session',
    async handle({ service, request }) {
      await endSession(service, sessionTokenOf(request) as string);
      return redirect('/sign-in', { cookie: sessionCookie(service, request, null), notice: 'You are logged out.' });
    },
  }),
];
