import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Client } from './layouts.ts';
import type { Template } from './template.ts';

export interface RemoteEntry {
  kind: 'remote';
  url: Template;
  headers: Record<string, Template>;
  /** The variable for each header that Codex sends only if that variable is set. */
  optionalHeaders: Record<string, string>;
  /** Claude Code gets further headers from a command, which we never run. */
  hasHeadersHelper: boolean;
}

export interface StdioEntry {
  kind: 'stdio';
  command: Template;
  args: Template[];
  env: Record<string, Template>;
  envFile: Template | null;
  cwd: Template | null;
}

/** A `skipped` entry is valid but cannot be checked. An `invalid` one is a mistake in the file. */
interface UnusableEntry {
  kind: 'skipped' | 'invalid';
  reason: string;
}

export type Entry = RemoteEntry | StdioEntry | UnusableEntry;

type Parse = (text: string) => Template;

/** How to read the strings of a remote entry, of a command, and of a command that runs `mcp-remote`. */
type Parsers = Record<'remote' | 'command' | 'bridge', Parse>;

export const URL_KEYS = ['httpUrl', 'serverUrl', 'url'];

/** People write ports and switches without quotes, so numbers and booleans count as text. */
const text = z.union([z.string(), z.number(), z.boolean()], 'must be a string').transform(String);
const optionalText = z.preprocess((value) => value || undefined, text.optional());
const textTable = z.record(z.string(), text.nullable(), 'must be an object').nullish();

const remoteSchema = z.object({
  headers: textTable,
  http_headers: textTable,
  env_http_headers: textTable,
  bearer_token_env_var: optionalText.optional(),
});

const commandSchema = z.object({
  command: text,
  args: z.array(text, 'must be a list').nullish(),
  env: textTable,
  envFile: optionalText.optional(),
  cwd: optionalText.optional(),
});

function validate<Value>(schema: z.ZodType<Value>, value: unknown, ...path: string[]): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => `${[...path, ...issue.path].join('.')} ${issue.message}`);
  throw new InputError(problems[0]);
}

function templates<Value>(table: z.infer<typeof textTable>, parse: (text: string) => Value): Record<string, Value> {
  const entries = Object.entries(table ?? {});
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, parse(value)]])));
}

function remoteEntry(server: JsonObject, url: string, parse: Parse): RemoteEntry {
  const { bearer_token_env_var: tokenVariable, ...fields } = validate(remoteSchema, server);
  const headers = { ...templates(fields.headers, parse), ...templates(fields.http_headers, parse) };
  if (tokenVariable) headers.Authorization = ['Bearer ', { kind: 'env', name: tokenVariable }];
  const optionalHeaders = templates(fields.env_http_headers, String);
  if (tokenVariable) delete optionalHeaders.Authorization;
  return { kind: 'remote', url: parse(url), headers, optionalHeaders, hasHeadersHelper: Boolean(server.headersHelper) };
}

