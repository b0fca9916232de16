import type { Command } from 'commander';
import type { DiffFlags } from '../gate/run-diff.ts';
import { examples, GATE_EXIT_HELP } from '../help.ts';
import { addProbeOptions, addReportOptions, ignoreOption, splitOperands } from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('Show how two versions of a server differ, and whether that breaks callers')
    .usage('[options] <before> <after | -- command...>')
    .argument('<before>', 'a URL, or a JSON file: a tool list, a tools/list reply, or check --json --tools output')
    .argument('<after...>', 'the same, or a stdio server after --; - is standard input')
    .addOption(ignoreOption('do not compare this'));
  addProbeOptions(addReportOptions(command))
    .addHelpText(
      'after',
      examples({
        'diff before.json mcp.example.com/mcp': 'What changed since the list was saved?',
        'diff mcp.example.com/mcp http://localhost:3000/mcp --format markdown': 'Production against a branch',
        'diff v1.json v2.json --fail-on breaking': 'Let risky changes and text changes pass',
        'diff released.json -- node server.js': 'The last release against your stdio server',
      }),
    )
    .addHelpText('after', GATE_EXIT_HELP)
    .action(async (before: string, after: string[], flags: DiffFlags) => {
      const { runDiff } = await import('../gate/run-diff.ts');
      process.exitCode = await runDiff(splitOperands([before, ...after]), flags);
    });
}
