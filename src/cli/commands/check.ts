import type { Command } from 'commander';
import type { CheckFlags } from '../check/run-check.ts';
import { examples } from '../help.ts';
import { addCallOptions, addTargetOptions, splitOperands } from '../options.ts';

export function register(program: Command): void {
  const command = program.command('check').description('Tell whether MCP servers are alive, and what they expose');
  addCallOptions(addTargetOptions(command))
    .option('--tools', 'list the tools, prompts, resources and instructions')
    .option('--json', 'print one JSON object a line for each server, in the order given')
    .addHelpText(
      'after',
      examples({
        'check mcp.example.com/mcp': 'One server',
        'check mcp.example.com/mcp -H "Authorization: Bearer $TOKEN" --expect search': 'With a token; must list a tool',
        'check mcp.example.com/mcp --call \'search={"query":"report"}\'': 'Prove that a tool works',
        'check --from .cursor/mcp.json': "Every server in your editor's config",
        'check -- node server.js': 'A stdio server',
        'check mcp.example.com/mcp --json --tools > before.json': 'Save the tools, to diff them later',
      }),
    )
    .addHelpText('after', '\nExit status: 0 up, 2 bad input, 3 down or degraded, 4 auth_required or inconclusive.')
    .action(async (operands: string[], flags: CheckFlags) => {
      const { runCheck } = await import('../check/run-check.ts');
      process.exitCode = await runCheck(splitOperands(operands), flags);
    });
}
