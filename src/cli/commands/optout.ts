import type { Command } from 'commander';
import { dbOption } from '../env-options.ts';
import { examples } from '../help.ts';

const runners = (): Promise<typeof import('../crawl/run-optout.ts')> => import('../crawl/run-optout.ts');

export function register(program: Command): void {
  const optout = program
    .command('optout')
    .description('Keep the crawler and callers without a key away from a host name')
    .addHelpText('after', examples({ 'optout add mcp.example.com': 'Also while the crawler runs' }));
  optout
    .command('add')
    .description('Never visit these host names again')
    .argument('<host...>', 'a host name, or a URL on it; its subdomains are other hosts')
    .addOption(dbOption())
    .action(async (hosts, flags) => (await runners()).runAdd(hosts, flags));
  optout
    .command('remove')
    .description('Take an opt-out back')
    .argument('<host>')
    .addOption(dbOption())
    .action(async (host, flags) => (await runners()).runRemove(host, flags));
  optout
    .command('list')
    .description('List the hosts that have opted out, and since when')
    .argument('[host]', 'only this one')
    .option('--json', 'one JSON object a line')
    .addOption(dbOption())
    .action(async (host, flags) => (await runners()).runList(host, flags));
}
