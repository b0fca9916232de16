import { isObject, type Json, type JsonObject } from '../../base/json.ts';

export interface Subschema {
  schema: JsonObject;
  /** The keywords that lead to it from the root, each once. */
  under: readonly string[];
}

const BY_NAME = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const IN_PLACE = new Set([
  'items',
  'prefixItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'unevaluatedItems',
  'propertyNames',
  'oneOf',
  'anyOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
]);

export function isEmpty(schema: JsonObject): boolean {
  for (const _ in schema) return false;
  return true;
}

/** The schema and every schema inside it that has a keyword, the root first. References are not followed. */
export function subschemas(root: Json | undefined): readonly Subschema[] {
  if (!isObject(root)) return [];
  const all: Subschema[] = [{ schema: root, under: [] }];
  // The list grows while it is read.
  for (const { schema, under } of all) {
    for (const keyword in schema) {
      const value = schema[keyword];
      if (typeof value !== 'object' || value === null || !(BY_NAME.has(keyword) || IN_PLACE.has(keyword))) continue;
      const inner = under.includes(keyword) ? under : [...under, keyword];
      for (const child of BY_NAME.has(keyword) || Array.isArray(value) ? Object.values(value) : [value]) {
        if (isObject(child) && !isEmpty(child)) all.push({ schema: child, under: inner });
      }
    }
  }
  return all;
}
