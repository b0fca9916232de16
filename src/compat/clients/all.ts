import type { Opening } from '../../probe/openings/opening.ts';
import type { Client } from '../client.ts';
import { openingKey } from '../openings.ts';
import { CLIENT_IDS, type ClientId } from '../vocabulary.ts';
import { chatgpt } from './chatgpt.ts';
import { claude } from './claude.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { geminiCli } from './gemini-cli.ts';
import { openaiApi } from './openai-api.ts';
import { opencode } from './opencode.ts';
import { pythonSdk } from './python-sdk.ts';
import { typescriptSdk1 } from './typescript-sdk-1.ts';
import { typescriptSdk2 } from './typescript-sdk-2.ts';
import { vscode } from './vscode.ts';
import { windsurf } from './windsurf.ts';
import { zed } from './zed.ts';

export const CLIENTS: Record<ClientId, Client> = {
  claude,
  'claude-code': claudeCode,
  chatgpt,
  'openai-api': openaiApi,
  codex,
  cursor,
  vscode,
  'gemini-cli': geminiCli,
  windsurf,
  opencode,
  zed,
  'typescript-sdk-1': typescriptSdk1,
  'typescript-sdk-2': typescriptSdk2,
  'python-sdk': pythonSdk,
};

/** The `openings` setting of a probe whose observation is to be judged for these clients. */
export function openingsOf(ids: readonly ClientId[] = CLIENT_IDS): Record<string, Opening> {
  const openings: Record<string, Opening> = {};
  for (const id of ids) {
    const { handshake, stateless } = CLIENTS[id].openings;
    openings[openingKey(id, 'handshake')] = handshake;
    if (stateless) openings[openingKey(id, 'stateless')] = stateless;
  }
  return openings;
}
