import type { Command } from 'commander';
import { dbOption } from '../env-options.ts';
import { examples } from '../help.ts';

const runners = (): Promise<typeof import('../keys/run-keys.ts')> => import('../keys/run-keys.ts');

export function register(program: Command): void {
  const keys = program
    .command('keys')
    .description("Make, list and revoke the service's API keys")
    .addHelpText('after', examples({ 'keys create --tenant acme --plan pro': 'Print a new key for the tenant acme' }));
  keys
    .command('create')
    .description('Print a new key, and make its tenant if there is none')
    .requiredOption('--tenant <name>', 'who owns the key')
    .option('--plan <plan>', 'free, pro or unlimited; a new tenant is on free, and the one named default on unlimited')
    .option('--private-network', 'let the tenant reach the ranges of --allow-private')
    .option('--label <text>', 'what the key is for')
    .addOption(dbOption())
    .action(async (flags) => (await runners()).runCreate(flags));
  keys
    .command('list')
    .description('List keys by id')
    .option('--tenant <name>', 'only those of this tenant')
    .option('--json', 'one JSON object a line')
    .addOption(dbOption())
    .action(async (flags) => (await runners()).runList(flags));
  keys
    .command('revoke')
    .description('Revoke a key at once')
    .argument('<id>', 'the id from `keys list`, or the key')
    .addOption(dbOption())
    .action(async (id, flags) => (await runners()).runRevoke(id, flags));
}
