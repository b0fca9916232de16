import type { Command } from 'commander';
import { examples, GATE_EXIT_HELP } from '../help.ts';
import { addProbeOptions, addReportOptions, type ProbeFlags, type ReportFlags } from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('Show how two tool lists differ, and whether that breaks callers')
    .argument('<before>', 'a URL, or a JSON file: a tool list, a tools/list reply, or check --json --tools output')
    .argument('<after>', 'the same; - is standard input');
  addProbeOptions(addReportOptions(command))
    .addHelpText(
      'after',
      examples({
        'diff before.json mcp.example.com/mcp': 'What changed since the list was saved?',
        'diff mcp.example.com/mcp http://localhost:3000/mcp --format markdown': 'Production against a branch',
        'diff v1.json v2.json --fail-on breaking': 'Let risky changes pass',
      }),
    )
    .addHelpText('after', GATE_EXIT_HELP)
    .action(async (before: string, after: string, flags: ProbeFlags & ReportFlags) => {
      const { runDiff } = await import('../gate/run-diff.ts');
      process.exitCode = await runDiff(before, after, flags);
    });
}
