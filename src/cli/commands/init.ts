import type { Command } from 'commander';
import { CONFIG_FILE } from '../../hosts/node/settings.ts';
import { examples } from '../help.ts';
import type { InitFlags } from '../init/run-init.ts';
import { repeated } from '../options.ts';

export function register(program: Command): void {
  program
    .command('init')
    .description(`Write ${CONFIG_FILE} from the MCP configs of your editors and agents`)
    .option('--from <file>', "a client's config, in place of those in the usual places; repeat for more", repeated)
    .option('-o, --output <file>', 'where to write; - for standard output', CONFIG_FILE)
    .option('--force', 'replace the file if it exists')
    .option('--no-check', 'do not ask the servers whether they need authorization or redirect')
    .addHelpText(
      'after',
      examples({
        init: 'Every remote server that your clients know',
        'init --from .vscode/mcp.json --output -': 'Only those of one file, printed',
      }),
    )
    .action(async (flags: InitFlags) => (await import('../init/run-init.ts')).runInit(flags));
}
