import { type Command, Option } from 'commander';
import { envOption, wholeNumber } from '../env-options.ts';
import { examples } from '../help.ts';
import type { LoginFlags } from '../oauth/run-login.ts';
import { addTlsOptions, headerOption } from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('login')
    .description('Authorize with a server through OAuth, for check, connect, lock, verify and diff')
    .argument('<url>', 'the endpoint, https if it has no scheme')
    .option('--client-id <id>', 'a client that was registered beforehand, or the URL of its metadata document')
    .addOption(envOption('--client-secret <secret>', "that client's secret"))
    .option('--scope <scopes>', 'ask for these, separated by spaces, in place of those that the server names')
    .option('--issuer <url>', 'go on only with this issuer; needed if it has changed since the last login')
    .addOption(
      new Option('--port <port>', 'come back to http://127.0.0.1:PORT/callback')
        .argParser(wholeNumber(65_535))
        .default(0, 'any free one'),
    )
    .option('--no-browser', 'only print the link')
    .option('-y, --yes', 'go on without asking')
    .addOption(headerOption());
  addTlsOptions(command)
    .addHelpText(
      'after',
      examples({
        'login mcp.example.com/mcp': 'Register a client and open the browser',
        'login mcp.example.com/mcp --client-id abc --port 8976': 'With a client of your own',
      }),
    )
    .addHelpText('after', '\nExit status: 0 authorized, 2 bad input, 3 a server failed, 4 refused.')
    .action(async (url: string, flags: LoginFlags) => {
      process.exitCode = await (await import('../oauth/run-login.ts')).runLogin(url, flags);
    });
}
