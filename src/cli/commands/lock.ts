import type { Command } from 'commander';
import type { LockFlags } from '../gate/run-lock.ts';
import { examples } from '../help.ts';
import { addTargetOptions, commaSeparated, lockOption, splitOperands } from '../options.ts';

export function register(program: Command): void {
  addTargetOptions(
    program.command('lock').description("Record servers' tools in a lock file, for verify to compare with"),
  )
    .option('--update <name>', 'renew only this server; repeat for more', commaSeparated)
    .option('--remove <name>', 'take this server out of the lock; repeat for more', commaSeparated)
    .addOption(lockOption())
    .option('--json', 'print one JSON object a line for each server')
    .addHelpText(
      'after',
      examples({
        'lock --from .mcp.json': 'Every server in a config; the lock points at the file and copies no secret',
        'lock docs=https://mcp.example.com/mcp': 'Add one server, under a name',
        'lock --update docs': "Accept one server's changes",
        lock: 'Accept the changes of all',
      }),
    )
    .action(async (operands: string[], flags: LockFlags) => {
      const { runLock } = await import('../gate/run-lock.ts');
      process.exitCode = await runLock(splitOperands(operands), flags);
    });
}
