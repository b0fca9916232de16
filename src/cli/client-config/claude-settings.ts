// Claude Code keeps the user's choices about a project's `.mcp.json` in other files.
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { type Json, member } from '../../base/json.ts';
import { readText } from '../../hosts/node/files.ts';
import { parseJson } from '../json-file.ts';
import { claudeSettingAgainst, namesIn } from './layouts.ts';

/** A file that is missing or broken switches nothing off. */
async function readSettings(path: string): Promise<Json | undefined> {
  try {
    return parseJson(await readText(path), path);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Returns a function that gives the setting, and its file, that switches a server of this `.mcp.json` off. */
export async function claudeProjectChoices(mcpJson: string): Promise<(name: string) => string | undefined> {
  const project = dirname(resolve(mcpJson));
  const { CLAUDE_CONFIG_DIR } = process.env;
  const state = await readSettings(join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json'));
  const sources: [file: string, settings: Json | undefined][] = [
    ['.claude/settings.local.json', await readSettings(join(project, '.claude/settings.local.json'))],
    ['.claude/settings.json', await readSettings(join(project, '.claude/settings.json'))],
    [
      '~/.claude/settings.json',
      await readSettings(join(CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json')),
    ],
    ['~/.claude.json', member(member(state, 'projects'), project.replaceAll('\\', '/'))],
  ];
  return (name) => {
    for (const [file, settings] of sources) {
      const isRejected = namesIn(member(settings, 'disabledMcpjsonServers')).includes(name);
      const setting = isRejected ? 'disabledMcpjsonServers' : claudeSettingAgainst(name, settings);
      if (setting) return `${setting} in ${file}`;
    }
    return undefined;
  };
}