/** `npx mcp-remote URL --header Name:value` is a bridge to a remote server, which we can reach without running it. */
function bridgedEntry(words: string[], env: Record<string, Template>, parse: Parse): RemoteEntry | null {
  const start = words.findIndex((word) => /(^|[/\\])mcp-remote(@[^/\\]+|\.cmd)?$/.test(word));
  if (start < 0) return null;
  const args = words.slice(start + 1);
  const url = args.find((arg, index) => /^(https?:\/\/|[${])/i.test(arg) && !args[index - 1]?.startsWith('--header'));
  if (!url) return null;
  const entryEnv = new Map(Object.entries(env));
  const withEnv: Parse = (value) =>
    parse(value).flatMap(
      (part) => (typeof part !== 'string' && part.kind === 'env' && entryEnv.get(part.name)) || [part],
    );
  const headers = args
    .filter((_, index) => args[index - 1] === '--header')
    .map((header) => {
      const [, name, value = ''] = /^([\w-]+):\s*(.*)$/s.exec(header) ?? [];
      if (!name) throw new InputError('each --header must be Name:value');
      return [name, withEnv(value)];
    });
  return {
    kind: 'remote',
    url: withEnv(url),
    headers: Object.fromEntries(headers),
    optionalHeaders: {},
    hasHeadersHelper: false,
  };
}

function commandEntry(server: JsonObject, parsers: Parsers): RemoteEntry | StdioEntry {
  const { command, envFile, cwd, ...fields } = validate(commandSchema, server);
  const args = fields.args ?? [];
  // What looks like a placeholder in a command may be meant for a shell, as in `${1:?}`.
  const parse: Parse = (value) =>
    parsers.command(value).map((part) => (typeof part !== 'string' && part.kind === 'placeholder' ? part.name : part));
  return (
    bridgedEntry([command, ...args], templates(fields.env, parsers.bridge), parsers.bridge) ?? {
      kind: 'stdio',
      command: parse(command),
      args: args.map(parse),
      env: templates(fields.env, parse),
      envFile: envFile ? parse(envFile) : null,
      cwd: cwd ? parse(cwd) : null,
    }
  );
}

/** Spells Cline's nested `transport`, Zed's older `command` object and opencode's `command` array as other clients do. */
function flatten({ transport, ...entry }: JsonObject): JsonObject {
  const server = { ...(isObject(transport) && transport), ...entry };
  const { command, environment = null } = server;
  if (isObject(command)) return { ...server, ...command, command: command.path ?? null };
  const flat = { env: environment, ...server };
  return Array.isArray(command) ? { ...flat, command: command[0] ?? '', args: command.slice(1) } : flat;
}

function entryWithoutTarget(server: JsonObject, client: Client | undefined): UnusableEntry {
  const empty = [...URL_KEYS, 'command'].find((key) => server[key] === '');
  // Claude Code takes an empty url for a server that is not configured yet, which is no mistake.
  if (empty)
    return {
      kind: client === 'Claude Code' && empty === 'url' ? 'skipped' : 'invalid',
      reason: `its ${empty} is empty`,
    };
  if (client === 'Zed' && ('settings' in server || 'enabled' in server || server.source === 'extension')) {
    return { kind: 'skipped', reason: 'a Zed extension starts it' };
  }
  if (client === 'opencode' && server.enabled === true && !server.type) {
    return { kind: 'skipped', reason: 'it only enables a server that another file defines' };
  }
  return { kind: 'invalid', reason: 'it has neither url nor command' };
}

/** Reads one server from any client's config. No key means different things to two clients, so one reader serves all. */
export function parseEntry(entry: Json, client: Client | undefined, parsers: Parsers): Entry {
  if (!isObject(entry)) return { kind: 'invalid', reason: 'its entry must be an object' };
  const server = flatten(entry);
  if (server.disabled === true || server.enabled === false) return { kind: 'skipped', reason: 'it is disabled' };
  if (server.type === 'ws') return { kind: 'skipped', reason: 'WebSocket is not a standard MCP transport' };
  try {
    // An entry with both goes by its type.
    const isCommand = server.command && (server.type === 'stdio' || server.type === 'local');
    const urlKey = isCommand ? undefined : URL_KEYS.find((key) => server[key]);
    if (urlKey) return remoteEntry(server, validate(text, server[urlKey], urlKey), parsers.remote);
    return server.command ? commandEntry(server, parsers) : entryWithoutTarget(server, client);
  } catch (error) {
    if (error instanceof InputError) return { kind: 'invalid', reason: error.message };
    throw error;
  }
}

/** The entry's headers, with those of the optional ones whose variable is wanted. */
export function withOptionalHeaders(
  entry: RemoteEntry,
  isWanted: (variable: string) => boolean,
): Record<string, Template> {
  const wanted = Object.entries(entry.optionalHeaders).filter(([, variable]) => isWanted(variable));
  return {
    ...entry.headers,
    ...Object.fromEntries(wanted.map(([header, name]): [string, Template] => [header, [{ kind: 'env', name }]])),
  };
}
