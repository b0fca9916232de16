import { InputError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { ignoreProblem } from '../../drift/ignore.ts';
import { PARTS, type Part, partOf } from '../../drift/parts.ts';
import { readSnapshotParts } from '../../drift/read-snapshot.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { readText } from '../../hosts/node/files.ts';
import { assertShallow, parseJson } from '../json-file.ts';
import { commandLine, shellOption } from '../shell.ts';

/** The parts of a snapshot in a JSON value. `origin` says where it is from, and starts any error message. */
export function partsIn(saved: Json, origin: string): Partial<Snapshot> {
  const parts = readSnapshotParts(saved, origin);
  for (const value of Object.values(parts)) assertShallow(value ?? null, origin);
  return parts;
}

/** Validates a list of ignore globs. `origin` starts any error message. */
export function parseIgnore(entries: unknown, origin: string): string[] {
  if (!Array.isArray(entries) || entries.some((entry) => typeof entry !== 'string')) {
    throw new InputError(`${origin}: it must be an array of globs.`);
  }
  const problem = entries.map(ignoreProblem).find(Boolean);
  if (problem) throw new InputError(`${origin}: ${problem}.`);
  return entries;
}

interface SnapshotFile {
  parts: Partial<Snapshot>;
  /** It is the output of `check`, and not a list that someone wrote. */
  observed: boolean;
  /** The parts that the saved check could not read. */
  unreadable?: Part[];
}

/** A saved check. Where a server has no tools capability, the check has its other parts but no `tools`. */
function savedCheck(saved: JsonObject, path: string): SnapshotFile {
  if (!saved.tools && !('instructions' in saved)) {
    const hasSnapshot = saved.toolsHash || saved.snapshotHash;
    const cause = hasSnapshot ? 'was saved without --tools' : `read no whole list (${saved.status})`;
    throw new InputError(`${path} is from a check that ${cause}, so there is nothing to compare.`);
  }
  const unreadable = PARTS.filter((part) => Array.isArray(saved.unreadable) && saved.unreadable.includes(part));
  return { parts: partsIn({ tools: [], ...saved }, path), observed: true, unreadable };
}

export async function readSnapshotFile(path: string): Promise<SnapshotFile> {
  const text = await readText(path);
  if (/\}\r?\n\{"(name|endpoint)":/.test(text))
    throw new InputError(`${path} holds the checks of several servers. Save one by itself.`);
  const saved = parseJson(text, path);
  if (Array.isArray(saved)) return { parts: partsIn(saved, path), observed: false };
  const file = isObject(saved) ? saved : {};
  if ('status' in file && 'toolsHash' in file) return savedCheck(file, path);
  if ('lockVersion' in file) {
    throw new InputError(
      `${path} is a lock file. To compare with it: ${commandLine('verify', shellOption('--lock', path))}`,
    );
  }
  if (file.error && 'jsonrpc' in file) throw new InputError(`${path} is a JSON-RPC error, and holds no tool list.`);
  const content = isObject(file.result) ? file.result : file;
  if (content.nextCursor) throw new InputError(`${path} has a nextCursor, so it is only one page of a list.`);
  if (PARTS.every((part) => content[part] === undefined)) {
    throw new InputError(
      `${path} holds no tool list: expected {"tools": […]}, a tools/list reply or an array of tools.`,
    );
  }
  const parts = partsIn(content, path);
  return { parts: { ...parts, tools: partOf(parts, 'tools') }, observed: false };
}
