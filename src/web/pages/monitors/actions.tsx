import { parseInput, ServiceError } from '../../../service/errors.ts';
import { acceptDrift, acceptSchema } from '../../../service/monitors/accept.ts';
import { checkMonitorNow } from '../../../service/monitors/check-now.ts';
import { deleteMonitor, updateMonitor } from '../../../service/monitors/manage.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { STATES } from '../../components/badge.tsx';
import { Card, PageHeading } from '../../components/blocks.tsx';
import { DriftView, describeDrift, readChoices } from '../../components/drift.tsx';
import { Form, SubmitOrCancel } from '../../components/form.tsx';
import { confirmationRoutes } from '../../confirmation.tsx';
import { displayText, formatCount, formatMs } from '../../format.ts';
import { type PageRoute, pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { backLinkTo } from './history.tsx';

function acceptView(monitor: MonitorView, problem?: FormProblem): View | Response {
  const { id, drift, toolsHash, openIncidents } = monitor;
  const incident = openIncidents.find(({ kind }) => kind === 'drift');
  if (!drift && !incident) return redirect(`/monitors/${id}`, { notice: 'There is no drift to accept.' });
  const title = drift ? 'Accept current tools?' : 'Accept the change?';
  const lead = drift
    ? 'What you accept becomes the baseline, and raises no more alerts. Untick a tool to keep its drift open.'
    : 'The server as it is now becomes the baseline.';
  const body = (
    <div class="medium stack">
      <PageHeading title={title} lead={lead} back={backLinkTo(monitor)} />
      <Form action={`/monitors/${id}/accept`} class="stack" problem={problem}>
        <input type="hidden" name="tools_hash" value={toolsHash ?? ''} />
        <Card title={drift ? describeDrift(drift) : 'What changed'}>
          {drift ? <DriftView drift={drift} unticked={new Set()} /> : <p>{displayText(incident?.message ?? '')}</p>}
        </Card>
        <SubmitOrCancel back={`/monitors/${id}`}>Accept</SubmitOrCancel>
      </Form>
    </div>
  );
  return { title, section: 'monitors', status: problem?.status, body };
}

function pausePage(verb: 'pause' | 'resume', notice: string): PageRoute {
  return pageRoute({
    method: 'post',
    path: `/monitors/:id/${verb}`,
    access: 'session',
    async handle({ service, tenant, params }) {
      const { id } = await updateMonitor(service, tenant, params.id, { paused: verb === 'pause' });
      return redirect(`/monitors/${id}`, { notice });
    },
  });
}

export const actionPages = [
  pausePage('pause', 'Paused. Nothing is checked until you resume.'),
  pausePage('resume', 'Resumed.'),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/check',
    access: 'session',
    async handle({ service, caller, params }) {
      const { status, latencyMs, monitor } = await checkMonitorNow(service, caller, params.id);
      const notice = `Checked in ${formatMs(latencyMs)}: ${STATES[status].label.toLowerCase()}.`;
      return redirect(`/monitors/${monitor.id}`, { notice });
    },
  }),
  pageRoute({
    path: '/monitors/:id/accept',
    access: 'session',
    handle: async ({ service, tenant, params }) => acceptView(await getMonitor(service, tenant, params.id)),
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/accept',
    access: 'session',
    async handle({ service, tenant, params, form }) {
      const { value: notice, problem } = await attempt(service, async () => {
        const { ticked, unticked } = readChoices(form);
        const tools = unticked.size ? [...ticked].map((id) => id.replace(/^tools:/, '')) : undefined;
        if (tools?.length === 0) throw new ServiceError('invalid_request', 'Tick at least one tool to accept.');
        await acceptDrift(
          service,
          tenant,
          params.id,
          parseInput(acceptSchema, { tools_hash: form.get('tools_hash') || null, tools }),
        );
        return tools ? `Accepted ${formatCount(tools.length, 'tool')}.` : 'Accepted. This is the baseline from now on.';
      });
      if (!problem) return redirect(`/monitors/${params.id}`, { notice });
      const message =
        problem.status === 409
          ? 'The tools changed again while you were looking. This is how they are now.'
          : problem.message;
      return acceptView(await getMonitor(service, tenant, params.id), { ...problem, message });
    },
  }),
  ...confirmationRoutes({
    path: '/monitors/:id/delete',
    section: 'monitors',
    button: 'Delete monitor',
    async describe({ service, tenant, params }) {
      const { id, name } = await getMonitor(service, tenant, params.id);
      return {
        title: `Delete ${displayText(name)}?`,
        consequence: 'Its uptime, incidents and tool history go with it, for good. To keep them, pause it instead.',
        back: `/monitors/${id}`,
      };
    },
    async perform({ service, tenant, params }) {
      await deleteMonitor(service, tenant, params.id);
      return redirect('/monitors', { notice: 'The monitor is deleted.' });
    },
  }),
];
