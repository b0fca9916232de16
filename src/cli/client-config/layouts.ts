// Finds the servers in any client's config, and tells which client reads them.
import { basename } from 'node:path';
import { isObject, type Json, type JsonObject, jsonEqual, member } from '../../base/json.ts';

/** The clients that read an entry in a way of their own. */
export type Client = 'Claude Code' | 'Claude Desktop' | 'Codex' | 'opencode' | 'Zed';

export interface ListedServer {
  name: string;
  server: Json;
  client: Client | undefined;
  /** The setting outside the entry that switches it off. */
  disabledBy?: string | undefined;
}

const TABLES = ['mcpServers', 'servers', 'mcp_servers', 'context_servers', 'amp.mcpServers', 'mcp.servers'];
const SERVER_KEYS = ['url', 'serverUrl', 'httpUrl', 'command', 'transport'];

export const KNOWN_LAYOUTS = 'mcpServers, servers, mcp_servers, context_servers or mcp';

export const namesIn = (list: Json | undefined): string[] =>
  Array.isArray(list) ? list.filter((name) => typeof name === 'string') : [];

const textOf = (value: Json | undefined): string | undefined =>
  value === undefined || typeof value === 'object' ? undefined : String(value);

/** A table of servers may also be a list in which each has a name. */
function membersOf(table: Json | undefined): [string, Json][] {
  if (!Array.isArray(table)) return isObject(table) ? Object.entries(table) : [];
  return table.filter(isObject).map((server, index) => [textOf(server.name) ?? `server-${index + 1}`, server]);
}

/** A table with a server named `url` has an object there, where a server has text. */
const isServer = (value: Json | undefined): boolean =>
  SERVER_KEYS.some((key) => typeof member(value, key) === 'string' || Array.isArray(member(value, key))) ||
  typeof member(member(value, 'transport'), 'type') === 'string';

function clientOfFile(path: string, config: JsonObject): Client | undefined {
  const file = basename(path);
  if (/^\.(mcp|claude)\.json$/.test(file) || /\.claude-plugin[/\\]plugin\.json$/.test(path)) return 'Claude Code';
  if (file === 'claude_desktop_config.json') return 'Claude Desktop';
  return /^opencode\./.test(file) || textOf(config.$schema)?.includes('opencode.ai') ? 'opencode' : undefined;
}

/** VS Code also keeps its `mcp` object in a workspace file or a dev container's. */
export function mcpSectionOf(config: JsonObject): Json | undefined {
  return config.mcp ?? member(config.settings, 'mcp') ?? member(member(config.customizations, 'vscode'), 'mcp');
}

/** opencode's servers are the members of `mcp`, where VS Code has `servers` and Gemini CLI has its settings. */
function serversInMcp(mcp: Json | undefined, client: Client | undefined): ListedServer[] {
  return membersOf(mcp).flatMap(([name, server]): ListedServer[] => {
    if (name === 'servers' && !isServer(server))
      return membersOf(server).map(([name, server]) => ({ name, server, client }));
    return isServer(server) || (client === 'opencode' && isObject(server))
      ? [{ name, server, client: 'opencode' }]
      : [];
  });
}

/** Gemini CLI's lists, which disregard case. */
function geminiSettingAgainst(name: string, config: JsonObject): string | undefined {
  const has = (list: string[]): boolean =>
    list.some((listed) => listed.trim().toLowerCase() === name.trim().toLowerCase());
  const allowed = namesIn(member(config.mcp, 'allowed') ?? config.allowMCPServers);
  if (has(namesIn(member(config.mcp, 'excluded') ?? config.excludeMCPServers))) return 'mcp.excluded';
  return allowed.length > 0 && !has(allowed) ? 'mcp.allowed' : undefined;
}

export function claudeSettingAgainst(name: string, settings: Json | undefined): string | undefined {
  return namesIn(member(settings, 'disabledMcpServers')).includes(name) ? 'disabledMcpServers' : undefined;
}

/** `~/.claude.json` keeps each project's own servers under the project's path. */
function addProjectServers(servers: Map<string, ListedServer>, config: JsonObject, client: Client | undefined): void {
  for (const [folder, project] of membersOf(config.projects)) {
    for (const [name, server] of membersOf(member(project, 'mcpServers'))) {
      const sameName = servers.get(name);
      const isRepeat = sameName !== undefined && jsonEqual(sameName.server, server);
      if (isRepeat && !sameName.disabledBy) continue;
      const unique = sameName && !isRepeat ? `${name}@${folder}` : name;
      servers.set(unique, { name: unique, server, client, disabledBy: claudeSettingAgainst(name, project) });
    }
  }
}

/** The servers in the file's order, or undefined if its layout is no client's. */
export function serversOf(config: Json, path: string, isToml: boolean): ListedServer[] | undefined {
  if (!isObject(config)) return undefined;
  const client = isToml ? 'Codex' : clientOfFile(path, config);
  const tables = TABLES.filter((key) => typeof config[key] === 'object');
  const mcp = mcpSectionOf(config);
  const listed = [
    ...tables.flatMap((key) =>
      membersOf(config[key]).map(
        ([name, server]): ListedServer => ({ name, server, client: key === 'context_servers' ? 'Zed' : client }),
      ),
    ),
    ...serversInMcp(mcp, client),
  ];
  // A plugin's file may be the bare table. In a file of another name every member must be a server, or the
  // `repository` of a package.json would pass for one.
  const members = Object.entries(config).filter(([name]) => !name.startsWith('$'));
  const bare = members.filter(([, server]) => isServer(server));
  if (tables.length === 0 && listed.length === 0 && (/mcp/i.test(basename(path)) || bare.length === members.length)) {
    const all = bare.length > 0 ? members.filter(([, server]) => isObject(server)) : [];
    listed.push(...all.map(([name, server]) => ({ name, server, client })));
  }

  const thisProject = member(config.projects, process.cwd().replaceAll('\\', '/'));
  const servers = new Map(
    listed.map((found) => {
      const { name } = found;
      const disabledBy =
        geminiSettingAgainst(name, config) ??
        claudeSettingAgainst(name, config) ??
        claudeSettingAgainst(name, thisProject);
      return [name, { ...found, disabledBy } as ListedServer];
    }),
  );
  addProjectServers(servers, config, client);
  const isKnown =
    servers.size > 0 ||
    tables.length > 0 ||
    isObject(member(mcp, 'servers')) ||
    (client === 'opencode' && isObject(mcp));
  return isKnown ? [...servers.values()] : undefined;
}
