import { truncate } from '../../base/text.ts';
import type { TenantIncident } from '../../service/monitors/schemas.ts';
import { table } from '../layout.ts';
import { colors, jsonLine, notice, print, safe } from '../terminal.ts';
import { ServiceClient } from './client.ts';
import { utcMinute } from './format.ts';
import type { ServiceFlags } from './options.ts';

export interface IncidentsFlags extends ServiceFlags {
  open?: boolean;
  kind?: string;
  label?: string[];
  limit: number;
  json?: boolean;
}

const HEADINGS = ['MONITOR', 'KIND', 'STARTED', 'ENDED', 'CAUSE'];

function rowOf({ monitorName, kind, startedAt, endedAt, resolution, message }: TenantIncident): string[] {
  return [
    safe(truncate(monitorName, 40)),
    kind,
    utcMinute(startedAt),
    endedAt ? `${utcMinute(endedAt)} (${resolution})` : colors.red('open'),
    safe(truncate(message, 120)),
  ];
}

export async function runIncidents(name: string | undefined, flags: IncidentsFlags): Promise<void> {
  const { open, kind, label, limit, json } = flags;
  const client = new ServiceClient(flags);
  const monitor = name === undefined ? undefined : (await client.requireMonitor(name)).id;
  const filter = { open: open ? 'true' : undefined, kind, monitor, label: label?.join() };
  const incidents: TenantIncident[] = [];
  let hasMore = false;
  for await (const incident of client.items<TenantIncident>('v1/incidents', filter)) {
    hasMore = limit > 0 && incidents.length === limit;
    if (hasMore) break;
    incidents.push(incident);
  }
  if (incidents.length === 0)
    notice(Object.values(filter).some(Boolean) ? 'No incident matches.' : 'There are no incidents.');
  else if (json) print(incidents.map(jsonLine).join('\n'));
  else print(table([HEADINGS.map((heading) => colors.dim(heading)), ...incidents.map(rowOf)]).join('\n'));
  if (hasMore) notice(`These are the newest ${limit}. Add --limit 0 for all.`);
}
