import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json, member } from '../../base/json.ts';
import { readText } from '../../hosts/node/files.ts';
import { assertShallow, parseJson, repeatedServers } from '../json-file.ts';
import { note } from '../terminal.ts';
import { claudeProjectChoices } from './claude-settings.ts';
import { clientNotices, syntaxesOf } from './client-rules.ts';
import { type Entry, parseEntry } from './entry.ts';
import { KNOWN_LAYOUTS, type ListedServer, mcpSectionOf, namesIn, serversOf } from './layouts.ts';
import { rootOf, workspaceOf } from './locations.ts';
import { parsePlaceholders, parseTemplate, type Syntax, type Template, type TemplateContext } from './template.ts';

/** Its variables are not expanded yet. */
type ClientEntry = Entry & { name: string };

/** The file is valid, but keeps no servers where any client does. */
export class UnknownLayoutError extends InputError {}

export function isToml(text: string, path: string): boolean {
  return /\.toml$/i.test(path) || /^[ \t]*\[mcp_servers\b/m.test(text);
}

async function parseToml(text: string, path: string): Promise<Json> {
  const { parse, TomlError } = await import('smol-toml');
  try {
    return parse(text) as Json;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold a secret.
    throw new InputError(`${path}:${error.line}: ${error.message.split('\n')[0]}.`);
  }
}

async function parseConfig(text: string, path: string): Promise<{ config: Json; servers: ListedServer[] | undefined }> {
  const toml = isToml(text, path);
  const config = toml ? await parseToml(text, path) : parseJson(text, path);
  assertShallow(config, path);
  for (const name of toml ? [] : repeatedServers(text))
    note(`${path} has two servers named ${name}; only the last counts`);
  return { config, servers: serversOf(config, path, toml) };
}

/** A plugin's manifest may name files of servers, and the `.mcp.json` at the plugin's root counts without being named. */
async function serversInPluginFiles(manifest: Json, path: string): Promise<ListedServer[]> {
  const root = rootOf(path);
  const named = namesIn([member(manifest, 'mcpServers') ?? []].flat()).map((file) => resolve(root, file));
  const files = new Set([...[join(root, '.mcp.json')].filter(existsSync), ...named]);
  const servers: ListedServer[] = [];
  for (const file of files) servers.push(...((await parseConfig(await readText(file), file)).servers ?? []));
  return servers;
}

/** The defaults of VS Code's `inputs` and of a plugin's `userConfig`. */
function inputDefaultsOf(config: Json): Map<string, string> {
  if (!isObject(config)) return new Map();
  const inputs = config.inputs ?? member(mcpSectionOf(config), 'inputs');
  const declared = [
    ...(Array.isArray(inputs) ? inputs.map((input) => [member(input, 'id'), input]) : []),
    ...Object.entries(isObject(config.userConfig) ? config.userConfig : {}),
  ];
  return new Map(
    declared.flatMap(([id, input]) => {
      const value = member(input, 'default') ?? '';
      return typeof id === 'string' && typeof value !== 'object' && value !== '' ? [[id, String(value)] as const] : [];
    }),
  );
}

function entryOf(listed: ListedServer, context: TemplateContext): Entry {
  const { name, server, client, disabledBy } = listed;
  if (disabledBy) return { kind: 'skipped', reason: `it is disabled by ${disabledBy}` };
  const own = syntaxesOf(listed, context.path);
  const parser =
    (syntaxes: Syntax[]) =>
    (text: string): Template =>
      parseTemplate(text, syntaxes, context);
  // A variable in another client's syntax is filled in too, so that it is never sent as it stands.
  const lenient = parser(['placeholder', ...own, 'dollar', 'braces', 'word']);
  const entry = parseEntry(server, client, {
    command: parser(own),
    bridge: lenient,
    // Codex has fields of its own for variables.
    remote: client === 'Codex' ? parsePlaceholders : lenient,
  });
  for (const notice of entry.kind === 'remote' ? clientNotices(listed, own) : [])
    note(`${name} in ${context.path} ${notice}`);
  return entry;
}

/** The servers of any client's config, in the file's order. Throws `InputError` only if the whole file is unreadable. */
export async function readClientConfig(path: string, text?: string): Promise<ClientEntry[]> {
  const { config, servers: own } = await parseConfig(text ?? (await readText(path)), path);
  const included = basename(path) === 'plugin.json' ? await serversInPluginFiles(config, path) : [];
  if (!own && included.length === 0) {
    throw new UnknownLayoutError(`${path} lists no servers in a known layout: expected them under ${KNOWN_LAYOUTS}.`);
  }
  const servers = new Map([...included, ...(own ?? [])].map((listed) => [listed.name, listed]));
  const choiceAgainst = basename(path) === '.mcp.json' ? await claudeProjectChoices(path) : undefined;
  const context = { path, workspace: workspaceOf(path), root: rootOf(path), inputDefaults: inputDefaultsOf(config) };
  return Array.from(servers, ([name, listed]) => ({
    name,
    ...entryOf({ ...listed, disabledBy: listed.disabledBy ?? choiceAgainst?.(name) }, context),
  }));
}
