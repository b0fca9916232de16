import type { Command } from 'commander';
import { examples } from '../help.ts';
import { keyOption, serviceOption } from '../remote/options.ts';
import type { SilenceFlags } from '../remote/run-silence.ts';

export function register(program: Command): void {
  program
    .command('silence')
    .description("Hold back a monitor's alerts for a while, starting now")
    .argument('<monitor>', 'its name or id')
    .argument('[duration]', 'such as 30m, 2h or 1d')
    .option('--end', 'end its silence')
    .option('--json', 'print the monitor afterwards')
    .addOption(serviceOption())
    .addOption(keyOption())
    .addHelpText('after', examples({ 'silence docs 30m': 'While you deploy', 'silence docs --end': 'Alert again' }))
    .action(async (name: string, duration: string | undefined, flags: SilenceFlags) =>
      (await import('../remote/run-silence.ts')).runSilence(name, duration, flags),
    );
}
