import { createReadStream } from 'node:fs';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { decoderFor } from '../../base/text.ts';

const MAX_FILE_MIB = 128;
const MAX_FILE_BYTES = MAX_FILE_MIB * 2 ** 20;

/** Turns a file system error into a message for the user. */
export function fileError(verb: string, path: string, error: unknown): InputError {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return new InputError(`Cannot ${verb} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
}

/** `-` is standard input. */
export async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { fd: path === '-' ? 0 : undefined, end: MAX_FILE_BYTES })).catch(
    (error) => Promise.reject(fileError('read', path, error)),
  );
  if (bytes.length > MAX_FILE_BYTES) throw new InputError(`${path} is larger than ${MAX_FILE_MIB} MiB.`);
  return decoderFor(bytes).decode(bytes);
}

/** Replaces a file atomically: a concurrent reader, a crash or a full disk never sees or leaves half of it. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const old = await stat(target).catch(() => undefined);
  const tempPath = `${target}.${process.pid}.tmp`;
  try {
    if (old && !old.isFile()) return await writeFile(target, text);
    await writeFile(tempPath, text, { flush: true, mode: old?.mode });
    await rename(tempPath, target);
  } catch (error) {
    await rm(tempPath, { force: true }).catch(() => {});
    throw fileError('write', path, error);
  }
}
