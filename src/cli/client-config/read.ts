import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { readText } from '../../hosts/node/files.ts';
import { assertShallow, parseJson, repeatedServers } from '../json-file.ts';
import { errorColors, notice, safe } from '../terminal.ts';
import { type Entry, parseEntry } from './entry.ts';
import { parseTemplate, type Template } from './template.ts';

/** Its variables are not expanded yet. */
type ClientEntry = Entry & { name: string };

const BRACES_ONLY_FILES = /^(\.?mcp|\.claude|mcp_config|claude_desktop_config)\.json$/;

/** The configs that exist in the clients' usual places, the project's first. */
export function findClientConfigs(project = process.cwd(), home = homedir()): string[] {
  const { APPDATA, XDG_CONFIG_HOME, CODEX_HOME } = process.env;
  const settings =
    process.platform === 'darwin'
      ? join(home, 'Library/Application Support')
      : (APPDATA ?? XDG_CONFIG_HOME ?? join(home, '.config'));
  const paths = [
    ...['.mcp.json', '.cursor/mcp.json', '.vscode/mcp.json', '.gemini/settings.json', '.codex/config.toml'].map(
      (path) => join(project, path),
    ),
    ...['.claude.json', '.cursor/mcp.json', '.gemini/settings.json', '.codeium/windsurf/mcp_config.json'].map((path) =>
      join(home, path),
    ),
    join(CODEX_HOME ?? join(home, '.codex'), 'config.toml'),
    join(settings, 'Claude/claude_desktop_config.json'),
    join(settings, 'Code/User/mcp.json'),
  ];
  return [...new Set(paths)].filter((path) => existsSync(path));
}

/** The folder that `${workspaceFolder}` names, and in which the config's commands run. */
export function workspaceOf(path: string): string {
  const folder = dirname(resolve(path));
  const owner = /^\.(vscode|cursor|gemini|codex)$/.test(basename(folder)) ? dirname(folder) : folder;
  return owner === homedir() ? process.cwd() : owner;
}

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

const membersOf = (value: Json | undefined): [string, Json][] => (isObject(value) ? Object.entries(value) : []);

function serversOf(config: Json): Map<string, Json> {
  if (!isObject(config)) return new Map();
  const tables = [config.mcpServers, config.servers, config.mcp_servers, isObject(config.mcp) && config.mcp.servers];
  const servers = new Map(tables.flatMap(membersOf));
  // ~/.claude.json keeps each project's own servers under the project's path.
  for (const [folder, project] of membersOf(config.projects)) {
    for (const [name, server] of membersOf(isObject(project) && project.mcpServers)) {
      const sameName = servers.get(name);
      const differs = sameName !== undefined && JSON.stringify(sameName) !== JSON.stringify(server);
      servers.set(differs ? `${name}@${folder}` : name, server);
    }
  }
  return servers;
}

/** The servers of any client's config, in the file's order. Throws `InputError` only if the whole file is unreadable. */
export async function readClientConfig(path: string, text?: string): Promise<ClientEntry[]> {
  const content = text ?? (await readText(path));
  const toml = isToml(content, path);
  const config = toml ? await parseToml(content, path) : parseJson(content, path);
  assertShallow(config, path);
  for (const name of toml ? [] : repeatedServers(content)) {
    notice(`${errorColors.yellow('note')} ${safe(path)} has two servers named ${safe(name)}; only the last counts`);
  }
  const workspace = workspaceOf(path);
  return [...serversOf(config)].map(([name, server]) => {
    const bareVariables = !BRACES_ONLY_FILES.test(basename(path)) || (isObject(server) && 'httpUrl' in server);
    // Codex has no variables inside strings.
    const parse = (value: string): Template => (toml ? [value] : parseTemplate(value, { workspace, bareVariables }));
    return { name, ...parseEntry(server, parse) };
  });
}
