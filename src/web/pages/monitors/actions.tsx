import { checkMonitorNow } from '../../../service/monitors/check-now.ts';
import { deleteMonitor, updateMonitor } from '../../../service/monitors/manage.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { checkState, STATES } from '../../components/badge.tsx';
import { confirmationRoutes } from '../../confirmation.tsx';
import { displayText, formatMs } from '../../format.ts';
import { type PageRoute, pageRoute } from '../../page-route.ts';
import { redirect } from '../../respond.ts';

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
  pausePage('pause', 'Paused.'),
  pausePage('resume', 'Resumed.'),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/check',
    access: 'session',
    async handle({ service, caller, params }) {
      const { status, error, latencyMs, monitor } = await checkMonitorNow(service, caller, params.id);
      const notice = `Checked in ${formatMs(latencyMs)}: ${STATES[checkState(status, error?.code)].label.toLowerCase()}.`;
      return redirect(`/monitors/${monitor.id}`, { notice });
    },
  }),
  ...confirmationRoutes({
    path: '/monitors/:id/delete',
    section: 'monitors',
    button: 'Delete monitor',
    async describe({ service, tenant, params }) {
      const { id, name, grant } = await getMonitor(service, tenant, params.id);
      return {
        title: `Delete ${displayText(name)}?`,
        consequence: `Its uptime, incidents and history go with it, for good. To keep them, pause it instead.${grant?.type === 'authorization_code' ? ' The issuer of its tokens is asked to revoke them.' : ''}`,
        back: `/monitors/${id}`,
      };
    },
    async perform({ service, tenant, params }) {
      await deleteMonitor(service, tenant, params.id);
      return redirect('/monitors', { notice: 'The monitor is deleted.' });
    },
  }),
];
