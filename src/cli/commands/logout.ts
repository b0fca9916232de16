import type { Command } from 'commander';
import { examples } from '../help.ts';
import { insecureOption } from '../options.ts';

export function register(program: Command): void {
  program
    .command('logout')
    .description('Remove and revoke the grant that login stored')
    .argument('<url>', 'the endpoint, https if it has no scheme')
    .addOption(insecureOption())
    .addHelpText('after', examples({ 'logout mcp.example.com/mcp': 'Check it without credentials from now on' }))
    .action(async (url: string, flags: { insecure?: boolean }) => {
      await (await import('../oauth/run-login.ts')).runLogout(url, flags);
    });
}
