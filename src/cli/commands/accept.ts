import { type Command, Option } from 'commander';
import { examples } from '../help.ts';
import { allOption, commaSeparated, repeated } from '../options.ts';
import { keyOption, serviceOption } from '../remote/options.ts';
import type { AcceptFlags } from '../remote/run-accept.ts';

export function register(program: Command): void {
  program
    .command('accept')
    .description("Show a monitor's drift on a running service, and make it the baseline")
    .argument('<monitor>', 'its name or id')
    .option('--tools <names>', 'accept only the changes of these tools: a,b', commaSeparated)
    .option('--item <id>', 'accept only this, such as prompts:triage or instructions; repeat for more', repeated)
    .option('--snapshot-hash <hash>', 'accept without asking, if the server still lists what you looked at')
    .addOption(new Option('--tools-hash <hash>', 'the same, by the hash of the tools').conflicts('snapshotHash'))
    .addOption(allOption())
    .option('-y, --yes', 'accept whatever is shown without asking')
    .option('--json', 'print the monitor afterwards')
    .addOption(serviceOption())
    .addOption(keyOption())
    .addHelpText(
      'after',
      examples({
        'accept docs': 'Look at the drift, then decide',
        'accept docs --tools search --yes': 'Accept the changes of one tool',
        'accept docs --item instructions': 'Accept only the new instructions',
      }),
    )
    .action(async (name: string, flags: AcceptFlags) => {
      process.exitCode = await (await import('../remote/run-accept.ts')).runAccept(name, flags);
    });
}
