// Where clients differ in how they read an entry.
import { basename } from 'node:path';
import { isObject, type Json, member } from '../../base/json.ts';
import { URL_KEYS } from './entry.ts';
import type { Client, ListedServer } from './layouts.ts';
import { SYNTAXES, type Syntax } from './template.ts';

const FILES_WITHOUT_BARE_VARIABLES =
  /^(\.?mcp|\.claude|plugin|mcp_config(\.local)?|claude_desktop_config|cline_mcp_settings)\.json$/;
const OWN_SYNTAXES: Partial<Record<Client, Syntax[]>> = { Codex: [], Zed: [], opencode: ['braces'] };
const CLAUDE_CODE_REMOTE_TYPES: Json[] = ['http', 'streamable-http', 'sse', 'ws'];

/** The ways of writing a variable that the client fills in. */
export function syntaxesOf({ client, server }: ListedServer, path: string): Syntax[] {
  const readsBare = !FILES_WITHOUT_BARE_VARIABLES.test(basename(path)) || member(server, 'httpUrl') !== undefined;
  return (client && OWN_SYNTAXES[client]) ?? (readsBare ? ['dollar', 'bare', 'word'] : ['dollar']);
}

/** Why the client does not use a remote entry as we do. Each completes a sentence that begins with the entry's name. */
export function clientNotices({ client, server }: ListedServer, syntaxes: Syntax[]): string[] {
  if (!isObject(server) || !URL_KEYS.some((key) => server[key])) return [];
  const notices: string[] = [];
  if (client === 'Claude Desktop') {
    notices.push(
      'has a url, so Claude Desktop skips it: add it as a connector in the settings, or run it through mcp-remote',
    );
  }
  if (client === 'Claude Code' && !(server.url && CLAUDE_CODE_REMOTE_TYPES.includes(server.type ?? null))) {
    const problem = !server.url ? 'no "url"' : server.type === undefined ? 'a url but no "type"' : 'an unknown "type"';
    notices.push(`has ${problem}, so Claude Code skips it: write "type": "http" and "url"`);
  }
  const texts = [
    ...URL_KEYS.map((key) => server[key]),
    ...[server.headers, server.http_headers].filter(isObject).flatMap(Object.values),
  ];
  const uses = (syntax: Syntax): boolean =>
    texts.some((text) => typeof text === 'string' && new RegExp(`(?<![$])${SYNTAXES[syntax]}`).test(text));
  for (const [syntax, example] of [
    ['dollar', '${VAR}'],
    ['braces', '{env:VAR}'],
    ['word', '$VAR'],
  ] as const) {
    if (!syntaxes.includes(syntax) && uses(syntax))
      notices.push(`has a variable of the form ${example}, which ${client ?? 'its client'} does not fill in`);
  }
  return notices;
}
