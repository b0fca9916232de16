import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { InputError } from '../base/errors.ts';
import { COMMANDS } from './commands.ts';
import { EXIT } from './exit-status.ts';
import { examples } from './help.ts';
import { errorColors, notice, safeLines } from './terminal.ts';

async function run(args: string[]): Promise<void> {
  const program = new Command('mcp-lookout')
    .description('Is this MCP server alive, what does it expose, and did a change break its callers?')
    .version(version)
    .showHelpAfterError('Add --help to see the options and examples.')
    .configureOutput({ outputError: (text, write) => write(safeLines(text)) })
    .exitOverride()
    .addHelpText(
      'after',
      examples({
        'check https://mcp.example.com/mcp': 'Is it alive, and what does it expose?',
        'lock --from .mcp.json': 'Record the tools that your agents rely on',
        verify: 'Fail if a change breaks them',
      }),
    );
  const commands = Object.entries(COMMANDS).flatMap(([heading, group]) =>
    Object.entries(group).map(([name, load]) => ({ heading, name, load })),
  );
  const named = commands.find(({ name }) => name === args[0]);
  for (const { heading, load } of named ? [named] : commands) (await load()).register(program.commandsGroup(heading));
  program.commandsGroup('Help:').helpCommand(true);
  await program.parseAsync(args, { from: 'user' });
}

// A closed pipe (`| head`) is not an error, and the process must live on to close its open MCP sessions.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

try {
  await run(process.argv.slice(2));
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
  } else if (error instanceof InputError) {
    notice(`${errorColors.red('error:')} ${safeLines(error.message)}`);
    process.exitCode = EXIT.badInput;
  } else {
    throw error;
  }
}
