import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Template } from './template.ts';

export interface RemoteEntry {
  kind: 'remote';
  url: Template;
  headers: Record<string, Template>;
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

function templates(table: z.infer<typeof textTable>, parse: Parse): Record<string, Template> {
  const entries = Object.entries(table ?? {});
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, parse(value)]])));
}

const variable: Parse = (name) => [{ kind: 'env', name }];

function remoteEntry(server: JsonObject, url: string, parse: Parse): RemoteEntry {
  const fields = validate(remoteSchema, server);
  const headers = {
    ...templates(fields.headers, parse),
    ...templates(fields.http_headers, parse),
    ...templates(fields.env_http_headers, variable),
  };
  if (fields.bearer_token_env_var) headers.Authorization = ['Bearer ', ...variable(fields.bearer_token_env_var)];
  return { kind: 'remote', url: parse(url), headers, hasHeadersHelper: Boolean(server.headersHelper) };
}

/** `npx mcp-remote URL --header Name:value` is a bridge to a remote server, which we can reach without running it. */
function bridgedEntry(words: string[], env: Record<string, Template>, parse: Parse): RemoteEntry | null {
  const start = words.findIndex((word) => /(^|[/\\])mcp-remote(@[^/\\]+|\.cmd)?$/.test(word));
  if (start < 0) return null;
  const args = words.slice(start + 1);
  const url = args.find((arg, index) => /^(https?:\/\/|\$)/i.test(arg) && !args[index - 1]?.startsWith('--header'));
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
  return { kind: 'remote', url: withEnv(url), headers: Object.fromEntries(headers), hasHeadersHelper: false };
}

function commandEntry(server: JsonObject, parse: Parse): RemoteEntry | StdioEntry {
  const { command, envFile, cwd, ...fields } = validate(commandSchema, server);
  const args = fields.args ?? [];
  const env = templates(fields.env, parse);
  return (
    bridgedEntry([command, ...args], env, parse) ?? {
      kind: 'stdio',
      command: parse(command),
      args: args.map(parse),
      env,
      envFile: envFile ? parse(envFile) : null,
      cwd: cwd ? parse(cwd) : null,
    }
  );
}

/** Reads one server from any client's config. No key means different things to two clients, so one reader serves all. */
export function parseEntry(server: Json, parse: Parse): Entry {
  if (!isObject(server)) return { kind: 'invalid', reason: 'its entry must be an object' };
  if (server.disabled === true || server.enabled === false) return { kind: 'skipped', reason: 'it is disabled' };
  if (server.type === 'ws') return { kind: 'skipped', reason: 'WebSocket is not a standard MCP transport' };
  try {
    const urlKey = ['httpUrl', 'serverUrl', 'url'].find((key) => server[key]);
    if (urlKey) return remoteEntry(server, validate(text, server[urlKey], urlKey), parse);
    if (server.command) return commandEntry(server, parse);
    return { kind: 'invalid', reason: 'it has neither url nor command' };
  } catch (error) {
    if (error instanceof InputError) return { kind: 'invalid', reason: error.message };
    throw error;
  }
}
