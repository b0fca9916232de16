import { Form, SubmitOrCancel } from './components/form.tsx';
import { CSRF_FIELD, PAGE_FIELD, pageOf, SUBMISSION_FIELD } from './form-fields.ts';
import type { View } from './page-route.ts';

const RENEWED_FIELDS = [CSRF_FIELD, SUBMISSION_FIELD, PAGE_FIELD];

/** Answers a form that was opened before the current login. It keeps what was typed, and asks before sending it. */
export function staleFormView(request: Request, form: URLSearchParams, tenantName: string): View {
  const title = 'Send this form again?';
  const { pathname } = new URL(request.url);
  const back = pageOf(form) ?? '/monitors';
  const body = (
    <Form action={pathname} page={back} class="narrow stack">
      <h1>{title}</h1>
      <p class="muted">
        The form for <code>{pathname}</code> was opened before you logged in as {tenantName}, so nothing was done yet.
        What you typed is kept.
      </p>
      {[...form]
        .filter(([name]) => !RENEWED_FIELDS.includes(name))
        .map(([name, value]) => (
          <input type="hidden" name={name} value={value} />
        ))}
      <SubmitOrCancel back={back}>Send it</SubmitOrCancel>
    </Form>
  );
  return { title, status: 403, body };
}
