import type { Child } from 'hono/jsx';
import type { Service } from '../../service/context.ts';
import { parseInput } from '../../service/errors.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { getMonitor } from '../../service/monitors/views.ts';
import {
  finishAuthorization,
  forgetGrant,
  monitorOfCallback,
  proposeAuthorization,
  startAuthorization,
} from '../../service/oauth/authorization.ts';
import { type AuthorizationProposal, authorizationRequestSchema, CALLBACK_PATH } from '../../service/oauth/schemas.ts';
import { Card, CodeBlock, Facts, type Html, Notice, PageHeading } from '../components/blocks.tsx';
import { Form, TextField } from '../components/form.tsx';
import { confirmationRoutes } from '../confirmation.tsx';
import { displayText } from '../format.ts';
import { pageRoute, type View } from '../page-route.ts';
import { attempt, type FormProblem, redirect } from '../respond.ts';

const REGISTRATION_LABELS: Record<AuthorizationProposal['registration'], string> = {
  'pre-registered': "The one in the monitor's settings",
  cimd: "This service's Client ID Metadata Document",
  dcr: 'A new one, registered when you continue',
};

function stepView(id: string, title: string, content: Child, more: Partial<View> = {}): View {
  const body = (
    <div class="narrow stack">
      <PageHeading title={title} back={{ href: `/monitors/${id}`, label: 'Back to the monitor' }} />
      {content}
    </div>
  );
  return { title, section: 'monitors', body, ...more };
}

function Failure({ id, problem }: { id: string; problem: FormProblem }): Html {
  return (
    <>
      <Notice tone="bad">{problem.message}</Notice>
      <div class="actions">
        <a class="button" href={`/monitors/${id}/sign-in`}>
          Try again
        </a>
      </div>
    </>
  );
}

function failureView(id: string, problem: FormProblem): View {
  return stepView(id, 'The monitor was not authorized', <Failure id={id} problem={problem} />, {
    status: problem.status,
  });
}

function ClientCredentialsNotice({ monitor: { id, managed } }: { monitor: MonitorView }): Html {
  return (
    <Notice tone="info">
      This monitor uses client credentials. To go on with those, correct the secret or the issuer in{' '}
      {managed ? 'the config file' : <a href={`/monitors/${id}/edit`}>its settings</a>}.
    </Notice>
  );
}

function Consent({ id, host, proposal }: { id: string; host: string; proposal: AuthorizationProposal }): Html {
  const { issuer, pinnedIssuer, scopes, registration, redirectUri } = proposal;
  return (
    <Card>
      <Form action={`/monitors/${id}/sign-in`} class="stack" values={new URLSearchParams({ scope: scopes.join(' ') })}>
        {pinnedIssuer && (
          <Notice tone="warn">
            The issuer has changed: it was {displayText(pinnedIssuer, 500)}. Go on only if you trust the new one, which
            will also get the monitor's client secret if it has one.
          </Notice>
        )}
        <Facts
          rows={[
            ['Server', host],
            ['Issuer', displayText(issuer, 500)],
            ['Scopes', displayText(scopes.join(' ')) || "The issuer's default"],
            ['Client', REGISTRATION_LABELS[registration]],
            ['Returns to', redirectUri],
          ]}
        />
        <input type="hidden" name="issuer" value={issuer} />
        <details>
          <summary>Ask for other scopes</summary>
          <TextField name="scope" label="Scopes to ask for" hint="Separated by spaces." />
        </details>
        <p class="muted">
          The monitor uses its token to read the server's lists, and for the calls that you wrote down, if any.
        </p>
        <button type="submit" class="button primary">
          Continue to {new URL(issuer).host}
        </button>
      </Form>
    </Card>
  );
}

/**
 * The content security policy forbids a form to redirect to another site, so this page does it with a meta refresh.
 */
function redirectView(id: string, url: string): View {
  const link = (
    <a class="button primary" href={url}>
      Continue to {new URL(url).host}
    </a>
  );
  return stepView(id, 'Continue to the authorization server', link, {
    head: <meta http-equiv="refresh" content={`0; url=${url}`} />,
  });
}

/** Someone other than the owner may have been sent the link, so finishing requires the owner's key. */
function keyRequiredView({ publicUrl }: Service, id: string, query: URLSearchParams): View {
  const callback = `${CALLBACK_PATH}?${query}`;
  const command = [
    `curl ${publicUrl}/v1/monitors/${id}/sign-in/finish`,
    `-H "Authorization: Bearer $LOOKOUT_KEY" -H 'Content-Type: application/json'`,
    `-d '${JSON.stringify({ callback_url: publicUrl + callback })}'`,
  ].join(' \\\n  ');
  const body = (
    <div class="narrow stack">
      <h1>One more step</h1>
      <p>
        Only the monitor's owner can finish this authorization. If you did not start it, close this page and show it to
        nobody.
      </p>
      <a class="button primary" href={`/sign-in?next=${encodeURIComponent(callback)}`}>
        Finish with your key
      </a>
      <p class="muted">Or through the API:</p>
      <CodeBlock text={command} copy />
    </div>
  );
  return { title: 'One more step', status: 401, body };
}

export const authorizationPages = [
  pageRoute({
    path: '/monitors/:id/sign-in',
    access: 'session',
    async handle({ service, caller, tenant, params: { id } }) {
      const monitor = await getMonitor(service, tenant, id);
      const { value, problem } = await attempt(service, () => proposeAuthorization(service, caller, id));
      const content = (
        <>
          {monitor.grant?.type === 'client_credentials' && <ClientCredentialsNotice monitor={monitor} />}
          {problem ? <Failure id={id} problem={problem} /> : <Consent id={id} host={monitor.host} proposal={value} />}
        </>
      );
      return stepView(id, `Authorize ${displayText(monitor.name)}`, content, { status: problem?.status });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/sign-in',
    access: 'session',
    async handle({ service, caller, params: { id }, form }) {
      const given = { issuer: form.get('issuer') ?? undefined, scope: form.get('scope') ?? undefined };
      const { value, problem } = await attempt(service, async () =>
        startAuthorization(service, caller, id, parseInput(authorizationRequestSchema, given)),
      );
      return problem ? failureView(id, problem) : redirectView(id, value.authorizationUrl);
    },
  }),
  pageRoute({
    path: CALLBACK_PATH,
    access: 'public',
    async handle({ service, tenant, request }) {
      const query = new URL(request.url).searchParams;
      const id = monitorOfCallback(query);
      if (!tenant) return keyRequiredView(service, id, query);
      const { problem } = await attempt(service, () => finishAuthorization(service, tenant, id, query));
      return problem ? failureView(id, problem) : redirect(`/monitors/${id}`, { notice: 'The monitor is authorized.' });
    },
  }),
  ...confirmationRoutes({
    path: '/monitors/:id/sign-out',
    section: 'monitors',
    button: 'Forget tokens',
    async describe({ service, tenant, params }) {
      const { id, name } = await getMonitor(service, tenant, params.id);
      return {
        title: `Forget the tokens of ${displayText(name)}?`,
        consequence:
          'Their issuer is asked to revoke them. To get new ones, someone has to authorize the monitor again.',
        back: `/monitors/${id}`,
      };
    },
    async perform({ service, tenant, params: { id } }) {
      await forgetGrant(service, tenant, id);
      return redirect(`/monitors/${id}`, { notice: "The monitor's tokens are forgotten." });
    },
  }),
];
