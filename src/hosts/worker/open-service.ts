import { InputError } from '../../base/errors.ts';
import type { Service } from '../../service/context.ts';
import { plansWith } from '../../service/plan-table.ts';
import { assertSameSecret } from '../../service/startup.ts';
import { Database } from '../../store/database.ts';
import { MIGRATIONS, schemaVersion } from '../../store/migrations.ts';
import { sha256 } from '../node/sha256.ts';
import { createSecrets } from '../node/storage/secrets.ts';
import { D1Driver } from './d1.ts';
import { invocation } from './invocation.ts';
import { createLogger } from './logger.ts';
import { fetchNetwork } from './network.ts';
import { RetryingDriver } from './retrying-driver.ts';
import { type Env, unsupportedOnWorker, type WorkerSettings } from './settings.ts';

/** Wrangler keeps its own record of migrations, so the Worker applies none itself. */
async function assertMigrated(db: Database): Promise<void> {
  const version = await schemaVersion(db).catch((error: Error) => {
    if (error.message.includes('no such table')) return 0;
    throw error;
  });
  if (version < MIGRATIONS.length) {
    throw new InputError(
      'The database lacks a migration. Run wrangler d1 migrations apply DB, with --remote or --local.',
    );
  }
}

export async function openService(env: Env, settings: WorkerSettings): Promise<Service> {
  const db = new Database(new RetryingDriver(new D1Driver(env.DB, () => invocation().countQuery())));
  const secrets = createSecrets(settings.LOOKOUT_SECRET);
  await assertMigrated(db);
  await assertSameSecret({ db, secrets });
  return {
    db,
    secrets,
    now: Date.now,
    network: fetchNetwork,
    sha256,
    log: createLogger(settings.LOOKOUT_LOG_LEVEL),
    get semaphore() {
      return invocation().semaphore;
    },
    plans: plansWith(settings.LOOKOUT_PLANS),
    locations: settings.LOOKOUT_LOCATIONS,
    privateRanges: [],
    publicUrl: settings.LOOKOUT_PUBLIC_URL,
    unsupported: unsupportedOnWorker,
  };
}
