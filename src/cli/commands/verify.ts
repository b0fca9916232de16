import { type Command, Option } from 'commander';
import { InputError } from '../../base/errors.ts';
import type { VerifyFlags } from '../gate/run-verify.ts';
import { examples, GATE_EXIT_HELP } from '../help.ts';
import {
  addProbeOptions,
  addReportOptions,
  allowStdioOption,
  commaSeparated,
  lockOption,
  repeated,
  splitOperands,
} from '../options.ts';
import { keyOption } from '../remote/options.ts';

const PROBE_OPTIONS = ['url', 'header', 'protocolVersion', 'expect'];

export function register(program: Command): void {
  const command = program
    .command('verify')
    .description('Compare the live servers with the lock file, and fail on drift')
    .usage('[options] [-- command...]')
    .argument('[command...]', "runs in place of the lock's stdio server")
    .addOption(lockOption())
    .option('--url <name=url>', 'check this server at another URL, such as a preview; repeat for more', repeated)
    .option('--only <tools>', 'count only the changes of these tools: a,b', commaSeparated)
    .option('--optional <name>', "ignore this server's outage, but not its drift; repeat for more", commaSeparated)
    .addOption(allowStdioOption())
    .addOption(
      new Option('--service <url>', "read a running service's latest snapshots, and probe nothing").conflicts(
        PROBE_OPTIONS,
      ),
    )
    .addOption(keyOption());
  addProbeOptions(addReportOptions(command))
    .addHelpText(
      'after',
      examples({
        verify: 'Has anything changed since lock?',
        'verify --url docs=https://pr-42.example.com/mcp --format github': "Gate a pull request's preview",
        'verify --only search,fetch --optional wiki': 'Only the tools that you call; wiki may be down',
      }),
    )
    .addHelpText('after', GATE_EXIT_HELP)
    .action(async (operands: string[], flags: VerifyFlags) => {
      const { urls, command: words } = splitOperands(operands);
      if (urls.length > 0) throw new InputError('verify takes its servers from the lock; see --url and --lock.');
      if (flags.service && words.length > 0) throw new InputError('verify --service runs no command.');
      const { runVerify } = await import('../gate/run-verify.ts');
      process.exitCode = await runVerify(words, flags);
    });
}
