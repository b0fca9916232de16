import { type Command, Option } from 'commander';
import { parseRanges } from '../../net/address.ts';
import { contactOption, registryOption } from '../crawl/options.ts';
import type { CrawlOptions } from '../crawl/run-crawl.ts';
import { dbOption, envOption, wholeNumber } from '../env-options.ts';
import { examples } from '../help.ts';
import { publicUrl } from '../url-arguments.ts';

export function register(program: Command): void {
  program
    .command('crawl')
    .description('Read the MCP Registry, visit the endpoints that are due, and exit')
    .addOption(contactOption().makeOptionMandatory())
    .addOption(registryOption())
    .addOption(dbOption())
    .addOption(
      envOption('--public-url <url>', 'where the service is reached: the User-Agent links to its /bot').argParser(
        publicUrl,
      ),
    )
    // Ignores LOOKOUT_ALLOW_PRIVATE: those ranges are for the service's tenants, not for URLs in a registry.
    .addOption(new Option('--allow-private <cidr,…>', 'private ranges to visit, over http too').argParser(parseRanges))
    .addOption(new Option('--concurrency <hosts>', 'hosts visited at once').argParser(wholeNumber(2000)).default(64))
    .option('--full', 'read the whole registry, and not only what changed')
    .option('--json', 'print the summary as one JSON object')
    .addHelpText(
      'after',
      examples({
        'crawl --contact crawler@example.com': 'Fill the directory that `serve` shows',
        'crawl --contact it@example.com --registry http://10.0.0.5 --allow-private 10.0.0.0/8': 'A private registry',
      }),
    )
    .action(async (options: CrawlOptions) => (await import('../crawl/run-crawl.ts')).runCrawl(options));
}
