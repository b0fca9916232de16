// Where clients keep their configs.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

const DEVIN_FILES = ['mcp_config.local.json', 'mcp_config.json', 'config.local.json', 'config.json'];
const OPENCODE_FILES = ['opencode.json', 'opencode.jsonc'];
const CLINE_FILE = 'settings/cline_mcp_settings.json';

const PROJECT_CONFIGS = [
  '.mcp.json',
  '.cursor/mcp.json',
  '.vscode/mcp.json',
  '.gemini/settings.json',
  '.codex/config.toml',
  '.zed/settings.json',
  '.github/mcp.json',
  '.roo/mcp.json',
  '.kiro/settings/mcp.json',
  '.claude-plugin/plugin.json',
  'gemini-extension.json',
  ...OPENCODE_FILES.flatMap((file) => [file, `.opencode/${file}`]),
  ...DEVIN_FILES.map((file) => `.devin/${file}`),
];

/** The folders in which a client keeps its files at the root of a project or plugin. */
const CLIENT_FOLDER = /^\.(vscode|cursor|gemini|codex|zed|github|roo|kiro|opencode|devin|devcontainer|\w+-plugin)$/;

function foldersIn(parent: string, prefix = ''): string[] {
  try {
    return readdirSync(parent).flatMap((name) => (name.startsWith(prefix) ? join(parent, name) : []));
  } catch {
    return [];
  }
}

function userConfigs(home: string): string[] {
  const { env, platform } = process;
  const xdg = env.XDG_CONFIG_HOME || join(home, '.config');
  const appData = platform === 'darwin' ? join(home, 'Library/Application Support') : env.APPDATA || xdg;
  // Windows redirects the files of an app from the Microsoft Store into a folder of its package.
  const storePackages = foldersIn(join(env.LOCALAPPDATA || join(home, 'AppData/Local'), 'Packages'), 'Claude_');
  return [
    join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    join(home, '.cursor/mcp.json'),
    join(home, '.gemini/settings.json'),
    ...foldersIn(join(home, '.gemini/extensions')).map((folder) => join(folder, 'gemini-extension.json')),
    join(home, '.codeium/windsurf/mcp_config.json'),
    join(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    join(env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json'),
    join(home, '.kiro/settings/mcp.json'),
    join(appData, 'Claude/claude_desktop_config.json'),
    ...storePackages.map((folder) => join(folder, 'LocalCache/Roaming/Claude/claude_desktop_config.json')),
    join(appData, 'Code/User/mcp.json'),
    join(appData, 'Code - Insiders/User/mcp.json'),
    ...OPENCODE_FILES.map((file) => join(xdg, 'opencode', file)),
    join(xdg, 'zed/settings.json'),
    ...(env.APPDATA ? [join(env.APPDATA, 'Zed/settings.json')] : []),
    join(env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, '.cline'), 'data'), CLINE_FILE),
    join(appData, 'Code/User/globalStorage/saoudrizwan.claude-dev', CLINE_FILE),
    ...DEVIN_FILES.map((file) => join(env.APPDATA || xdg, 'devin', file)),
  ];
}

/** The configs that exist in the clients' usual places, the project's first. */
export function findClientConfigs(project = process.cwd(), home = homedir()): string[] {
  const paths = [...PROJECT_CONFIGS.map((path) => join(project, path)), ...userConfigs(home)];
  return [...new Set(paths)].filter((path) => existsSync(path));
}

/** The project or plugin that a config belongs to. */
export function rootOf(path: string): string {
  const folder = dirname(resolve(path)).replace(/(?<=\.kiro)[/\\]settings$/, '');
  return CLIENT_FOLDER.test(basename(folder)) ? dirname(folder) : folder;
}

/** The folder that `${workspaceFolder}` names, and in which the config's commands run. A user's config has none of its own. */
export function workspaceOf(path: string): string {
  const root = rootOf(path);
  return root === homedir() || userConfigs(homedir()).includes(resolve(path)) ? process.cwd() : root;
}
