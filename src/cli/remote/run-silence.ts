import { InputError } from '../../base/errors.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { commandLine, shellWord } from '../shell.ts';
import { jsonLine, print, safe } from '../terminal.ts';
import { ServiceClient } from './client.ts';
import { utcMinute } from './format.ts';
import type { ServiceFlags } from './options.ts';

export interface SilenceFlags extends ServiceFlags {
  end?: boolean;
  json?: boolean;
}

function describeSilence(before: MonitorView, { name, state, silencedUntil, inMaintenance }: MonitorView): string {
  if (silencedUntil) return `${name} is silenced until ${utcMinute(silencedUntil)}. It is ${state}.`;
  const outcome = before.silencedUntil ? `The silence of ${name} has ended.` : `${name} was not silenced.`;
  return inMaintenance ? `${outcome} A maintenance window still holds back its alerts.` : outcome;
}

export async function runSilence(name: string, duration: string | undefined, flags: SilenceFlags): Promise<void> {
  if (flags.end && duration) throw new InputError('Give a duration or --end, and not both.');
  if (!flags.end && (!duration || /^\d+$/.test(duration))) {
    const example = commandLine('silence', shellWord(name), `${duration ?? 30}m`);
    throw new InputError(`Give a duration with its unit, as in: ${example}`);
  }
  const client = new ServiceClient(flags);
  const monitor = await client.requireMonitor(name);
  const path = `v1/monitors/${monitor.id}/silence`;
  const after = await (flags.end
    ? client.call<MonitorView>(path, undefined, 'DELETE')
    : client.call<MonitorView>(path, { for: duration }));
  print(flags.json ? jsonLine(after) : safe(describeSilence(monitor, after)));
}
