import type { Command } from 'commander';
import { examples } from '../help.ts';
import { addTlsOptions, type TlsFlags } from '../options.ts';

export function register(program: Command): void {
  const command = program
    .command('logout')
    .description('Remove and revoke the grant that login stored')
    .argument('<url>', 'the endpoint, https if it has no scheme');
  addTlsOptions(command)
    .addHelpText('after', examples({ 'logout mcp.example.com/mcp': 'Check it without credentials from now on' }))
    .action(async (url: string, flags: TlsFlags) => {
      await (await import('../oauth/run-login.ts')).runLogout(url, flags);
    });
}
