import { isObject, type Json, type JsonObject } from './json.ts';

/** A tool as its server listed it. Only the name is certain: every other field may be absent or malformed. */
export type Tool = JsonObject & { name: string };

/** SHA-256 of the UTF-8 text, as hex. The host supplies a fast one. */
export type Sha256 = (text: string) => string;

export function isTool(value: unknown): value is Tool {
  return isObject(value) && typeof value.name === 'string';
}

const UNORDERED_KEYWORDS = new Set(['required', 'enum', 'type']);

function canonicalText(value: Json, unordered = false): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => canonicalText(item));
    return `[${(unordered ? items.sort() : items).join(',')}]`;
  }
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key] as Json, UNORDERED_KEYWORDS.has(key))}`);
  return `{${members.join(',')}}`;
}

/** Unchanged by the order of tools, of keys, and of `required`, `enum` and `type`. */
export function hashTools(tools: readonly Tool[], sha256: Sha256): string {
  return sha256(canonicalText(tools as Tool[], true));
}
