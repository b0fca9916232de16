import type { Command } from 'commander';
import type * as accounts from '../../../service/accounts.ts';
import type { Service } from '../../../service/context.ts';
import { dbOption } from '../env-options.ts';
import { examples } from '../help.ts';
import { table } from '../layout.ts';
import { jsonLine, notice, print, safe } from '../terminal.ts';

type Work = (service: Service, useCases: typeof accounts) => Promise<void>;

async function withAccounts(db: string, mayCreate: boolean, work: Work): Promise<void> {
  const { assertDatabaseExists, withService } = await import('../../node/open-service.ts');
  const useCases = await import('../../../service/accounts.ts');
  if (!mayCreate) assertDatabaseExists(db);
  await withService(db, (service) => work(service, useCases));
}

interface CreateOptions {
  db: string;
  tenant: string;
  plan?: string;
  privateNetwork?: boolean;
  label?: string;
}

function create({ db, tenant: name, plan, privateNetwork, label }: CreateOptions): Promise<void> {
  return withAccounts(db, true, async (service, { provisionTenant, createKey }) => {
    const tenant = await provisionTenant(service, name, { plan, privateNetwork });
    const { id, key } = await createKey(service, tenant, label);
    print(key);
    notice(`Made key ${id} for ${safe(tenant.name)}, on the plan ${tenant.plan}. It is not shown again.`);
  });
}

function list({ db, tenant, json }: { db: string; tenant?: string; json?: boolean }): Promise<void> {
  return withAccounts(db, false, async (service, { getTenant, listKeys }) => {
    const keys = await listKeys(service, tenant === undefined ? null : await getTenant(service, tenant));
    if (json) for (const key of keys) print(jsonLine(key));
    else if (keys.length === 0)
      notice('There are no keys. Make one with: mcp-lookout keys create --tenant NAME --plan PLAN');
    else {
      const rows = [
        ['ID', 'TENANT', 'PLAN', 'PRIVATE NETWORK', 'CREATED', 'LABEL'],
        ...keys.map((key) => [
          key.id,
          key.tenant,
          key.plan,
          key.privateNetwork || key.plan === 'unlimited' ? 'yes' : 'no',
          key.createdAt.slice(0, 10),
          key.label ?? '',
        ]),
      ];
      print(table(rows.map((row) => row.map(safe))).join('\n'));
    }
  });
}

function revoke(id: string, { db }: { db: string }): Promise<void> {
  return withAccounts(db, false, async (service, { revokeKey }) => {
    await revokeKey(service, null, id);
    notice('Revoked.');
  });
}

export function register(program: Command): void {
  const keys = program
    .command('keys')
    .description("Make, list and revoke the service's API keys")
    .addHelpText('after', examples({ 'keys create --tenant acme --plan pro': 'Print a new key for the tenant acme' }));
  keys
    .command('create')
    .description('Print a new key, and make its tenant if there is none')
    .requiredOption('--tenant <name>', 'who owns the key')
    .option('--plan <plan>', "the tenant's plan: free (for a new tenant, the default), pro or unlimited")
    .option('--private-network', 'let the tenant reach the ranges of --allow-private')
    .option('--label <text>', 'what the key is for')
    .addOption(dbOption())
    .action(create);
  keys
    .command('list')
    .description('List keys by id')
    .option('--tenant <name>', 'only those of this tenant')
    .option('--json', 'one JSON object a line')
    .addOption(dbOption())
    .action(list);
  keys
    .command('revoke')
    .description('Revoke a key at once')
    .argument('<id>', 'the id from `keys list`, or the key')
    .addOption(dbOption())
    .action(revoke);
}
