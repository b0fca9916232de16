import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { fileError } from '../../hosts/node/files.ts';
import type { Grant } from '../../oauth/grant.ts';

const VERSION = 1;

export interface SavedGrant {
  grant: Grant;
  /** A public host took part in the authorization, so no later request for this grant may go to a private address. */
  isPublic: boolean;
}

const versionSchema = z.object({ version: z.number() });

/** Checks enough to tell a grant from a damaged file. The other fields are kept as they were written. */
const fileSchema = z.object({
  grant: z.looseObject({ client: z.looseObject({ id: z.string() }), scopes: z.array(z.string()) }),
  isPublic: z.boolean().catch(true),
});

export class DamagedGrantError extends InputError {}

export function readGrantFile(path: string): SavedGrant | null {
  let file: unknown;
  try {
    file = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    if (!(error instanceof SyntaxError)) throw fileError('read', path, error);
  }
  const version = versionSchema.safeParse(file).data?.version ?? VERSION;
  if (version > VERSION) throw new InputError(`${path} was written by a newer mcp-lookout. Upgrade it.`);
  const saved = fileSchema.safeParse(file).data;
  if (!saved) throw new DamagedGrantError(`${path} is damaged. Delete it, or log in again.`);
  return { grant: saved.grant as typeof saved.grant & Grant, isPublic: saved.isPublic };
}

/** The caller must hold the lock. Readers need none, because the file is replaced atomically. */
export function writeGrantFile(path: string, saved: SavedGrant): void {
  const temporaryPath = `${path}.new`;
  try {
    rmSync(temporaryPath, { force: true });
    writeFileSync(temporaryPath, `${JSON.stringify({ version: VERSION, ...saved }, null, 2)}\n`, {
      mode: 0o600,
      flag: 'wx',
      flush: true,
    });
    renameSync(temporaryPath, path);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

/** Runs `work` under a file lock. In a read-only folder it fails first, before a refresh token is used up. */
export async function withGrantLock<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
  const { lock } = (await import('proper-lockfile')).default;
  const retries = { retries: 900, factor: 1, minTimeout: 100 };
  let release: () => Promise<void>;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    accessSync(dirname(path), constants.W_OK);
    // A process that has lost the lock must still store the token that it received.
    release = await lock(path, { realpath: false, retries, onCompromised: () => {} });
  } catch (error) {
    throw fileError('lock', path, error);
  }
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
