import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { InputError } from '../../../base/errors.ts';

export function secretPath(databasePath: string): string {
  return `${databasePath}.secret`;
}

function createSecretFile(path: string): void {
  // Unlike a rename, a hard link never replaces a file, so processes that start together agree on the secret.
  const tempPath = `${path}.${randomUUID()}`;
  writeFileSync(tempPath, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(tempPath, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(tempPath);
  }
}

/** The secret kept beside a SQLite file. One is made only for a database that has none yet. */
export function loadSecretFile(databasePath: string, databaseHasOne: boolean): string {
  const path = secretPath(databasePath);
  if (!existsSync(path)) {
    if (databaseHasOne) {
      throw new InputError(`Set LOOKOUT_SECRET to the secret that this database was made with, or restore ${path}.`);
    }
    createSecretFile(path);
  }
  const secret = readFileSync(path, 'utf8').trim();
  if (!secret) throw new InputError(`The secret in ${path} is empty.`);
  return secret;
}
