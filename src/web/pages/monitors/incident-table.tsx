import type { IncidentKind, IncidentSummary, Resolution } from '../../../health/events.ts';
import type { TenantIncident } from '../../../service/monitors/schemas.ts';
import { Badge, STATES } from '../../components/badge.tsx';
import { type Html, Table } from '../../components/blocks.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatDuration } from '../../format.ts';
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
