import { truncate } from '../../base/text.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { formatPercent } from '../../web/format.ts';
import { table } from '../layout.ts';
import { colors, jsonLine, notice, print, safe } from '../terminal.ts';
import { ServiceClient } from './client.ts';
import type { ServiceFlags } from './options.ts';

export interface MonitorsFlags extends ServiceFlags {
  state?: string;
  json?: boolean;
}

const { dim, green, red, yellow } = colors;
const STATE_COLOR = { up: green, degraded: yellow, down: red, pending: dim, paused: dim };

function rowOf({ name, host, state, lastCheck, uptimePercent, openIncidents, drift }: MonitorView): string[] {
  const incidents = openIncidents.map(({ kind, code, startedAt }) => {
    const cause = (kind === 'drift' && drift?.severity) || code;
    return `${kind} (${cause}) since ${startedAt.slice(0, 16).replace('T', ' ')} UTC`;
  });
  return [
    safe(truncate(name, 40)),
    STATE_COLOR[state](state),
    safe(host),
    uptimePercent === null ? '' : formatPercent(uptimePercent),
    lastCheck ? `${Math.round(lastCheck.latencyMs)} ms` : '',
    String(lastCheck?.toolCount ?? ''),
    safe(incidents.join('; ')),
  ];
}

export async function runMonitors(search: string | undefined, flags: MonitorsFlags): Promise<void> {
  const rows: string[][] = [];
  for await (const monitor of new ServiceClient(flags).monitors({ q: search, state: flags.state })) {
    if (flags.json) print(jsonLine(monitor));
    else rows.push(rowOf(monitor));
  }
  if (flags.json) return;
  const head = ['NAME', 'STATE', 'HOST', 'UPTIME', 'LATENCY', 'TOOLS', 'OPEN INCIDENTS'].map((title) => dim(title));
  if (rows.length > 0) print(table([head, ...rows]).join('\n'));
  else notice(search || flags.state ? 'No monitor matches.' : "This key's tenant has no monitors.");
}
