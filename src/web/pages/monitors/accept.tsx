import { itemId } from '../../../drift/parts.ts';
import { parseInput, ServiceError } from '../../../service/errors.ts';
import { acceptDrift, acceptSchema } from '../../../service/monitors/accept.ts';
import { updateMonitor } from '../../../service/monitors/manage.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { Card, CodeBlock, type Html, Notice, PageHeading } from '../../components/blocks.tsx';
import { DriftView, describeDrift, readChoices, readJsonTexts } from '../../components/drift.tsx';
import { ChoicesField, Form, SubmitOrCancel } from '../../components/form.tsx';
import { displayText, formatCount } from '../../format.ts';
import { type PageInput, pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { backLinkTo } from './back-link.ts';
import { WayOut } from './notices.tsx';

const STOP_EXPECTING = 'stop_expecting';
const IGNORE = 'ignore';

const listOf = (names: readonly string[]): string => displayText(names.join(', '), 120);

export function hasDrift({ drift, openIncidents }: MonitorView): boolean {
  return drift !== null || openIncidents.some(({ kind }) => kind === 'drift');
}

export function AcceptLink({ monitor }: { monitor: MonitorView }): Html {
  return (
    <a class="button primary" href={`/monitors/${monitor.id}/accept`}>
      Review and accept
    </a>
  );
}

/** Accepting cannot settle a field that changes at every check, so this offers to ignore just that field. */
export function IgnoreOffer({ monitor: { id, managed, suggestedIgnore } }: { monitor: MonitorView }): Html | null {
  if (suggestedIgnore.length === 0) return null;
  const yaml = ['drift_ignore:', ...suggestedIgnore.map((entry) => `  - ${JSON.stringify(entry)}`)].join('\n');
  return (
    <Notice tone="info" quiet>
      <strong>Part of this server changes at every check.</strong> This setting ignores that part, and nothing else.
      {managed && ' Add it to the monitor in the config file.'}
      <CodeBlock text={displayText(yaml, 6000)} copy />
      {!managed && (
        <Form action={`/monitors/${id}/ignore`} class="actions">
          {suggestedIgnore.map((entry) => (
            <input type="hidden" name={IGNORE} value={JSON.stringify(entry)} />
          ))}
          <button type="submit" class="button">
            Ignore these changes
          </button>
        </Form>
      )}
    </Notice>
  );
}

export function missingExpected({ drift, config }: MonitorView): string[] {
  return config.expected_tools.filter((name) => drift?.removed.includes(name));
}

function ExpectedTools({ monitor }: { monitor: MonitorView }): Html | null {
  const missing = missingExpected(monitor);
  if (missing.length === 0) return null;
  const why = 'The monitor is down for as long as it expects a tool that is gone.';
  return monitor.managed ? (
    <Notice tone="warn">
      {why} Take {listOf(missing)} out of <code>expected_tools</code> in the config file.
    </Notice>
  ) : (
    <Card>
      <ChoicesField
        name={STOP_EXPECTING}
        label="Expected tools"
        options={missing.map((name) => [JSON.stringify(name), `Stop expecting ${displayText(name)}`])}
        hint={why}
      />
    </Card>
  );
}

/** An open outage that accepting does not end, such as a configured call that the change has broken. */
function otherOutage({ openIncidents }: MonitorView): MonitorView['openIncidents'][number] | undefined {
  return openIncidents.find(({ kind, code }) => kind === 'outage' && code !== 'mcp_missing_tools');
}

function OutageNotice({ monitor }: { monitor: MonitorView }): Html | null {
  const outage = otherOutage(monitor);
  if (!outage) return null;
  return (
    <Notice tone="warn">
      <strong>The monitor is also down, and accepting does not end that.</strong> {displayText(outage.message)}{' '}
      <WayOut monitor={monitor} incident={outage} />
    </Notice>
  );
}

/** `sent` is a form that was refused, whose choices are kept. */
function acceptView(monitor: MonitorView, sent?: URLSearchParams, problem?: FormProblem): View | Response {
  const { id, drift, snapshotHash, openIncidents } = monitor;
  if (!hasDrift(monitor)) return redirect(`/monitors/${id}`, { notice: 'There is no drift to accept.' });
  const title = 'Accept these changes?';
  const lead = drift
    ? 'What you accept becomes the baseline, and raises no more alerts. Untick an item to keep its drift open.'
    : 'The server as it is now becomes the baseline.';
  const values =
    sent ?? new URLSearchParams(missingExpected(monitor).map((name) => [STOP_EXPECTING, JSON.stringify(name)]));
  const body = (
    <div class="medium stack">
      <PageHeading title={title} lead={lead} back={backLinkTo(monitor)} />
      <OutageNotice monitor={monitor} />
      <IgnoreOffer monitor={monitor} />
      <Form action={`/monitors/${id}/accept`} class="stack" values={values} problem={problem}>
        <input type="hidden" name="snapshot_hash" value={snapshotHash ?? ''} />
        <Card title={drift ? describeDrift(drift) : 'What changed'}>
          {drift ? (
            <DriftView drift={drift} unticked={readChoices(values).unticked} />
          ) : (
            <p>{displayText(openIncidents.find(({ kind }) => kind === 'drift')?.message ?? '')}</p>
          )}
        </Card>
        <ExpectedTools monitor={monitor} />
        <SubmitOrCancel back={`/monitors/${id}`}>Accept</SubmitOrCancel>
      </Form>
    </div>
  );
  return { title, section: 'monitors', status: problem?.status, body };
}

/** Returns a notice that says what was done, and what is still open. */
async function accept({
  service,
  tenant,
  params: { id },
  form,
}: PageInput<'/monitors/:id', 'session'>): Promise<string> {
  const missing = missingExpected(await getMonitor(service, tenant, id));
  const { ticked, unticked } = readChoices(form);
  const items = unticked.size > 0 ? [...ticked] : undefined;
  if (items?.length === 0) throw new ServiceError('invalid_request', 'Tick at least one change to accept.');
  const acceptance = parseInput(acceptSchema, { snapshot_hash: form.get('snapshot_hash') || null, items });
  const monitor = await acceptDrift(service, tenant, id, acceptance);

  const accepted = missing.filter((name) => !items || ticked.has(itemId('tools', name)));
  const dropped = readJsonTexts(form, STOP_EXPECTING).filter((name) => accepted.includes(name));
  const expected_tools = monitor.config.expected_tools.filter((name) => !dropped.includes(name));
  if (dropped.length > 0) await updateMonitor(service, tenant, id, { expected_tools });
  const stillExpected = accepted.filter((name) => !dropped.includes(name));
  return [
    items ? `Accepted ${formatCount(items.length, 'change')}.` : 'Accepted.',
    hasDrift(monitor) ? 'The rest of the drift stays open.' : 'This is the baseline from now on.',
    dropped.length > 0 && `The monitor no longer expects ${listOf(dropped)}.`,
    stillExpected.length > 0 && `The monitor stays down, because it still expects ${listOf(stillExpected)}.`,
    otherOutage(monitor) && 'The outage stays open.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const acceptPages = [
  pageRoute({
    path: '/monitors/:id/accept',
    access: 'session',
    handle: async ({ service, tenant, params }) => acceptView(await getMonitor(service, tenant, params.id)),
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/accept',
    access: 'session',
    async handle(input) {
      const { service, tenant, params, form } = input;
      const { value: notice, problem } = await attempt(service, () => accept(input));
      if (!problem) return redirect(`/monitors/${params.id}`, { notice });
      const message =
        problem.status === 409
          ? 'The server changed again while you were looking, so nothing was accepted. This is how it is now.'
          : problem.message;
      return acceptView(await getMonitor(service, tenant, params.id), form, { ...problem, message });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/ignore',
    access: 'session',
    async handle({ service, tenant, params: { id }, form }) {
      const { config } = await getMonitor(service, tenant, id);
      const drift_ignore = [...new Set([...config.drift_ignore, ...readJsonTexts(form, IGNORE)])];
      const monitor = await updateMonitor(service, tenant, id, { drift_ignore });
      const notice = `Those changes are ignored from now on.${hasDrift(monitor) ? ' The rest of the drift stays open.' : ''}`;
      return redirect(`/monitors/${id}`, { notice });
    },
  }),
];
