import { parseInput } from '../../../service/errors.ts';
import { listIncidents } from '../../../service/monitors/incidents.ts';
import { monitorChanges, monitorTools } from '../../../service/monitors/reports.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { Card, type Html, PageHeading } from '../../components/blocks.tsx';
import { Pager } from '../../components/pager.tsx';
import { SnapshotParts } from '../../components/snapshot.tsx';
import { Timeline } from '../../components/timeline.tsx';
import { TOOLS_PER_PAGE, ToolList } from '../../components/tools.tsx';
import { displayText, formatCount } from '../../format.ts';
import { type PageInput, type PageRoute, pageRoute } from '../../page-route.ts';
import { backLinkTo } from './back-link.ts';
import { IncidentTable } from './incident-table.tsx';

type ListPath = `/monitors/:id/${'incidents' | 'changes' | 'tools'}`;

/** A whole list, of which the monitor's page shows only the start. */
function listPage(
  path: ListPath,
  title: string,
  read: (
    input: PageInput<ListPath, 'session'>,
  ) => Promise<{ list: Html; more?: Html; lead: string; nextCursor: string | null }>,
): PageRoute {
  return pageRoute({
    path,
    access: 'session',
    async handle(input) {
      const monitor = await getMonitor(input.service, input.tenant, input.params.id);
      const { list, more, lead, nextCursor } = await read(input);
      const body = (
        <>
          <PageHeading title={title} lead={lead} back={backLinkTo(monitor)} />
          <Card>{list}</Card>
          <Pager nextCursor={nextCursor} />
          {more}
        </>
      );
      return { title: `${title} · ${displayText(monitor.name)}`, section: 'monitors', body };
    },
  });
}

export const historyPages = [
  listPage('/monitors/:id/incidents', 'Incidents', async ({ service, tenant, params, query }) => {
    const { items, nextCursor } = await listIncidents(service, tenant, params.id, parseInput(pageQuerySchema, query));
    return { list: <IncidentTable monitorId={params.id} incidents={items} />, lead: 'Newest first.', nextCursor };
  }),
  listPage('/monitors/:id/changes', 'Changes', async ({ service, tenant, params, query }) => {
    const wanted = parseInput(pageQuerySchema, { cursor: query.cursor, limit: 10 });
    const { items, nextCursor } = await monitorChanges(service, tenant, params.id, wanted);
    const lead = 'Each change from the snapshot before it, whether or not it raised an alert.';
    return { list: <Timeline changes={items} expanded={items.length} />, lead, nextCursor };
  }),
  listPage('/monitors/:id/tools', 'Tools', async ({ service, tenant, params, query }) => {
    const { tools, ...parts } = await monitorTools(service, tenant, params.id);
    const start = Math.max(0, Number.parseInt(query.cursor ?? '', 10) || 0);
    const end = start + TOOLS_PER_PAGE;
    const lead = `The latest whole list has ${formatCount(tools.length, 'tool')}.`;
    return {
      list: <ToolList tools={tools.slice(start, end)} />,
      more: <SnapshotParts snapshot={parts} />,
      lead,
      nextCursor: end < tools.length ? String(end) : null,
    };
  }),
];
