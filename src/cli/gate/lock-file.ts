import { existsSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { canonicalTools, type Tool } from '../../drift/tool-list.ts';
import { readText } from '../../hosts/node/files.ts';
import { REVISIONS } from '../../probe/vocabulary.ts';
import { parseJson, repeatedServers } from '../json-file.ts';
import { jsonText } from '../terminal.ts';
import { toolsIn } from './snapshot-file.ts';

const LOCK_VERSION = 1;

const sourceSchema = z
  .object({
    /** The file that lists the server: relative to the lock, or under `~/`. */
    config: z.string(),
    /** The server's name in that file, if the lock uses a different one. */
    entry: z.string(),
    url: z.string(),
    /** Stored instead of a `url` that may hold a token. */
    origin: z.string(),
    command: z.array(z.string()),
    /** Stored instead of a `command` whose arguments may hold a secret. */
    program: z.string(),
    /** The names of the headers that were given on the command line. */
    headers: z.array(z.string()),
    /** The tools were read with an OAuth grant. */
    signedIn: z.literal(true),
    protocolVersion: z.enum(REVISIONS),
  })
  .partial();

/** How to reach a server again. It holds nothing that may be a secret, even if the user must then supply it. */
export type Source = z.infer<typeof sourceSchema>;

interface LockedServer extends Snapshot {
  source: Source;
}

export type Lock = Map<string, LockedServer>;

/** The value is used as it was read. Zod's copy would reorder the keys, and so change the file at its next update. */
const isSource = (value: unknown): value is Source => sourceSchema.safeParse(value).success;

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
    return [name, { source: server.source, tools: toolsIn(server.tools, `${path}: ${name}`) }];
  });
  // Finding a repeated name takes a second, slower parse. It is needed only if "tools" occurs more than once per server.
  const [repeated] = text.split('"tools"').length - 1 > entries.length ? repeatedServers(text) : [];
  if (repeated !== undefined) throw new InputError(`${path} has two servers named ${repeated}. Delete one of them.`);
  return new Map(entries);
}

export function requireLocked(lock: Lock, names: Iterable<string>, flag: string): void {
  for (const name of names) {
    if (!lock.has(name))
      throw new InputError(`${flag}: the lock has no ${name}. It has: ${[...lock.keys()].join(', ')}.`);
  }
}

/** No time is recorded, so the file changes only when a server does. Invisible characters are escaped for reviewers. */
export function lockText(lock: Lock): string {
  const servers = [...lock]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { source, tools }]) => [name, { source, tools: canonicalTools(tools).map(nameFirst) }]);
  return `${jsonText({ lockVersion: LOCK_VERSION, servers: Object.fromEntries(servers) })}\n`;
}

const nameFirst = ({ name, ...rest }: Tool): Tool => ({ name, ...rest });
