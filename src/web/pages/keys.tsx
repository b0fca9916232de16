import { createOwnKey, listKeys, revokeKey } from '../../service/accounts.ts';
import { notFound } from '../../service/errors.ts';
import { type Plan, planOf } from '../../service/plans.ts';
import { Card, Facts, type Html, PageHeading, Table } from '../components/blocks.tsx';
import { Form, TextField } from '../components/form.tsx';
import { OneTimeSecret } from '../components/secret.tsx';
import { Time } from '../components/time.tsx';
import { confirmationRoutes } from '../confirmation.tsx';
import { formatCount, formatDuration, formatNumber } from '../format.ts';
import { type PageInput, pageRoute, type View } from '../page-route.ts';
import { attempt, type FormProblem, redirect } from '../respond.ts';

const LAST_KEY_WARNING =
  ' This is your last key: nobody can log in or use the API until the operator makes another with "mcp-lookout keys create". Your monitors keep running. To keep access, create a new key first.';

function PlanFacts({ name, plan }: { name: string; plan: Plan }): Html {
  const amount = (limit: number): string => (limit === Infinity ? 'No limit' : formatNumber(limit));
  return (
    <Facts
      rows={[
        ['Plan', name],
        ['Monitors', amount(plan.monitors)],
        ['Checks a day', amount(plan.checksPerDay)],
        ['Fastest interval', formatDuration(plan.fastestIntervalMs)],
        ['Drift history', plan.driftHistoryDays === Infinity ? 'All' : formatCount(plan.driftHistoryDays, 'day')],
      ]}
    />
  );
}

async function keysView(input: PageInput<string, 'session'>, newKey?: string, problem?: FormProblem): Promise<View> {
  const { service, tenant, session, form } = input;
  const rows = (await listKeys(service, tenant)).map(({ id, label, createdAt }) => [
    <>
      <code>{id}…</code> {id === session.keyId && <span class="tag">this browser</span>}
    </>,
    label,
    <Time at={createdAt} as="date" />,
    <div class="actions">
      <a class="button small danger" href={`/keys/${id}/revoke`}>
        Revoke<span class="unseen"> {id}</span>
      </a>
    </div>,
  ]);
  const body = (
    <>
      <PageHeading
        title="Keys"
        lead="A key opens the API and logs you in here. Revoking it logs out every browser that used it."
      />
      {newKey && <OneTimeSecret secret={newKey}>This is your new key.</OneTimeSecret>}
      <div class="columns">
        <Card title="Your keys">
          <Table columns={['Key', 'Label', 'Made', '']} rows={rows} />
        </Card>
        <div class="stack">
          <Card title="New key">
            <Form action="/keys" class="stack tight" values={problem && form} problem={problem}>
              <TextField name="label" label="Label" placeholder="What will use it" />
              <button type="submit" class="button primary">
                Create key
              </button>
            </Form>
          </Card>
          <Card title="Your limits">
            <PlanFacts name={tenant.plan} plan={planOf(service, tenant)} />
          </Card>
        </div>
      </div>
    </>
  );
  return { title: 'Keys', section: 'keys', status: problem?.status, body };
}

export const keyPages = [
  pageRoute({ path: '/keys', access: 'session', handle: (input) => keysView(input) }),
  pageRoute({
    method: 'post',
    path: '/keys',
    access: 'session',
    async handle(input) {
      const { service, tenant, form } = input;
      const { value, problem } = await attempt(service, () =>
        createOwnKey(service, tenant, form.get('label')?.trim() || null),
      );
      return keysView(input, value?.key, problem);
    },
  }),
  ...confirmationRoutes({
    path: '/keys/:id/revoke',
    section: 'keys',
    button: 'Revoke key',
    async describe({ service, tenant, session, params }) {
      const keys = await listKeys(service, tenant);
      const key = keys.find(({ id }) => id === params.id);
      if (!key) throw notFound('key');
      const logoutWarning = key.id === session.keyId ? ' You are logged in with it, and will be logged out.' : '';
      const lastKeyWarning = keys.length === 1 ? LAST_KEY_WARNING : '';
      return {
        title: `Revoke the key ${key.label ?? key.id}?`,
        consequence: `Whatever uses it stops working.${logoutWarning}${lastKeyWarning}`,
        back: '/keys',
      };
    },
    async perform({ service, tenant, session, params }) {
      await revokeKey(service, tenant, params.id);
      return redirect(params.id === session.keyId ? '/sign-in' : '/keys', { notice: 'The key is revoked.' });
    },
  }),
];
