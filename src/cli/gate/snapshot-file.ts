import { InputError } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { isTool, type Tool } from '../../drift/tool-list.ts';
import { readText } from '../../hosts/node/files.ts';
import { assertShallow, parseJson } from '../json-file.ts';

/** `origin` says where the list is from, and starts any error message. */
export function toolsIn(list: Json | undefined, origin: string): Tool[] {
  if (!Array.isArray(list)) {
    throw new InputError(
      `${origin} holds no tool list: expected {"tools": […]}, a tools/list reply or an array of tools.`,
    );
  }
  assertShallow(list, origin);
  if (!list.every(isTool)) {
    throw new InputError(`${origin}: tool number ${list.findIndex((tool) => !isTool(tool)) + 1} has no name.`);
  }
  return list;
}

interface SnapshotFile {
  snapshot: Snapshot;
  /** It is the output of `check`, and not a list that someone wrote. */
  observed: boolean;
}

export async function readSnapshotFile(path: string): Promise<SnapshotFile> {
  const text = await readText(path);
  if (/\}\r?\n\{"(name|endpoint)":/.test(text))
    throw new InputError(`${path} holds the checks of several servers. Save one by itself.`);
  const saved = parseJson(text, path);
  if (!isObject(saved)) return { snapshot: { tools: toolsIn(saved, path) }, observed: false };
  const observed = 'status' in saved && 'toolsHash' in saved;
  if (observed && !saved.tools) {
    const cause = saved.toolsHash ? 'was saved without --tools' : `read no whole list (${saved.status})`;
    throw new InputError(`${path} is from a check that ${cause}, so there is nothing to compare.`);
  }
  if (saved.error && 'jsonrpc' in saved) throw new InputError(`${path} is a JSON-RPC error, and holds no tool list.`);
  const { tools, nextCursor } = isObject(saved.result) ? saved.result : saved;
  if (nextCursor) throw new InputError(`${path} has a nextCursor, so it is only one page of a list.`);
  return { snapshot: { tools: toolsIn(tools, path) }, observed };
}
