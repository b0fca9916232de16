import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { canonicalTools, type Tool } from '../../drift/tool-list.ts';
import { readText } from '../../hosts/node/files.ts';
import { REVISIONS, type Revision } from '../../probe/vocabulary.ts';
import { parseJson, repeatedServers } from '../json-file.ts';
import { jsonText } from '../terminal.ts';
import { toolsIn } from './saved-list.ts';

const LOCK_VERSION = 1;

/** How to reach a server again. It holds nothing that may be a secret, even if the user must then supply it. */
export interface Source {
  /** The file that lists the server: relative to the lock, or under `~/`. */
  config?: string;
  /** Its name in that file, if the lock has another for it. */
  entry?: string;
  url?: string;
  /** In place of a `url` that may hold a token. */
  origin?: string;
  command?: string[];
  /** In place of a `command` whose arguments may hold a secret. */
  program?: string;
  /** The names of the headers that were typed. */
  headers?: string[];
  /** The tools were read with an OAuth grant. */
  signedIn?: true;
  protocolVersion?: Revision;
}

interface LockedServer {
  source: Source;
  tools: Tool[];
}

export type Lock = Map<string, LockedServer>;

function isSource(value: Json | undefined): boolean {
  if (!isObject(value)) return false;
  const isText = (item: Json): boolean => typeof item === 'string';
  return Object.entries(value).every(([key, item]) => {
    if (key === 'signedIn') return item === true;
    if (key === 'protocolVersion') return REVISIONS.includes(item as Revision);
    return key === 'command' || key === 'headers' ? Array.isArray(item) && item.every(isText) : isText(item);
  });
}

export async function readLock(path: string): Promise<Lock> {
  if (!existsSync(path)) throw new InputError(`There is no ${path}. Make it with: mcp-lookout lock URL`);
  const text = await readText(path);
  const file = parseJson(text, path);
  const { lockVersion, servers } = isObject(file) ? file : {};
  if (typeof lockVersion === 'number' && lockVersion > LOCK_VERSION) {
    throw new InputError(`${path} has format version ${lockVersion}, from a newer mcp-lookout. Upgrade to read it.`);
  }
  if (lockVersion !== LOCK_VERSION || !isObject(servers)) {
    throw new InputError(`${path} is not a lock file: it needs lockVersion ${LOCK_VERSION} and servers.`);
  }
  const entries = Object.entries(servers).map(([name, server]): [string, LockedServer] => {
    if (!isObject(server) || !isSource(server.source)) throw new InputError(`${path}: ${name} has no valid source.`);
    return [name, { source: server.source as Source, tools: toolsIn(server.tools, `${path}: ${name}`) }];
  });
  // Counting first spares most files a second, slower parse.
  const [twice] = text.split('"tools"').length - 1 > entries.length ? repeatedServers(text) : [];
  if (twice !== undefined) throw new InputError(`${path} has two servers named ${twice}. Delete one of them.`);
  return new Map(entries);
}

export function requireLocked(lock: Lock, names: Iterable<string>, flag: string): void {
  for (const name of names) {
    if (!lock.has(name))
      throw new InputError(`${flag}: the lock has no ${name}. It has: ${[...lock.keys()].join(', ')}.`);
  }
}

/** No time is recorded, so the file changes only when a server does. Hidden characters are spelled out for the reviewer. */
export function lockText(lock: Lock): string {
  const servers = [...lock]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { source, tools }]) => [name, { source, tools: canonicalTools(tools).map(nameFirst) }]);
  return `${jsonText({ lockVersion: LOCK_VERSION, servers: Object.fromEntries(servers) })}\n`;
}

const nameFirst = ({ name, ...rest }: Tool): Tool => ({ name, ...rest });
