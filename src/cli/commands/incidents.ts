import { type Command, Option } from 'commander';
import { INCIDENT_KINDS } from '../../health/events.ts';
import { wholeNumber } from '../env-options.ts';
import { examples } from '../help.ts';
import { keyOption, labelOption, serviceOption } from '../remote/options.ts';
import type { IncidentsFlags } from '../remote/run-incidents.ts';

export function register(program: Command): void {
  program
    .command('incidents')
    .description('List the incidents of a running service, newest first')
    .argument('[monitor]', 'only those of this monitor: its name or id')
    .option('--open', 'only those that have not ended')
    .addOption(new Option('--kind <kind>', 'only this kind').choices(INCIDENT_KINDS))
    .addOption(labelOption())
    .addOption(
      new Option('--limit <number>', 'at most this many; 0 for all').default(50).argParser(wholeNumber(1_000_000)),
    )
    .option('--json', 'one JSON object a line')
    .addOption(serviceOption())
    .addOption(keyOption())
    .addHelpText(
      'after',
      examples({
        'incidents --open --label team:payments': 'What needs my team now?',
        'incidents docs': "One monitor's history",
      }),
    )
    .action(async (name: string | undefined, flags: IncidentsFlags) =>
      (await import('../remote/run-incidents.ts')).runIncidents(name, flags),
    );
}
