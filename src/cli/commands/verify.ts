import { type Command, Option } from 'commander';
import { InputError } from '../../base/errors.ts';
import { envOption } from '../env-options.ts';
import type { VerifyFlags } from '../gate/run-verify.ts';
import { examples, GATE_EXIT_HELP } from '../help.ts';
import {
  addCallOptions,
  addOverrideOptions,
  addProbeOptions,
  addReportOptions,
  allowStdioOption,
  lockOption,
  repeated,
  splitOperands,
} from '../options.ts';

const PROBE_OPTIONS = ['url', 'header', 'protocolVersion', 'expect', 'call', 'cert'];

export function register(program: Command): void {
  const command = program
    .command('verify')
    .description('Compare the live servers with the lock file, and fail on drift')
    .usage('[options] [-- command...]')
    .argument('[command...]', "runs in place of the lock's stdio server")
    .addOption(lockOption())
    .option('--optional <name>', "ignore this server's outage, but not its drift; repeat for more", repeated)
    .addOption(allowStdioOption())
    .addOption(
      new Option('--service <url>', "read a running service's latest snapshots, and probe nothing").conflicts(
        PROBE_OPTIONS,
      ),
    );
  const keyOption = envOption(
    '--key <key>',
    "with --service, its API key; with --cert, the file of that certificate's key",
  );
  addProbeOptions(addCallOptions(addReportOptions(addOverrideOptions(command))), keyOption)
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
      // The variable holds an API key, and never names a file.
      const key = flags.service || command.getOptionValueSource('key') === 'cli' ? flags.key : undefined;
      process.exitCode = await runVerify(words, { ...flags, key });
    });
}
