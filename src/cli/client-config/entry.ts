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

/** `skipped` is sound but nothing to check; `invalid` is a mistake in the file. */
interface UnusableEntry {
  kind: 'skipped' | 'invalid';
  reason: string;
}

export type Entry = RemoteEntry | StdioEntry | UnusableEntry;

type Parse = (text: string) => Template;

function text(value: Json | undefined, key: string): string {
  if (value === undefined || typeof value === 'object') throw new InputError(`${key} must be a string`);
  return String(value);
}

function templates(server: JsonObject, key: string, parse: Parse): Record<string, Template> {
  const values = server[key] ?? {};
  if (!isObject(values)) throw new InputError(`${key} must be an object`);
  const given = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([name, value]) => [name, parse(text(value, `${key}.${name}`))]));
}

const variable: Parse = (name) => [{ kind: 'env', name }];

function remoteEntry(server: JsonObject, url: string, parse: Parse): RemoteEntry {
  const headers = {
    ...templates(server, 'headers', parse),
    ...templates(server, 'http_headers', parse),
    ...templates(server, 'env_http_headers', variable),
  };
  if (server.bearer_token_env_var) {
    headers.Authorization = ['Bearer ', ...variable(text(server.bearer_token_env_var, 'bearer_token_env_var'))];
  }
  return { kind: 'remote', url: parse(url), headers, hasHeadersHelper: Boolean(server.headersHelper) };
}

/** `npx mcp-remote URL --header Name:value` is a bridge to a remote server, which we can reach without running it. */
function bridgedEntry(words: string[], env: Record<string, Template>, parse: Parse): RemoteEntry | null {
  const start = words.findIndex((word) => /(^|[/\\])mcp-remote(@[^/\\]+|\.cmd)?$/.test(word));
  if (start < 0) return null;
  const args = words.slice(start + 1);
  const url = args.find((arg, index) => /^(https?:\/\/|\$)/i.test(arg) && !args[index - 1]?.startsWith('--header'));
  if (!url) return null;
  const own = new Map(Object.entries(env));
  const withEnv: Parse = (value) =>
    parse(value).flatMap((part) => (typeof part !== 'string' && part.kind === 'env' && own.get(part.name)) || [part]);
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
  const given = server.args ?? [];
  if (!Array.isArray(given)) throw new InputError('args must be a list');
  const command = text(server.command, 'command');
  const args = given.map((arg) => text(arg, 'each of args'));
  const env = templates(server, 'env', parse);
  const optional = (key: string): Template | null => (server[key] ? parse(text(server[key], key)) : null);
  return (
    bridgedEntry([command, ...args], env, parse) ?? {
      kind: 'stdio',
      command: parse(command),
      args: args.map(parse),
      env,
      envFile: optional('envFile'),
      cwd: optional('cwd'),
    }
  );
}

/** One server of any client's config. The clients' keys do not clash, so all are read alike. */
export function parseEntry(server: Json, parse: Parse): Entry {
  if (!isObject(server)) return { kind: 'invalid', reason: 'its entry must be an object' };
  if (server.disabled === true || server.enabled === false) return { kind: 'skipped', reason: 'it is disabled' };
  if (server.type === 'ws') return { kind: 'skipped', reason: 'WebSocket is not a standard MCP transport' };
  try {
    const urlKey = ['httpUrl', 'serverUrl', 'url'].find((key) => server[key]);
    if (urlKey) return remoteEntry(server, text(server[urlKey], urlKey), parse);
    if (server.command) return commandEntry(server, parse);
    return { kind: 'invalid', reason: 'it has neither url nor command' };
  } catch (error) {
    if (error instanceof InputError) return { kind: 'invalid', reason: error.message };
    throw error;
  }
}
