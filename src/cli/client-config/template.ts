import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { printable } from '../../base/quote.ts';
import { fileError } from '../../hosts/node/files.ts';

/**
 * A value that is kept outside the config: in the environment, in a file, or by the client, which asks its user for an
 * `input`. A `placeholder` is one that we cannot fill in, and its name is the text as written.
 */
export interface Reference {
  kind: 'env' | 'input' | 'file' | 'placeholder';
  name: string;
  fallback?: string;
}

/** A config's string, whichever client's syntax it was written in. */
export type Template = (string | Reference)[];

/** What is left of an example, a CI template or a shell script, and no client fills in. */
const PLACEHOLDERS = [
  // {{token}}, ${{ secrets.TOKEN }}, {token} and <YOUR_TOKEN>
  String.raw`\$?\{\{[^{}]*\}\}|\{[A-Za-z_-]{2,60}\}|<[A-Za-z][\w .-]{1,60}>`,
  // YOUR_API_KEY and your-token-here
  String.raw`\b(?:YOUR[\w-]{0,40}(?:KEY|TOKEN|SECRET)(?:[_-]HERE)?|your[\w-]{0,40}(?:key|token|secret)(?:[_-]here)?)(?![\w.-])`,
  // $(command), ${A:-${B}}, $env:TOKEN and %TOKEN%
  String.raw`\$\([^()]{1,200}\)|\$\{\w+:-\$\{[^{}]*\}\}|\$env:\w+|(?<![^\s=])%[A-Z][A-Z\d_]{3,}%(?![^\s&])`,
];

/** The ways to write a variable. */
export const SYNTAXES = {
  /** `${VAR}`, `${env:VAR}`, `${input:id}` and the like. */
  dollar: String.raw`\$\{[^{}]*\}`,
  /** Gemini CLI and Copilot CLI read `$VAR`. */
  bare: String.raw`\$[A-Za-z_]\w*`,
  /** opencode's `{env:VAR}` and `{file:path}`. */
  braces: String.raw`\{(?:env|file):[^{}]+\}`,
  /** `$TOKEN` as a whole word, which is no part of a password even where the client does not fill it in. */
  word: String.raw`(?<![^\s=/])\$[A-Z_][A-Z\d_]+(?![^\s&/])`,
  placeholder: PLACEHOLDERS.join('|'),
};
export type Syntax = keyof typeof SYNTAXES;

export interface TemplateContext {
  /** The config itself. */
  path: string;
  workspace: string;
  /** The folder of the plugin or extension, if the config is one's. */
  root: string;
  /** The value that the client offers for an input. */
  inputDefaults: Map<string, string>;
}

export const fromHome = (path: string): string => path.replace(/^~(?=[/\\])/, homedir);

function builtIn(name: string, { workspace, root }: TemplateContext): string | undefined {
  return new Map([
    ['userHome', homedir()],
    ['workspaceFolder', workspace],
    ['workspaceRoot', workspace],
    ['workspacePath', workspace],
    ['workspaceFolderBasename', basename(workspace)],
    ['pathSeparator', sep],
    ['/', sep],
    ['CLAUDE_PLUGIN_ROOT', root],
    ['PLUGIN_ROOT', root],
    ['extensionPath', root],
    ['CLAUDE_PROJECT_DIR', process.env.CLAUDE_PROJECT_DIR || process.cwd()],
  ]).get(name);
}

const WHOLE_PLACEHOLDER = new RegExp(`^(?:${SYNTAXES.placeholder})$`);

/** A default that is itself a placeholder is none. */
const usableDefault = (text: string | undefined): string | undefined =>
  text && WHOLE_PLACEHOLDER.test(text) ? undefined : text;

function parseVariable(token: string, context: TemplateContext): string | Reference {
  if (WHOLE_PLACEHOLDER.test(token)) return { kind: 'placeholder', name: token };
  if (/^\$\w/.test(token)) {
    // An upper-case `$TOKEN` is always a variable. The `$word` in `pa$word` is one only if it is set.
    return { kind: 'env', name: token.slice(1), fallback: /[a-z]/.test(token) ? token : undefined };
  }
  const body = /^\$?\{([^{}]*)\}$/.exec(token)?.[1] ?? '';
  const known = builtIn(body, context) ?? builtIn(body.split(':-')[0] as string, context);
  if (known) return known;
  const input = /^(?:input:|user_config\.)(.+)/s.exec(body)?.[1];
  if (input) return { kind: 'input', name: input, fallback: usableDefault(context.inputDefaults.get(input)) };
  if (body.startsWith('file:')) {
    const base = token.startsWith('$') ? context.workspace : dirname(context.path);
    return { kind: 'file', name: resolve(base, fromHome(body.slice('file:'.length))) };
  }
  const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/s.exec(body) ?? [];
  return name ? { kind: 'env', name, fallback: usableDefault(fallback) } : { kind: 'placeholder', name: token };
}

function splitAt(text: string, syntaxes: readonly Syntax[], parse: (token: string) => string | Reference): Template {
  if (syntaxes.length === 0) return [text];
  return text
    .split(new RegExp(`(${syntaxes.map((syntax) => SYNTAXES[syntax]).join('|')})`))
    .map((piece, index) => (index % 2 === 0 ? piece : parse(piece)))
    .filter((part) => part !== '');
}

export function parseTemplate(text: string, syntaxes: readonly Syntax[], context: TemplateContext): Template {
  return splitAt(text, syntaxes, (token) => parseVariable(token, context));
}

/** For a client that fills nothing in, whatever looks like a variable is a placeholder. */
export function parsePlaceholders(text: string): Template {
  return splitAt(text, ['placeholder', 'dollar', 'braces', 'word'], (name) => ({ kind: 'placeholder', name }));
}

/** The environment variable that holds a value: `API_KEY` stands in for VS Code's input `api-key`. */
export function variableFor({ kind, name }: Reference): string {
  return kind === 'input' ? name.replace(/\W/g, '_').toUpperCase() : name;
}

/** Undefined when it is not set and has no default. */
export function lookUp(reference: Reference): string | undefined {
  if (reference.kind === 'placeholder') return undefined;
  if (reference.kind === 'file') {
    try {
      return readFileSync(reference.name, 'utf8').trim();
    } catch (error) {
      throw fileError('read', reference.name, error);
    }
  }
  const variable = variableFor(reference);
  const value = Object.hasOwn(process.env, variable) ? process.env[variable] : undefined;
  return value || (reference.fallback ?? value);
}

export function describeUnset(reference: Reference): string {
  if (reference.kind === 'placeholder')
    return `${printable(reference.name, 40)} is a placeholder that cannot be filled in`;
  return reference.kind === 'input'
    ? `the input ${reference.name} has no value, since its client asks the user for one; set ${variableFor(reference)} in its place`
    : `the environment variable ${reference.name} is not set`;
}

/** Throws `InputError` for a value that is not set. */
export function expand(template: Template): string {
  const values = template.map((part) => {
    if (typeof part === 'string') return part;
    const value = lookUp(part);
    if (value === undefined) throw new InputError(describeUnset(part));
    return value;
  });
  return values.join('');
}
