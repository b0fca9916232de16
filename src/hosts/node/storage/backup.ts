import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import Libsql from 'libsql';
import { InputError } from '../../../base/errors.ts';
import { assertDatabaseExists, isPostgres } from '../open-service.ts';
import { secretPath } from './secret-file.ts';

function assertReplaceable(source: string, target: string, force: boolean): void {
  const taken = [target, secretPath(target)].find((path) => existsSync(path));
  if (!taken) return;
  const ownFiles = ['', '-wal', '-shm', secretPath('')].map((suffix) => realpathSync(source) + suffix);
  if (ownFiles.includes(realpathSync(taken))) {
    throw new InputError(`${target} is part of the database itself.`);
  }
  if (!force) throw new InputError(`${taken} exists. Add --force to replace it.`);
}

/** The copy appears whole or not at all. Returns where the secret was copied, if it is kept in a file. */
export function backUp(source: string, target: string, force: boolean): string | null {
  if (isPostgres(source)) throw new InputError('backup copies a SQLite store. For PostgreSQL, use pg_dump.');
  assertDatabaseExists(source);
  assertReplaceable(source, target, force);
  const tempPath = `${target}.${randomUUID()}`;
  const connection = new Libsql(source);
  try {
    writeFileSync(tempPath, '', { mode: 0o600 });
    connection.exec('pragma busy_timeout = 5000');
    connection.prepare('vacuum into ?').run([tempPath]);
    // Remove the WAL of any earlier database with this name, or SQLite would replay it into the copy.
    for (const suffix of ['-wal', '-shm']) rmSync(target + suffix, { force: true });
    renameSync(tempPath, target);
    if (!existsSync(secretPath(source))) return null;
    copyFileSync(secretPath(source), secretPath(target));
    return secretPath(target);
  } catch (error) {
    rmSync(tempPath, { force: true });
    throw new InputError(
      `Cannot copy ${source} to ${target}: ${(error as Error).message.replaceAll(tempPath, target)}`,
    );
  } finally {
    connection.close();
  }
}
