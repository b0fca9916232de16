import type { Command } from 'commander';
import type { LockFlags } from '../gate/lock-plan.ts';
import { examples } from '../help.ts';
import {
  addOverrideOptions,
  addTargetOptions,
  allOption,
  ignoreOption,
  lockOption,
  repeated,
  splitOperands,
} from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('lock')
    .description('Record what servers expose in a lock file, for verify to compare with');
  addOverrideOptions(addTargetOptions(command))
    .option('--update <name>', 'renew only this server; repeat for more', repeated)
    .option('--remove <name>', 'take this server out of the lock; repeat for more', repeated)
    .addOption(ignoreOption('from now on, do not compare this in the servers being locked'))
    .option('--unignore <glob>', 'compare it again; repeat for more', repeated)
    .addOption(allOption())
    .addOption(lockOption())
    .option('--json', 'print one JSON object a line for each server')
    .addHelpText(
      'after',
      examples({
        'lock --from .mcp.json': 'Every server in a config; the lock points at the file and copies no secret',
        'lock docs=https://mcp.example.com/mcp': 'Add one server, under a name',
        'lock --update docs': "Accept one server's changes",
        'lock --update docs --ignore resources': "Stop comparing one server's resources",
        lock: 'Accept the changes of all',
      }),
    )
    .action(async (operands: string[], flags: LockFlags) => {
      const { runLock } = await import('../gate/run-lock.ts');
      process.exitCode = await runLock(splitOperands(operands), flags);
    });
}
