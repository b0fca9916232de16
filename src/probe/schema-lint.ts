import { isObject, type Json, type JsonObject, pointerSteps } from '../base/json.ts';
import type { FindingId } from './findings/catalogue.ts';
import { KEYWORD_FORMS } from './schema-keywords.ts';
import { isStringList } from './validators.ts';

/** `nested-schema-invalid` costs one tool, where `schema-invalid` costs the whole list. */
export type SchemaFault = FindingId | 'nested-schema-invalid';

export interface SchemaPlace {
  side?: 'input' | 'output';
  /** Such as `filters[].name`. Empty at the root. */
  path?: string;
  /** The keyword at fault, with its value. */
  keyword?: string;
  /** In place of the finding's general advice. */
  fix?: string;
}

type Report = (fault: SchemaFault, place: SchemaPlace) => void;

const BY_NAME = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas']);
const IN_PLACE = new Set(['additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not', 'if', 'then', 'else']);
const FOR_ITEMS = new Set(['items', 'prefixItems']);

const NOT_A_SCHEMA = 'Give it a schema, such as { "type": "string" }.';

/** What other languages call the types of JSON Schema. */
const TYPE_ALIASES: [RegExp, string][] = [
  [/^(u?int(eger)?\d*|long|bigint)$/i, 'integer'],
  [/^(float\d*|double|decimal|number)$/i, 'number'],
  [/^(str|string|text)$/i, 'string'],
  [/^bool(ean)?$/i, 'boolean'],
  [/^(list|array|tuple)$/i, 'array'],
  [/^(dict|map|object|json)$/i, 'object'],
];

function fixFor(keyword: string, value: Json): string | undefined {
  if (keyword === 'type') {
    const meant = TYPE_ALIASES.find(([alias]) => alias.test(JSON.stringify(value).slice(1, -1)))?.[1];
    return meant
      ? `Write "type": "${meant}".`
      : 'Use string, number, integer, boolean, array, object or null as the type.';
  }
  if (keyword === 'enum' || keyword === 'examples') return `Write ${keyword} as a list, such as ["a", "b"].`;
  if (keyword === 'required') return 'Write required as a list of names beside properties.';
  if (keyword === 'properties')
    return 'Write properties as an object with a schema for each name, and as {} if it is empty.';
  return /^(exclusive)?(min|max)/i.test(keyword) ? `Give ${keyword} a number.` : undefined;
}

function resolves(root: JsonObject, reference: string): boolean {
  const pointer = new URLSearchParams(`k=${reference.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get('k') ?? '';
  let node: unknown = root;
  for (const name of pointerSteps(pointer)) {
    if (typeof node !== 'object' || node === null || !Object.hasOwn(node, name)) return false;
    node = (node as JsonObject)[name];
  }
  return true;
}

const validProperties = new Set<string>();

/** Compiles each Unicode property once, since the engine expands every use, which a hostile pattern makes very costly. */
function withoutProperties(pattern: string): string {
  return pattern.replace(/\\(?:[pP]\{([\w=]+)\}|.)/gs, (all, property: string | undefined) => {
    if (!property) return all;
    if (!validProperties.has(property) && new RegExp(all, 'u')) validProperties.add(property);
    return '\\d';
  });
}

/** Whether it is a regular expression with the u flag. Modifiers such as `(?i:…)` are refused, as in Node 20 and 22. */
export function isRegExp(pattern: Json): boolean {
  if (typeof pattern !== 'string') return false;
  try {
    return Boolean(new RegExp(withoutProperties(pattern).replace(/(?<!\\)\(\?[ims-]+:/g, '(?i'), 'u'));
  } catch {
    return false;
  }
}

/** Reports what clients refuse in a tool's input or output schema. */
export function lintSchema(root: JsonObject, side: 'input' | 'output', report: Report): void {
  const reportKeyword = (fault: SchemaFault, path: string, keyword: string, value: Json): void =>
    report(fault, {
      side,
      path,
      keyword: `"${keyword}": ${JSON.stringify(value).slice(0, 100)}`,
      fix: fixFor(keyword, value),
    });

  function visit(schema: Json, base: JsonObject, path: string, isDefinition: boolean): void {
    if (!isObject(schema)) {
      if (typeof schema !== 'boolean') report('nested-schema-invalid', { side, path, fix: NOT_A_SCHEMA });
      return;
    }
    const { $id, $ref, pattern } = schema;
    const scope = typeof $id === 'string' && !$id.startsWith('#') ? schema : base;
    if (typeof $ref === 'string' && $ref.startsWith('#/') && !resolves(scope, $ref))
      reportKeyword('ref-unresolved', path, '$ref', $ref);
    if (side === 'output' && typeof pattern === 'string' && !isRegExp(pattern))
      reportKeyword('output-pattern-invalid', path, 'pattern', pattern);
    if (side === 'input' && schema.type === 'array' && !schema.items && !isDefinition)
      report('array-without-items', { side, path });
    for (const keyword in schema) {
      const value = schema[keyword] as Json;
      if (BY_NAME.has(keyword) && isObject(value)) {
        const inDefinitions = isDefinition || keyword === '$defs' || keyword === 'definitions';
        for (const name in value) visit(value[name] as Json, scope, path ? `${path}.${name}` : name, inDefinitions);
      } else if (IN_PLACE.has(keyword) || FOR_ITEMS.has(keyword)) {
        const inner = FOR_ITEMS.has(keyword) ? `${path}[]` : path;
        for (const child of Array.isArray(value) ? value : [value]) visit(child, scope, inner, isDefinition);
      } else if (KEYWORD_FORMS['2020-12'].get(keyword)?.(value) === false) {
        reportKeyword('nested-schema-invalid', path, keyword, value);
      }
    }
  }

  // The SDKs validate this much of every schema while they list.
  const { properties = {}, required = [] } = root;
  if (!isStringList(required)) reportKeyword('schema-invalid', '', 'required', required);
  if (!isObject(properties)) {
    reportKeyword('schema-invalid', '', 'properties', properties);
    return;
  }
  for (const [path, property] of Object.entries(properties)) {
    if (typeof property === 'boolean') report('boolean-property-schema', { side, path });
    else if (typeof property !== 'object' || property === null)
      report('schema-invalid', { side, path, fix: NOT_A_SCHEMA });
  }
  visit(root, root, '', false);
}
