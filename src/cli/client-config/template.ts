import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { fileError } from '../../hosts/node/files.ts';

/** A value that is kept outside the config: in the environment, in VS Code's prompt (`input`), or in a file. */
export interface Reference {
  kind: 'env' | 'input' | 'file';
  name: string;
  fallback?: string;
}

/** A config's string, whichever client's syntax it was written in. */
export type Template = (string | Reference)[];

interface Syntax {
  workspace: string;
  /** Gemini CLI alone reads `$VAR` without braces. */
  bareVariables: boolean;
}

export const fromHome = (path: string): string => path.replace(/^~(?=[/\\])/, homedir);

function parseBraces(body: string, { workspace }: Syntax): string | Reference {
  const builtIn = new Map([
    ['userHome', homedir()],
    ['workspaceFolder', workspace],
    ['workspaceFolderBasename', basename(workspace)],
    ['pathSeparator', sep],
    ['/', sep],
  ]).get(body);
  if (builtIn) return builtIn;
  if (body.startsWith('input:')) return { kind: 'input', name: body.slice('input:'.length) };
  if (body.startsWith('file:')) return { kind: 'file', name: resolve(workspace, fromHome(body.slice('file:'.length))) };
  const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/s.exec(body) ?? [];
  return name ? { kind: 'env', name, fallback } : `\${${body}}`;
}

function parseVariable(token: string, syntax: Syntax): string | Reference {
  if (token.startsWith('${')) return parseBraces(token.slice(2, -1), syntax);
  if (!syntax.bareVariables) return token;
  // An upper-case `$TOKEN` is always a variable. The `$word` in `pa$word` is one only if it is set.
  return { kind: 'env', name: token.slice(1), fallback: /[a-z]/.test(token) ? token : undefined };
}

export function parseTemplate(text: string, syntax: Syntax): Template {
  return text
    .split(/(\$\{[^{}]*\}|\$[A-Za-z_]\w*)/)
    .map((piece, index) => (index % 2 === 0 ? piece : parseVariable(piece, syntax)))
    .filter((part) => part !== '');
}

/** The environment variable that holds a value: `API_KEY` stands in for VS Code's input `api-key`. */
export function variableFor({ kind, name }: Reference): string {
  return kind === 'input' ? name.replace(/\W/g, '_').toUpperCase() : name;
}

/** Undefined when it is not set and has no default. */
export function lookUp(reference: Reference): string | undefined {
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
  return reference.kind === 'input'
    ? `the input ${reference.name} is not in the file, and ${variableFor(reference)} is not set in its place`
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
