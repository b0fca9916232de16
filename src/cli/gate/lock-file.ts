import { existsSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject, sortedObject } from '../../base/json.ts';
import type { ConnectionFacts } from '../../compat/connection-facts.ts';
import { ignoreProblem } from '../../drift/ignore.ts';
import { LIST_PARTS, LISTS } from '../../drift/parts.ts';
import { canonicalSnapshot } from '../../drift/snapshot.ts';
import { readText } from '../../hosts/node/files.ts';
import { REVISIONS } from '../../probe/vocabulary.ts';
import { parseJson, repeatedServers } from '../json-file.ts';
import { type Candidate, isTarget } from '../targets/target.ts';
import { jsonText } from '../terminal.ts';
import type { Baseline } from './comparison.ts';
import { parseIgnore, partsIn } from './snapshot-file.ts';

/** Format 1 has only `source` and `tools` for each server, so it reads as format 2 with the other parts unknown. */
const LOCK_VERSION = 2;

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
    /** The server was read with a client certificate. */
    clientCertificate: z.literal(true),
    /** The server was offered elicitation, sampling and roots, which format 1 never did. */
    offerCapabilities: z.literal(true),
    protocolVersion: z.enum(REVISIONS),
    /** A copy of its monitor's `drift_ignore`, for `verify --service`, which may lack the secrets to read the config. */
    driftIgnore: z.array(z.string().refine((glob) => !ignoreProblem(glob))),
  })
  .partial();

/** How to reach a server again. It holds nothing that may be a secret, even if the user must then supply it. */
export type Source = z.infer<typeof sourceSchema>;

export interface LockedServer extends Baseline {
  source: Source;
}

/** A locked server also ignores what its monitor does in the config. `listed` is the server as the config has it now. */
export function baselineOf(locked: LockedServer | undefined, listed?: Candidate): Baseline | undefined {
  if (!locked) return undefined;
  const inConfig = (listed && isTarget(listed) && listed.driftIgnore) || locked.source.driftIgnore || [];
  return { ...locked, ignore: [...new Set([...locked.ignore, ...inConfig])] };
}

const configSchema = z.object({ skipped: z.array(z.string()), removed: z.array(z.string()) }).partial();

/**
 * The servers of a config that are knowingly not in the lock, by their names in that config. `skipped` ones run a
 * command, which was not allowed; format 1 did not record them, and then it is absent. `removed` ones were taken out.
 */
export type LockedConfig = z.infer<typeof configSchema>;

export interface Lock {
  path: string;
  servers: Map<string, LockedServer>;
  /** By the path that `source.config` has. */
  configs: Map<string, LockedConfig>;
}

export const emptyLock = (path: string): Lock => ({ path, servers: new Map(), configs: new Map() });

/** The value is used as it was read. Zod's copy would reorder the keys, and so change the file at its next update. */
const isSource = (value: unknown): value is Source => sourceSchema.safeParse(value).success;

const connectionSchema = z.looseObject({
  transport: z.string(),
  eras: z.record(z.string(), z.unknown()),
  findings: z.array(z.string()),
  laterPages: z.array(z.string()),
});

const isConnection = (value: unknown): value is ConnectionFacts | null =>
  connectionSchema.nullable().safeParse(value).success;

function serverIn(saved: Json, origin: string): LockedServer {
  if (!isObject(saved) || !isSource(saved.source)) throw new InputError(`${origin} has no valid source.`);
  const ignore = parseIgnore(saved.ignore ?? [], `${origin}: ignore`);
  const { source, connection } = saved;
  if (connection !== undefined && !isConnection(connection)) throw new InputError(`${origin} has no valid connection.`);
  const { tools, ...others } = partsIn(saved, origin);
  if (!tools) throw new InputError(`${origin} holds no tool list.`);
  return { source, ignore, connection, snapshot: { tools, ...others } };
}

function configsIn(saved: Json, servers: Lock['servers'], path: string): Lock['configs'] {
  const parsed = z.record(z.string(), configSchema).safeParse(saved);
  if (!parsed.success) throw new InputError(`${path}: configs must give skipped and removed names for each file.`);
  const pointers = [...servers.values()].flatMap(({ source }) => source.config ?? []);
  return new Map([...pointers.map((pointer) => [pointer, {}] as const), ...Object.entries(parsed.data)]);
}

export async function readLock(path: string): Promise<Lock> {
  if (!existsSync(path)) throw new InputError(`There is no ${path}. Make it with: mcp-lookout lock URL`);
  const text = await readText(path);
  const file = parseJson(text, path);
  const { lockVersion, servers: saved, configs = {} } = isObject(file) ? file : {};
  if (typeof lockVersion === 'number' && lockVersion > LOCK_VERSION) {
    throw new InputError(`${path} has format version ${lockVersion}, from a newer mcp-lookout. Upgrade to read it.`);
  }
  if ((lockVersion !== 1 && lockVersion !== LOCK_VERSION) || !isObject(saved)) {
    throw new InputError(`${path} is not a lock file: it needs lockVersion ${LOCK_VERSION} and servers.`);
  }
  const servers = new Map(Object.entries(saved).map(([name, server]) => [name, serverIn(server, `${path}: ${name}`)]));
  // Finding a repeated name takes a second, slower parse. It is needed only if there are more tool lists than servers.
  const [repeated] = text.split(/"tools"\s*:\s*\[/).length - 1 > servers.size ? repeatedServers(text) : [];
  if (repeated !== undefined) throw new InputError(`${path} has two servers named ${repeated}. Delete one of them.`);
  return { path, servers, configs: configsIn(configs, servers, path) };
}

function byName<Value>(map: Map<string, Value>, write: (value: Value) => object): JsonObject {
  return sortedObject(Object.fromEntries(map) as JsonObject, (value) => write(value as Value) as Json);
}

const sortedUnlessEmpty = (names: string[] = []): string[] | undefined =>
  names.length > 0 ? [...new Set(names)].sort() : undefined;

function serverJson({ source, ignore, connection, snapshot }: LockedServer): object {
  const { instructions, capabilities, ...lists } = canonicalSnapshot(snapshot);
  const withNamesFirst = LIST_PARTS.map((part) => {
    const { key } = LISTS[part];
    return [part, lists[part]?.map((entry: JsonObject) => ({ [key]: entry[key], ...entry }))];
  });
  return {
    source,
    ignore: sortedUnlessEmpty(ignore),
    connection,
    instructions,
    capabilities,
    ...Object.fromEntries(withNamesFirst),
  };
}

const configJson = ({ skipped, removed }: LockedConfig): object => ({
  skipped: skipped?.toSorted(),
  removed: sortedUnlessEmpty(removed),
});

/** No time is recorded, so the file changes only when a server does. Invisible characters are escaped for reviewers. */
export function lockText({ servers, configs }: Lock): string {
  const file = {
    lockVersion: LOCK_VERSION,
    configs: configs.size > 0 ? byName(configs, configJson) : undefined,
    servers: byName(servers, serverJson),
  };
  return `${jsonText(file)}\n`;
}
