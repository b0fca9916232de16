import { type Command, Option } from 'commander';
import { examples } from '../help.ts';
import { keyOption, labelOption, serviceOption } from '../remote/options.ts';
import type { MonitorsFlags } from '../remote/run-monitors.ts';

export function register(program: Command): void {
  program
    .command('monitors')
    .description('List the monitors of a running service')
    .argument('[search]', 'part of a name or host')
    .addOption(new Option('--state <state>', 'only these').choices(['up', 'degraded', 'down', 'pending', 'paused']))
    .addOption(labelOption())
    .option('--json', 'one JSON object a line')
    .addOption(serviceOption())
    .addOption(keyOption())
    .addHelpText(
      'after',
      examples({ 'monitors --state down': 'What is down?', 'monitors --label team:payments': "One team's monitors" }),
    )
    .action(async (search: string | undefined, flags: MonitorsFlags) =>
      (await import('../remote/run-monitors.ts')).runMonitors(search, flags),
    );
}
