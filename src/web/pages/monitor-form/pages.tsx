import { CLIENTS } from '../../../compat/clients/all.ts';
import type { CheckResult } from '../../../probe/result.ts';
import { channelNames } from '../../../service/alerts/monitor-channels.ts';
import { locationNames } from '../../../service/locations/table.ts';
import { createMonitor, type SavedMonitor, updateMonitor } from '../../../service/monitors/manage.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { tryMonitor, tryPatch } from '../../../service/monitors/trial.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { planOf } from '../../../service/plans.ts';
import { StateBadge } from '../../components/badge.tsx';
import { Card, type Html, PageHeading } from '../../components/blocks.tsx';
import { CheckError, ServerFacts } from '../../components/check-report.tsx';
import { ChoicesField, Form } from '../../components/form.tsx';
import { webhookSecretView } from '../../components/secret.tsx';
import { displayText, formatMs } from '../../format.ts';
import { type PageInput, pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { backLinkTo } from '../monitors/history.tsx';
import { type FormOptions, MonitorFields } from './fields.tsx';
import {
  defaultValues,
  FOUND_TOOLS,
  readInput,
  readPatch,
  resubmittedValues,
  valuesOf,
  withTimeoutInSeconds,
} from './values.ts';

type Input = PageInput<string, 'session'>;

const MAX_EXPECTED_TOOLS = 100;

interface MonitorDraft {
  /** Absent for a new one. */
  monitor?: MonitorView;
  values: URLSearchParams;
  problem?: FormProblem;
  trial?: CheckResult;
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

function TestResult({ trial, values }: { trial: CheckResult; values: URLSearchParams }): Html {
  const expected = values.get('expected_tools')?.split('\n') ?? [];
  // Skip names that a form submission would alter, because they could never match the tool afterwards.
  const names = new Set(trial.tools?.map(({ name }) => name).filter((name) => /^[^\s,\p{C}]{1,128}$/u.test(name)));
  const offered = [...names].filter((name) => !expected.includes(name)).slice(0, MAX_EXPECTED_TOOLS);
  return (
    <>
      <p>
        <StateBadge state={trial.status} /> <span class="muted">in {formatMs(trial.latencyMs)}</span>
      </p>
      <CheckError check={trial} />
      {trial.status === 'auth_required' && (
        <p class="muted small">
          Under Authorization, add a header or client credentials, or expect the challenge. To use your own account,
          save first.
        </p>
      )}
      <ServerFacts check={trial} />
      {offered.length > 0 && (
        <ChoicesField
          name={FOUND_TOOLS}
          label="Expect these tools"
          options={offered.map((name) => [name, displayText(name)])}
          hint="If a ticked tool goes missing, that is an outage."
        />
      )}
    </>
  );
}

async function formView(input: Input, { monitor, values, problem: given, trial }: MonitorDraft): Promise<View> {
  const title = monitor ? 'Edit monitor' : 'New monitor';
  const action = monitor ? `/monitors/${monitor.id}/edit` : '/monitors/new';
  const back = monitor ? backLinkTo(monitor) : { href: '/monitors', label: 'Monitors' };
  const problem = given && withTimeoutInSeconds(given);
  const body = (
    <>
      <PageHeading title={title} back={back} />
      <Form action={action} class="stack" values={values} problem={problem}>
        <div class="columns">
          <div class="stack">
            <MonitorFields
              values={values}
              problem={problem}
              formOptions={await loadFormOptions(input)}
              editing={Boolean(monitor)}
            />
          </div>
          <div class="stack beside">
            <Card title={trial ? 'Test result' : 'Test and save'} id="trial">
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

async function submit(
  input: Input,
  monitor: MonitorView | undefined,
  actions: { test(): Promise<CheckResult>; save(): Promise<SavedMonitor> },
): Promise<View | Response> {
  const { service, form } = input;
  if (form.get('intent') === 'test') {
    const { value: trial, problem } = await attempt(service, actions.test);
    return formView(input, { monitor, values: resubmittedValues(form), problem, trial });
  }
  const { value: saved, problem } = await attempt(service, actions.save);
  if (problem) return formView(input, { monitor, values: resubmittedValues(form), problem });
  const path = `/monitors/${saved.id}`;
  if (saved.webhookSecret) return webhookSecretView('The monitor is saved', saved.webhookSecret, path);
  return redirect(path, { notice: monitor && 'The changes are saved.' });
}

export const monitorFormPages = [
  pageRoute({
    path: '/monitors/new',
    access: 'session',
    handle: (input) => formView(input, { values: defaultValues('') }),
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/new',
    access: 'session',
    handle(input) {
      const { service, caller, tenant, form } = input;
      if (form.get('intent') === 'fill') return formView(input, { values: defaultValues(form.get('url') ?? '') });
      return submit(input, undefined, {
        test: () => tryMonitor(service, caller, readInput(form)),
        save: () => createMonitor(service, tenant, readInput(form)),
      });
    },
  }),
  pageRoute({
    path: '/monitors/:id/edit',
    access: 'session',
    async handle(input) {
      const monitor = await getMonitor(input.service, input.tenant, input.params.id);
      if (monitor.managed)
        return redirect(`/monitors/${monitor.id}`, { notice: 'This monitor is changed in the config file.' });
      return formView(input, { monitor, values: valuesOf(monitor.config) });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/edit',
    access: 'session',
    async handle(input) {
      const { service, caller, tenant, form, params } = input;
      const monitor = await getMonitor(service, tenant, params.id);
      return submit(input, monitor, {
        test: () => tryPatch(service, caller, monitor.id, readPatch(form, monitor.config)),
        save: () => updateMonitor(service, tenant, monitor.id, readPatch(form, monitor.config)),
      });
    },
  }),
];
