import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { decoderFor, plural } from '../../base/text.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { type ComparedServer, Usage } from '../../usage/usage.ts';
import { fileError } from './files.ts';

/** A file itself, or the files in a folder and the folders below it. `-` is standard input. */
async function filesAt(path: string): Promise<string[]> {
  try {
    if (path === '-' || !(await stat(path)).isDirectory()) return [path];
    const files: string[] = [];
    for (const name of (await readdir(path, { recursive: true })).sort()) {
      const found = await stat(join(path, name)).catch(() => undefined);
      if (found?.isFile()) files.push(join(path, name));
    }
    return files;
  } catch (error) {
    throw fileError('read', path, error);
  }
}

async function* textOf(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path, { fd: path === '-' ? 0 : undefined })) {
      decoder ??= decoderFor(bytes);
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    throw fileError('read', path, error);
  }
}

/**
 * Holds each server's drift against the calls recorded in the files and folders. Throws `InputError` for a path that
 * holds no call, since a gate that read nothing would pass every break as unused.
 */
export async function judgeUsage(
  servers: ComparedServer[],
  paths: string[],
): Promise<{ drifts: Drift[]; notices: string[] }> {
  const usage = new Usage(servers);
  const notices: string[] = [];
  for (const path of new Set(paths)) {
    let calls = 0;
    for (const file of await filesAt(path)) {
      const { unreadable, firstUnreadableLine, ...counts } = await usage.read(file, textOf(file));
      calls += counts.calls;
      if (unreadable === 0) continue;
      const which = unreadable === 1 ? '' : ', the first of them here';
      notices.push(`${file}:${firstUnreadableLine}: ${plural(unreadable, 'call')} could not be read as JSON${which}`);
    }
    if (calls === 0) {
      throw new InputError(
        `${path} holds no MCP tool call: expected JSON Lines of tools/call requests, an OTLP JSON export or a Claude Code transcript.`,
      );
    }
  }
  return { drifts: usage.drifts(), notices };
}
