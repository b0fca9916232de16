import { readFileSync, type Stats, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { getOrCreate } from '../../../base/memo.ts';
import { decoderFor } from '../../../base/text.ts';
import { fileError } from '../files.ts';

const MAX_SECRET_BYTES = 2 ** 20;
const MISSING = 'missing';

const describe = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => [ino, size, mtimeMs, ctimeMs].join();

/** Text that changes whenever the file does, also when a symlink on its path is swapped. */
export function fileVersion(path: string): Promise<string> {
  return stat(path).then(describe, () => MISSING);
}

/** Reads the files that one reading of a config file names in `${file:PATH}`. */
export class SecretFiles {
  /** The version that was read, by path. Files that could not be read are here too, so that their repair is noticed. */
  readonly versions = new Map<string, string>();
  private readonly texts = new Map<string, string>();

  constructor(private readonly configPath: string) {}

  /** A relative path starts at the config file's folder. Throws `InputError`. */
  read(written: string): string {
    const path = resolve(dirname(this.configPath), written);
    return getOrCreate(this.texts, path, () => {
      this.versions.set(path, MISSING);
      try {
        const stats = statSync(path);
        this.versions.set(path, describe(stats));
        // A pipe or a device could block the process.
        if (!stats.isFile() || stats.size > MAX_SECRET_BYTES) throw new Error('it is not a file of at most 1 MiB');
        const bytes = readFileSync(path);
        return decoderFor(bytes).decode(bytes).trim();
      } catch (error) {
        throw fileError('read', path, error);
      }
    });
  }
}
