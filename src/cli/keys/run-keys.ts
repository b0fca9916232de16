import { resolve } from 'node:path';
import { assertDatabaseExists, isMissingFile, withService } from '../../hosts/node/open-service.ts';
import { createKey, getTenant, listKeys, provisionTenant, revokeKey } from '../../service/accounts.ts';
import { isOperator } from '../../service/context.ts';
import { table } from '../layout.ts';
import { jsonLine, notice, print, safe } from '../terminal.ts';

interface CreateFlags {
  db: string;
  tenant: string;
  plan?: string;
  privateNetwork?: boolean;
  label?: string;
}

const HEADINGS = ['ID', 'TENANT', 'PLAN', 'PRIVATE NETWORK', 'CREATED', 'LABEL'];

export function runCreate({ db, tenant: name, plan, privateNetwork, label }: CreateFlags): Promise<void> {
  const isNew = isMissingFile(db);
  return withService(db, async (service) => {
    // Warn, because running this in the wrong folder creates a key that the running service does not know.
    if (isNew) notice(`Made the database ${safe(resolve(db))}. If your service uses another, name it with --db.`);
    const tenant = await provisionTenant(service, name, { plan, privateNetwork });
    const { id, key } = await createKey(service, tenant, label);
    print(key);
    notice(`Made key ${id} for ${safe(tenant.name)}, on the plan ${tenant.plan}. It is not shown again.`);
  });
}

export async function runList(flags: { db: string; tenant?: string; json?: boolean }): Promise<void> {
  assertDatabaseExists(flags.db);
  const keys = await withService(flags.db, async (service) =>
    listKeys(service, flags.tenant === undefined ? null : await getTenant(service, flags.tenant)),
  );
  const rows = keys.map(({ id, tenant, plan, privateNetwork, createdAt, label }) => {
    const isTrusted = privateNetwork || isOperator({ plan });
    return [id, tenant, plan, isTrusted ? 'yes' : 'no', createdAt.slice(0, 10), label ?? ''].map(safe);
  });
  if (flags.json) for (const key of keys) print(jsonLine(key));
  else if (keys.length > 0) print(table([HEADINGS, ...rows]).join('\n'));
  else notice('There are no keys. Make one with: mcp-lookout keys create --tenant NAME --plan PLAN');
}

export async function runRevoke(id: string, { db }: { db: string }): Promise<void> {
  assertDatabaseExists(db);
  await withService(db, (service) => revokeKey(service, null, id));
  notice('Revoked.');
}
