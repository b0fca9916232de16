import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { Admission } from '../../net/admission.ts';
import { BytePool } from '../../net/byte-pool.ts';
import { HostSemaphore } from '../../net/host-semaphore.ts';
import { POOL_BYTES, REQUESTS_PER_HOST, type Service } from '../../service/context.ts';
import { ServiceError } from '../../service/errors.ts';
import { storedLocations } from '../../service/locations/table.ts';
import { assertSameSecret, hasSecret } from '../../service/startup.ts';
import { storedPlans } from '../../service/stored-plans.ts';
import { Database } from '../../store/database.ts';
import { type Driver, StoreError } from '../../store/driver.ts';
import { migrate } from '../../store/migrations.ts';
import { createLogger } from './logger.ts';
import { ReferenceHostCheck } from './network/connectivity.ts';
import { createNodeNetwork } from './network/network.ts';
import { tlsProblem } from './network/secure-context.ts';
import { sha256 } from './sha256.ts';
import { loadSecretFile } from './storage/secret-file.ts';
import { createSecrets } from './storage/secrets.ts';

const NO_PASSWORD = 'it wants a password. Put that in the URL or in PGPASSWORD.';

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

export function isMissingFile(location: string): boolean {
  return !isPostgres(location) && !existsSync(location);
}

export function assertDatabaseExists(location: string): void {
  if (isMissingFile(location)) {
    throw new InputError(`There is no database at ${location}. Name it with --db or LOOKOUT_DB.`);
  }
}

async function connect(location: string): Promise<Driver> {
  if (isPostgres(location)) return new (await import('./storage/postgres.ts')).PostgresDriver(location);
  if (location.includes('://')) throw new InputError('--db takes the path of a SQLite file or a postgres:// URL.');
  mkdirSync(dirname(location), { recursive: true });
  return new (await import('./storage/sqlite.ts')).SqliteDriver(location);
}

async function findSecret(location: string, db: Database): Promise<string> {
  const given = process.env.LOOKOUT_SECRET?.trim();
  if (given) return given;
  if (isPostgres(location)) {
    throw new InputError('With PostgreSQL, set LOOKOUT_SECRET to the same long random text on every node.');
  }
  return location === ':memory:' ? randomUUID() : loadSecretFile(location, await hasSecret({ db }));
}

/** Opens and migrates the database at a path or `postgres://` URL. The caller closes `service.db`. */
export async function openService(location: string, parts: Partial<Service> = {}): Promise<Service> {
  let db: Database | undefined;
  try {
    db = new Database(await connect(location));
    await migrate(db);
    const secrets = createSecrets(await findSecret(location, db));
    await assertSameSecret({ db, secrets });
    const log = parts.log ?? createLogger('warn', 2);
    return {
      db,
      secrets,
      now: Date.now,
      network: createNodeNetwork(),
      sha256,
      log,
      connectivity: new ReferenceHostCheck(log),
      admission: new Admission(),
      semaphore: new HostSemaphore(REQUESTS_PER_HOST),
      pool: new BytePool(POOL_BYTES),
      plans: await storedPlans(db),
      locations: await storedLocations({ db, secrets }),
      healthTimeoutMs: 500,
      privateRanges: [],
      publicUrl: 'http://localhost',
      unsupported({ tls }): Record<string, string> {
        const problem = tls && tlsProblem(tls);
        return problem ? { tls: problem } : {};
      },
      ...parts,
    };
  } catch (error) {
    await db?.close().catch(() => {});
    if (error instanceof InputError) throw error;
    const { message, cause } = error as Error & { cause?: { code?: string } };
    const reason = message.includes('client password must be') ? NO_PASSWORD : message || cause?.code;
    // A PostgreSQL URL holds a password.
    throw new InputError(`Cannot open ${isPostgres(location) ? 'the PostgreSQL database' : location}: ${reason}`);
  }
}

/** For a command that does one thing with the store. */
export async function withService<Result>(
  location: string,
  work: (service: Service) => Promise<Result>,
): Promise<Result> {
  const service = await openService(location);
  try {
    return await work(service);
  } catch (error) {
    throw error instanceof ServiceError || error instanceof StoreError ? new InputError(error.message) : error;
  } finally {
    await service.db.close();
  }
}
