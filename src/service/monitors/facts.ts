import { groupBy } from '../../base/memo.ts';
import type { IncidentKind } from '../../health/events.ts';
import { MONITOR_STATES, type MonitorState } from '../../health/health.ts';
import type { Labels } from '../../health/labels.ts';
import { selectOpenIncidents } from '../../store/incidents.ts';
import { mapMonitors } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import type { CheckSummary } from './monitor.ts';

export interface MonitorFacts {
  id: string;
  name: string;
  host: string;
  labels: Labels;
  state: MonitorState;
  lastCheck: CheckSummary | null;
  openIncidents: IncidentKind[];
  /** It has an open incident with the code `checks_overdue`. */
  overdue: boolean;
}

/** A few figures for every one of a tenant's monitors, read without decrypting anything. */
export async function monitorFacts(service: Service, tenant: Tenant): Promise<MonitorFacts[]> {
  const open = groupBy(await selectOpenIncidents(service.db, tenant.id), ({ monitor_id }) => monitor_id);
  return mapMonitors(
    service.db,
    tenant.id,
    ['name', 'host', 'state_rank', 'brief', 'labels'],
    ({ id, name, host, state_rank, brief, labels }) => ({
      id,
      name,
      host,
      labels: JSON.parse(labels),
      state: MONITOR_STATES[state_rank] as MonitorState,
      lastCheck: brief === null ? null : JSON.parse(brief),
      openIncidents: open.get(id)?.map(({ kind }) => kind) ?? [],
      overdue: open.get(id)?.some(({ code }) => code === 'checks_overdue') ?? false,
    }),
  );
}
