import { truncate } from '../../base/text.ts';
import { driftLabel } from '../../drift/describe.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { formatPercent } from '../../web/format.ts';
import { table } from '../layout.ts';
import { colors, jsonLine, notice, print, safe } from '../terminal.ts';
import { ServiceClient } from './client.ts';
import { utcMinute } from './format.ts';
import type { ServiceFlags } from './options.ts';

export interface MonitorsFlags extends ServiceFlags {
  state?: string;
  label?: string[];
  json?: boolean;
}

const { dim, green, red, yellow } = colors;
const STATE_COLOR = { up: green, degraded: yellow, down: red, pending: dim, paused: dim };

/** Why its alerts are held back, or why it is not checked. */
function stateNote({ silencedUntil, inMaintenance, awaitingAuthorization }: MonitorView): string {
  if (silencedUntil) return ` (silenced until ${utcMinute(silencedUntil)})`;
  if (inMaintenance) return ' (in maintenance)';
  return awaitingAuthorization ? ' (waiting for authorization)' : '';
}

function rowOf(monitor: MonitorView): string[] {
  const { name, host, state, labels = {}, lastCheck, uptimePercent, openIncidents, drift } = monitor;
  const incidents = openIncidents.map(({ kind, code, startedAt }) => {
    const cause = (kind === 'drift' && drift && driftLabel(drift)) || code;
    return `${kind} (${cause}) since ${utcMinute(startedAt)}`;
  });
  return [
    safe(truncate(name, 40)),
    STATE_COLOR[state](state) + dim(stateNote(monitor)),
    safe(host),
    uptimePercent === null ? '' : formatPercent(uptimePercent),
    lastCheck ? `${Math.round(lastCheck.latencyMs)} ms` : '',
    String(lastCheck?.toolCount ?? ''),
    safe(
      Object.entries(labels)
        .map((label) => label.join(':'))
        .join(','),
    ),
    safe(incidents.join('; ')),
  ];
}

export async function runMonitors(search: string | undefined, flags: MonitorsFlags): Promise<void> {
  const rows: string[][] = [];
  const filter = { q: search, state: flags.state, label: flags.label?.join() };
  for await (const monitor of new ServiceClient(flags).items<MonitorView>('v1/monitors', filter)) {
    if (flags.json) print(jsonLine(monitor));
    else rows.push(rowOf(monitor));
  }
  if (flags.json) return;
  const head = ['NAME', 'STATE', 'HOST', 'UPTIME', 'LATENCY', 'TOOLS', 'LABELS', 'OPEN INCIDENTS'].map((title) =>
    dim(title),
  );
  if (rows.length > 0) print(table([head, ...rows]).join('\n'));
  else notice(Object.values(filter).some(Boolean) ? 'No monitor matches.' : "This key's tenant has no monitors.");
}
