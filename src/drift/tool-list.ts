import type { Sha256 } from '../base/hash.ts';
import { isObject, type Json, type JsonObject, sortedObject, withSortedKeys } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, type Steps } from '../base/steps.ts';

/** A tool as its server listed it. Only the name is certain: every other field may be absent or malformed. */
export type Tool = JsonObject & { name: string };

export function isTool(value: unknown): value is Tool {
  return isObject(value) && typeof value.name === 'string';
}

export function sortedByText<T extends Json>(items: T[]): T[] {
  if (items.length < 2) return items;
  return items
    .map((item) => ({ item, text: JSON.stringify(item) }))
    .sort((a, b) => (a.text < b.text ? -1 : Number(a.text > b.text)))
    .map(({ item }) => item);
}

function sortedSet(items: Json[]): Json[] {
  return items.every((item) => typeof item === 'string') ? items.toSorted() : sortedByText(items.map(withSortedKeys));
}

function canonicalKeyword(value: Json, keyword: string): Json {
  if (typeof value !== 'object' || value === null) return value;
  switch (keyword) {
    case 'required':
    case 'enum':
    case 'type':
      return Array.isArray(value) ? sortedSet(value) : withSortedKeys(value);
    // These hold data and not schemas, so an array named `required` inside them must keep its order.
    case 'const':
    case 'default':
    case 'example':
    case 'examples':
      return withSortedKeys(value);
    // The keys of these are names and not keywords: a property may be called `default`.
    case 'properties':
    case 'patternProperties':
    case '$defs':
    case 'definitions':
    case 'dependencies':
    case 'dependentRequired':
    case 'dependentSchemas':
      return isObject(value) ? sortedObject(value, canonicalSchema) : canonicalSchema(value);
    default:
      return canonicalSchema(value);
  }
}

function canonicalSchema(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(canonicalSchema);
  return isObject(schema) ? sortedObject(schema, canonicalKeyword) : schema;
}

function canonicalTool(tool: Tool): Tool {
  return sortedObject(tool, (value, field) =>
    field === 'inputSchema' || field === 'outputSchema' ? canonicalSchema(value) : withSortedKeys(value),
  ) as Tool;
}

function* inCanonicalOrder(tools: readonly Tool[]): Generator<Tool> {
  const byName = groupBy(tools, ({ name }) => name);
  for (const name of [...byName.keys()].sort()) yield* sortedByText((byName.get(name) ?? []).map(canonicalTool));
}

/** A copy with the tools, all keys, and each schema's `required`, `enum` and `type` in order. */
export function canonicalTools(tools: readonly Tool[]): Tool[] {
  return [...inCanonicalOrder(tools)];
}

/** Unchanged by the order of tools, of keys, and of `required`, `enum` and `type`. */
export function* hashToolsSteps(tools: readonly Tool[], sha256: Sha256): Steps<string> {
  const texts = yield* mapSteps(inCanonicalOrder(tools), JSON.stringify);
  return sha256(['[', ...texts.flatMap((text, index) => (index > 0 ? [',', text] : text)), ']']);
}
