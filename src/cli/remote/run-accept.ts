import { InputError } from '../../base/errors.ts';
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
  toolsHash?: string;
  yes?: boolean;
  json?: boolean;
}

function changeLines({ drift, openIncidents }: MonitorView, tools: string[] | undefined): string[] {
  if (drift) return driftLines(tools ? narrowDrift(drift, (name) => tools.includes(name)) : drift);
  // A change to the server's authorization is drift, even though no tool has changed.
  return openIncidents.filter(({ kind }) => kind === 'drift').map(({ message }) => safe(message));
}

async function confirmAccept({ toolsHash }: MonitorView): Promise<boolean> {
  if (!canAsk()) {
    throw new InputError(`Nothing was accepted. Add --yes${toolsHash ? `, or --tools-hash ${toolsHash}` : ''}.`);
  }
  return confirm('Accept?');
}

export async function runAccept(name: string, flags: AcceptFlags): Promise<number> {
  const client = new ServiceClient(flags);
  const monitor = await client.monitor(name);
  if (!monitor) throw new InputError(`There is no monitor named ${name}.`);
  const output = flags.json ? notice : print;
  let after = monitor;
  if (changeLines(monitor, undefined).length === 0) {
    output(`${safe(monitor.name)} has no drift to accept.`);
  } else {
    for (const line of changeLines(monitor, flags.tools)) output(line);
    if (!flags.yes && !flags.toolsHash && !(await confirmAccept(monitor))) return EXIT.gateFailed;
    try {
      const acceptance = { tools_hash: flags.toolsHash ?? monitor.toolsHash, tools: flags.tools };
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
