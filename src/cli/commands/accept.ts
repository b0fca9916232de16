import type { Command } from 'commander';
import { examples } from '../help.ts';
import { commaSeparated } from '../options.ts';
import { keyOption, serviceOption } from '../remote/options.ts';
import type { AcceptFlags } from '../remote/run-accept.ts';

export function register(program: Command): void {
  program
    .command('accept')
    .description("Show a monitor's drift on a running service, and make it the baseline")
    .argument('<monitor>', 'its name or id')
    .option('--tools <names>', 'accept only the changes of these tools: a,b', commaSeparated)
    .option('--tools-hash <hash>', 'accept without asking, if the tools are still those that you looked at')
    .option('-y, --yes', 'accept whatever is shown without asking')
    .option('--json', 'print the monitor afterwards')
    .addOption(serviceOption())
    .addOption(keyOption())
    .addHelpText(
      'after',
      examples({
        'accept docs': 'Look at the drift, then decide',
        'accept docs --tools search --yes': 'Accept the changes of one tool',
      }),
    )
    .action(async (name: string, flags: AcceptFlags) => {
      process.exitCode = await (await import('../remote/run-accept.ts')).runAccept(name, flags);
    });
}
