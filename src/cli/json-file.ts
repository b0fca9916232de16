import { getNodeValue, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { InputError } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { MAX_DEPTH } from '../probe/limits.ts';

const SERVER_TABLE = /^(mcpServers|servers|context_servers|mcp)$/;

/** What the text at a syntax error starts with, and what that means. */
const COMMON_MISTAKES: [RegExp, string][] = [
  [/^<{7}/, 'a merge conflict is unresolved'],
  [/^```/, 'not valid JSON: remove the Markdown code fence'],
  [/^['‘’“”]/, 'not valid JSON: write strings in straight double quotes'],
];

/** Allows comments and trailing commas. Errors give the line but never quote it, since it may hold a secret. */
export function parseJson(text: string, path: string): Json {
  try {
    // `JSON.parse` is several times faster, so it is tried first.
    return JSON.parse(text);
  } catch {
    return parseJsonWithComments(text, path);
  }
}

function parseJsonWithComments(text: string, path: string): Json {
  if (text.trim() === '') throw new InputError(`${path} is empty.`);
  const errors: ParseError[] = [];
  let value: Json;
  try {
    // Unlike the library's `parse`, its tree keeps a key named `__proto__`.
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    value = tree ? structuredClone(getNodeValue(tree)) : null;
  } catch {
    throw new InputError(`${path} is nested too deeply.`);
  }
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  const mistake = COMMON_MISTAKES.find(([start]) => start.test(text.slice(first.offset, first.offset + 10)))?.[1];
  if (mistake) throw new InputError(`${path}:${line}: ${mistake}.`);
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw new InputError(`${path}:${line}: not valid JSON: ${cause.toLowerCase()}.`);
}

/** Server names that occur twice in one object. A JSON parser silently keeps only the last. */
export function repeatedServers(text: string): string[] {
  const seen = new Set<string>();
  const repeats: string[] = [];
  visit(text, {
    onObjectProperty: (name, _offset, _length, _line, _column, pathOf) => {
      const path = pathOf();
      if (!SERVER_TABLE.test(`${path.at(-1)}`)) return;
      const key = JSON.stringify([path, name]);
      if (seen.has(key)) repeats.push(name);
      seen.add(key);
    },
  });
  return repeats;
}

function isTooDeep(value: Json, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}

/** `label` names the value in the error message. */
export function assertShallow(value: Json, label: string): void {
  if (isTooDeep(value, 1)) throw new InputError(`${label} is nested more than ${MAX_DEPTH} deep.`);
}
