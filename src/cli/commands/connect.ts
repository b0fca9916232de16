import type { Command } from 'commander';
import { CLIENT_IDS } from '../../compat/vocabulary.ts';
import type { ConnectFlags } from '../connect/run-connect.ts';
import { examples } from '../help.ts';
import {
  addTlsOptions,
  commaSeparated,
  headerOption,
  splitOperands,
  timeoutOption,
  verboseOption,
} from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('connect')
    .description('Tell which clients a server will work in, and how to set each one up')
    .usage('[options] [url] [-- command...]')
    .argument('[url...]', 'an endpoint, https if it has no scheme')
    .option('--client <ids>', `judge only these, and show their setup: ${CLIENT_IDS.join(', ')}`, commaSeparated)
    .addOption(headerOption())
    .addOption(timeoutOption());
  addTlsOptions(command)
    .addOption(verboseOption())
    .option('--json', 'print one JSON object')
    .addHelpText(
      'after',
      examples({
        'connect mcp.example.com/mcp': 'Every client',
        'connect mcp.example.com/mcp --client claude-code': 'One client, with the command that adds the server',
        'connect mcp.example.com/mcp -H "Authorization: Bearer $TOKEN"': 'Judge the tools behind a token too',
        'connect -- node server.js': 'A stdio server',
        'connect http://localhost:3000/mcp --client codex,vscode --json': 'A gate before a release',
      }),
    )
    .addHelpText(
      'after',
      '\nExit status: 0 no client fails, 1 one does, 2 bad input, 3 down or degraded, 4 auth_required or inconclusive.',
    )
    .action(async (operands: string[], flags: ConnectFlags) => {
      const { runConnect } = await import('../connect/run-connect.ts');
      process.exitCode = await runConnect(splitOperands(operands), flags);
    });
}
