import type { IncidentKind, IncidentSummary, Resolution } from '../../../health/events.ts';
import { parseInput } from '../../../service/errors.ts';
import { listIncidents } from '../../../service/monitors/incidents.ts';
import { monitorChanges, monitorTools } from '../../../service/monitors/reports.ts';
import type { MonitorView, TenantIncident } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { Badge, STATES } from '../../components/badge.tsx';
import { Card, type Html, PageHeading, Pager, Table } from '../../components/blocks.tsx';
import { SnapshotParts } from '../../components/snapshot.tsx';
import { Time } from '../../components/time.tsx';
import { Timeline } from '../../components/timeline.tsx';
import { TOOLS_PER_PAGE, ToolList } from '../../components/tools.tsx';
import { displayText, formatCount, formatDuration } from '../../format.ts';
import { type PageInput, type PageRoute, pageRoute } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';

export const KIND_NAMES: Record<IncidentKind, string> = {
  outage: 'Outage',
  drift: 'Drift',
  blind: 'Blind spot',
  slow: 'Slow',
  unstable: 'Unstable',
};

/** Overdue checks are a blind spot of our own making, and must not read as the server's fault. */
export function incidentName({ kind, code }: IncidentSummary): string {
  return code === 'checks_overdue' ? 'Checks overdue' : KIND_NAMES[kind];
}

const RESOLUTION_NAMES: Record<Resolution, string> = {
  recovered: 'Recovered',
  accepted: 'Accepted',
  reconfigured: 'Settings changed',
  paused: 'Monitor paused',
  deleted: 'Monitor deleted',
};

export function backLinkTo({ id, name }: MonitorView): { href: string; label: string } {
  return { href: `/monitors/${id}`, label: displayText(name) };
}

export function incidentDuration({ startedAt, endedAt }: IncidentSummary, now: number): string {
  return formatDuration((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt));
}

export function IncidentBadge({ incident: { resolution, status } }: { incident: IncidentSummary }): Html {
  if (!resolution) return <Badge tone={STATES[status].tone}>Open</Badge>;
  return <Badge tone={resolution === 'recovered' ? 'good' : 'idle'}>{RESOLUTION_NAMES[resolution]}</Badge>;
}

/** An incident that has its monitor's name is shown with it. */
type ListedIncident = IncidentSummary & Partial<Pick<TenantIncident, 'monitorId' | 'monitorName'>>;

export function IncidentTable({ monitorId, incidents }: { monitorId?: string; incidents: ListedIncident[] }): Html {
  const { now } = useRenderContext();
  if (incidents.length === 0) return <p class="muted">No incidents.</p>;
  const rows = incidents.map((incident) => [
    <>
      <a href={`/monitors/${incident.monitorId ?? monitorId}/incidents/${incident.id}`}>
        <strong>
          {incident.monitorName && `${displayText(incident.monitorName)}: `}
          {incidentName(incident)}
        </strong>
      </a>
      <p class="muted small prose">{displayText(incident.message)}</p>
    </>,
    <Time at={incident.startedAt} />,
    <span class="number">{incidentDuration(incident, now)}</span>,
    <IncidentBadge incident={incident} />,
  ]);
  return <Table columns={['Incident', 'Began', 'Lasted', 'State']} rows={rows} />;
}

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
