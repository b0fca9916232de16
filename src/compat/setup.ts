import { shellQuote } from './shell-quote.ts';
import { type ClientView, usesLegacySse } from './view.ts';
import type { AuthRoute, SetupFormat } from './vocabulary.ts';

/** What a setup snippet is made from. */
export interface Connection {
  /** Only letters, digits and inner hyphens. */
  name: string;
  url: string;
  route: AuthRoute;
  /** The older HTTP+SSE transport. */
  sse: boolean;
  stateless: boolean;
  paged: boolean;
}

export interface StdioConnection {
  name: string;
  command: string;
  args: string[];
}

export interface Setup {
  format: SetupFormat;
  text: string;
  /** Where the text goes, and what to do next. */
  hint: string;
}

export const TOKEN_VARIABLE = 'MCP_TOKEN';
export const CLIENT_ID = 'YOUR_CLIENT_ID';
/** The header as a shell expands it. */
export const SHELL_HEADER = `--header "Authorization: Bearer $${TOKEN_VARIABLE}"`;
/** The headers of a config file that expands `${env:NAME}`. */
export const ENV_HEADERS = { Authorization: `Bearer \${env:${TOKEN_VARIABLE}}` };

export function connectionOf(view: ClientView): Connection {
  const { result, label, route, era, pages, hasQuery } = view;
  return {
    name: label,
    url: result.endpoint + (hasQuery ? '?YOUR_QUERY' : ''),
    route: route ?? 'none',
    sse: usesLegacySse(view),
    stateless: era === 'stateless',
    paged: pages.length > 1,
  };
}

export const usesOAuth = ({ route }: Connection): boolean => route !== 'none' && route !== 'token';

/** A string in JSON, TOML, TypeScript and Python alike, for ASCII text such as a parsed URL. */
export const literal = (text: string): string => JSON.stringify(text);

type Part = string | false;

const joined = (parts: Part[], separator: string): string => parts.filter((part) => part !== false).join(separator);
export const words = (...parts: Part[]): string => joined(parts, ' ');
export const lines = (...parts: Part[]): string => joined(parts, '\n');

export function jsonSetup(value: object, ...hints: Part[]): Setup {
  return { format: 'json', text: JSON.stringify(value, null, 2), hint: words(...hints) };
}

export const tokenHint = ({ route }: Connection): Part => route === 'token' && `Put the token in ${TOKEN_VARIABLE}.`;

export const callbackHint = ({ route }: Connection, ...callbacks: string[]): Part =>
  route === 'client_id' && `Register a client that redirects to ${callbacks.join(' and ')}, and enter its id.`;

/** For a client whose own command line adds a server. */
export function addCommandSetup(prefix: string, { command, args }: StdioConnection): Setup {
  return { format: 'shell', text: words(prefix, ...[command, ...args].map(shellQuote)), hint: 'Run it in a terminal.' };
}

export const NO_STDIO_SETUP: Setup = {
  format: 'text',
  text: '',
  hint: 'It cannot start a command. Serve the server over HTTP at a public URL, and run connect on that.',
};
