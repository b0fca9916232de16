import { CLIENTS } from '../../../compat/clients/all.ts';
import { channelNames } from '../../../service/alerts/monitor-channels.ts';
import { invalidFields } from '../../../service/errors.ts';
import { locationNames } from '../../../service/locations/table.ts';
import { createMonitor, type SavedMonitor, updateMonitor } from '../../../service/monitors/manage.ts';
import { loadMonitor } from '../../../service/monitors/monitor.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { tryMonitor, tryPatch } from '../../../service/monitors/trial.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { planOf } from '../../../service/plans.ts';
import { Card, PageHeading } from '../../components/blocks.tsx';
import { Form } from '../../components/form.tsx';
import { webhookSecretView } from '../../components/secret.tsx';
import { draftIn } from '../../cookies.ts';
import { holdSecrets, restoreSecrets } from '../../held-secrets.ts';
import { type PageInput, pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { backLinkTo } from '../monitors/back-link.ts';
import { changesRows, OFFERED_CALLS, offerCalls } from './call-values.ts';
import { draftValues } from './draft.ts';
import { MonitorFields } from './fields.tsx';
import type { FormOptions, Trial } from './state.ts';
import { TestResult } from './test-result.tsx';
import {
  DROP_GRANT,
  defaultValues,
  editValues,
  inFormWords,
  readInput,
  readPatch,
  resubmittedValues,
  SECRET_FIELDS,
  type Stored,
} from './values.ts';

type Input = PageInput<string, 'session'>;

interface MonitorDraft {
  /** Absent for a new one. */
  monitor?: MonitorView;
  values: URLSearchParams;
  problem?: FormProblem;
  trial?: Trial;
}

async function loadFormOptions({ service, tenant }: Input): Promise<FormOptions> {
  const fastestInterval = planOf(service, tenant).fastestIntervalMs / 1000;
  return {
    channels: [...(await channelNames(service, tenant))],
    locations: locationNames(service),
    clients: Object.values(CLIENTS).map(({ id, name }) => [id, name]),
    fastestInterval,
    defaultInterval: Math.max(60, fastestInterval),
  };
}

async function formView(input: Input, { monitor, values: typed, problem: given, trial }: MonitorDraft): Promise<View> {
  const title = monitor ? 'Edit monitor' : 'New monitor';
  const action = monitor ? `/monitors/${monitor.id}/edit` : '/monitors/new';
  const back = monitor ? backLinkTo(monitor) : { href: '/monitors', label: 'Monitors' };
  const problem = given && inFormWords(given);
  const values = holdSecrets(input.service, input.tenant, typed, SECRET_FIELDS);
  const state = {
    action,
    values,
    problem,
    trial,
    formOptions: await loadFormOptions(input),
    editing: Boolean(monitor),
  };
  const body = (
    <>
      <PageHeading title={title} back={back} />
      <Form action={action} class="stack" values={values} problem={problem}>
        {/* Enter presses a form's first button, which must be the one that saves. */}
        <button type="submit" hidden />
        <div class="columns">
          <div class="stack">
            <MonitorFields {...state} />
          </div>
          <div class="stack beside">
            <Card title={trial ? 'Test result' : 'Test and save'} id={trial && 'trial'}>
              {trial ? (
                <TestResult trial={trial} values={values} />
              ) : (
                <p class="muted">
                  A test makes one check with these settings, saves nothing, and offers the tools it finds as expected
                  tools.
                </p>
              )}
              <div class="actions">
                <button type="submit" class="button primary">
                  {monitor ? 'Save changes' : 'Create monitor'}
                </button>
                <button type="submit" class="button" name="intent" value="test" formaction={`${action}#trial`}>
                  {trial ? 'Test again' : 'Test'}
                </button>
              </div>
            </Card>
          </div>
        </div>
      </Form>
    </>
  );
  return { title, section: 'monitors', status: problem?.status, body };
}

interface FormActions {
  /** `overrides` replace settings for this one check. */
  test(form: URLSearchParams, overrides: { calls?: [] }): Promise<Trial>;
  save(form: URLSearchParams): Promise<SavedMonitor>;
}

async function submit(input: Input, monitor: MonitorView | undefined, actions: FormActions): Promise<View | Response> {
  const { service, tenant } = input;
  const form = restoreSecrets(service, tenant, input.form, SECRET_FIELDS);
  const again = (more: Partial<MonitorDraft> = {}): Promise<View> =>
    formView(input, { monitor, values: resubmittedValues(form), ...more });
  if (changesRows(form)) return again();

  const intent = form.get('intent');
  if (intent === 'test' || intent === 'list') {
    const { value: trial, problem } = await attempt(service, () =>
      actions.test(form, intent === 'list' ? { calls: [] } : {}),
    );
    if (trial?.snapshotHash) form.set(OFFERED_CALLS, offerCalls(trial));
    return again({ problem, trial });
  }
  const { value: saved, problem } = await attempt(service, () => actions.save(form));
  if (problem) return again({ problem });
  const path = `/monitors/${saved.id}`;
  if (saved.webhookSecret) return webhookSecretView('The monitor is saved', saved.webhookSecret, path);
  return redirect(path, { notice: monitor && 'The changes are saved.' });
}

async function loadStored({ service, tenant }: Input, id: string): Promise<Stored & { monitor: MonitorView }> {
  const [monitor, stored] = await Promise.all([getMonitor(service, tenant, id), loadMonitor(service, tenant, id)]);
  return { monitor, config: monitor.config, givenKeys: Object.keys(stored.monitor.input) };
}

function assertKeepsGrant({ grant, config }: MonitorView, url: string | null | undefined): void {
  if (grant?.type !== 'authorization_code' || !url || URL.parse(url)?.origin === new URL(config.url).origin) return;
  throw invalidFields({
    [DROP_GRANT]: "tick this to agree, because the monitor's tokens are not sent to a new host or port",
  });
}

export const monitorFormPages = [
  pageRoute({
    path: '/monitors/new',
    access: 'session',
    handle: (input) =>
      formView(input, { values: input.query.from === 'check' ? draftValues(draftIn(input.request)) : defaultValues() }),
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/new',
    access: 'session',
    handle(input) {
      const { service, caller, tenant } = input;
      return submit(input, undefined, {
        test: (form, overrides) => tryMonitor(service, caller, { ...readInput(form), ...overrides }),
        save: (form) => createMonitor(service, tenant, readInput(form), { awaitAuthorization: true }),
      });
    },
  }),
  pageRoute({
    path: '/monitors/:id/edit',
    access: 'session',
    async handle(input) {
      const { monitor, ...stored } = await loadStored(input, input.params.id);
      if (monitor.managed)
        return redirect(`/monitors/${monitor.id}`, { notice: 'This monitor is changed in the config file.' });
      return formView(input, { monitor, values: editValues(stored) });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/edit',
    access: 'session',
    async handle(input) {
      const { service, caller, tenant, params } = input;
      const { monitor, ...stored } = await loadStored(input, params.id);
      return submit(input, monitor, {
        test: (form, overrides) => tryPatch(service, caller, monitor.id, { ...readPatch(form, stored), ...overrides }),
        save(form) {
          const patch = readPatch(form, stored);
          if (!form.has(DROP_GRANT)) assertKeepsGrant(monitor, patch.url);
          return updateMonitor(service, tenant, monitor.id, patch);
        },
      });
    },
  }),
];
