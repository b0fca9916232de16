import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { fileError } from '../../hosts/node/files.ts';
import type { Grant } from '../../oauth/grant.ts';

const VERSION = 1;

export interface SavedGrant {
  grant: Grant;
  /** Getting it led through a public host, so no later request for it may go to a private one. */
  isPublic: boolean;
}

export class DamagedGrantError extends InputError {}

export function readGrantFile(path: string): SavedGrant | null {
  let saved: (Partial<SavedGrant> & { version?: number }) | null = null;
  try {
    saved = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    if (!(error instanceof SyntaxError)) throw fileError('read', path, error);
  }
  if (Number(saved?.version) > VERSION) throw new InputError(`${path} was written by a newer mcp-lookout. Upgrade it.`);
  if (!saved?.grant?.client || !Array.isArray(saved.grant.scopes)) {
    throw new DamagedGrantError(`${path} is damaged. Delete it, or log in again.`);
  }
  return { grant: saved.grant, isPublic: saved.isPublic !== false };
}

/** For the holder of the lock. Readers take none: they see the old file or the new one, whole. */
export function writeGrantFile(path: string, saved: SavedGrant): void {
  const draft = `${path}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, `${JSON.stringify({ version: VERSION, ...saved }, null, 2)}\n`, {
      mode: 0o600,
      flag: 'wx',
      flush: true,
    });
    renameSync(draft, path);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

/** Keeps other processes out. It fails in a folder that cannot be written, before any token is spent. */
export async function withGrantLock<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
  const { lock } = (await import('proper-lockfile')).default;
  const waiting = { retries: 900, factor: 1, minTimeout: 100 };
  let release: () => Promise<void>;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    accessSync(dirname(path), constants.W_OK);
    // A holder that has lost its lock must still store the token that it was given.
    release = await lock(path, { realpath: false, retries: waiting, onCompromised: () => {} });
  } catch (error) {
    throw fileError('lock', path, error);
  }
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
