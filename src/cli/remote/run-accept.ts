import { InputError } from '../../base/errors.ts';
import { hasId, toItemId } from '../../drift/accept.ts';
import { driftItems, listNames } from '../../drift/describe.ts';
import { itemId } from '../../drift/parts.ts';
import { narrowDrift } from '../../drift/summary.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { EXIT } from '../exit-status.ts';
import { canAsk, confirm } from '../prompt.ts';
import { driftLines } from '../reports/text.ts';
import { jsonLine, notice, print, safe } from '../terminal.ts';
import { ServiceClient, ServiceResponseError } from './client.ts';
import type { ServiceFlags } from './options.ts';

export interface AcceptFlags extends ServiceFlags {
  tools?: string[];
  item?: string[];
  snapshotHash?: string;
  toolsHash?: string;
  all?: boolean;
  yes?: boolean;
  json?: boolean;
}

/** The ids of what to accept, or undefined for everything. */
function itemsOf({ tools = [], item = [] }: AcceptFlags): string[] | undefined {
  const ids = [...tools.map((name) => itemId('tools', name)), ...item.map(toItemId)];
  return ids.length > 0 ? ids : undefined;
}

function changeLines({ drift, openIncidents }: MonitorView, ids?: string[], all?: boolean): string[] {
  if (drift) return driftLines(ids ? narrowDrift(drift, hasId(ids)) : drift, all);
  // A change to the server's authorization is drift, even though nothing that it lists has changed.
  return openIncidents.filter(({ kind }) => kind === 'drift').map(({ message }) => safe(message));
}

async function confirmAccept({ snapshotHash }: MonitorView): Promise<boolean> {
  if (!canAsk()) {
    throw new InputError(
      `Nothing was accepted. Add --yes${snapshotHash ? `, or --snapshot-hash ${snapshotHash}` : ''}.`,
    );
  }
  return confirm('Accept?');
}

export async function runAccept(name: string, flags: AcceptFlags): Promise<number> {
  const client = new ServiceClient(flags);
  const monitor = await client.requireMonitor(name);
  const output = flags.json ? notice : print;
  const items = itemsOf(flags);
  let after = monitor;
  if (changeLines(monitor).length === 0) {
    output(`${safe(monitor.name)} has no drift to accept.`);
  } else {
    const lines = changeLines(monitor, items, flags.all);
    if (lines.length === 0 && monitor.drift) {
      const changed = driftItems(monitor.drift).flatMap(({ id, part }) => (part === 'clients' ? [] : id));
      throw new InputError(`None of those has changed. These have: ${listNames(changed, 20, String)}.`);
    }
    for (const line of lines) output(line);
    if (monitor.suggestedIgnore.length > 0) {
      output(
        `This keeps changing. To silence just that, give the monitor drift_ignore: ${jsonLine(monitor.suggestedIgnore)}`,
      );
    }
    const { yes, toolsHash, snapshotHash } = flags;
    if (!yes && !toolsHash && !snapshotHash && !(await confirmAccept(monitor))) return EXIT.gateFailed;
    try {
      const seen = toolsHash ? { tools_hash: toolsHash } : { snapshot_hash: snapshotHash ?? monitor.snapshotHash };
      const acceptance = { ...seen, items };
      after = await client.call(`v1/monitors/${monitor.id}/accept`, acceptance);
    } catch (error) {
      if (!(error instanceof ServiceResponseError && error.code === 'conflict')) throw error;
      notice(`Nothing was accepted. ${safe(error.message)}`);
      return EXIT.gateFailed;
    }
    output(`Accepted. ${safe(after.name)} is ${after.state}${after.drift ? ', and other changes remain' : ''}.`);
  }
  if (flags.json) print(jsonLine(after));
  return EXIT.ok;
}
