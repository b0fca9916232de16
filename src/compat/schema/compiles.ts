import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { Budget, Undecided } from '../../drift/logic/budget.ts';
import { childSite, References, type Site } from '../../drift/schema/references.ts';
import type { Dialect } from '../../probe/schema-keywords.ts';
import { isRegExp } from '../../probe/schema-lint.ts';
import {
  fieldValidators,
  hasValidFields,
  isBoolean,
  isNumber,
  isSchema,
  isString,
  isTypeName,
} from '../../probe/validators.ts';
import { isEmpty } from './subschemas.ts';

// Both TypeScript SDKs compile output schemas with Ajv, which cannot run where eval is barred and is slow on large
// lists. This predicts whether it would throw, with `strict` and `validateSchema` off as they have them.

const KEYWORDS = fieldValidators(
  ['maximum minimum exclusiveMaximum exclusiveMinimum multipleOf', isNumber],
  ['maxLength minLength maxItems minItems maxProperties minProperties', isNumber],
  ['format $ref', isString],
  ['uniqueItems nullable', isBoolean],
  ['required allOf anyOf oneOf', Array.isArray],
  ['enum', (value) => Array.isArray(value) && value.length > 0],
  ['properties dependencies', isObject],
  ['patternProperties', (value) => isObject(value) && Object.keys(value).every(isRegExp)],
  ['additionalProperties propertyNames contains not if then else', isSchema],
  ['items', (value) => isSchema(value) || Array.isArray(value)],
  ['pattern', isRegExp],
  ['type', (value) => !value || [value].flat().every(isTypeName)],
  ['id', () => false],
);

const LISTS = new Set(['properties', 'patternProperties', 'allOf', 'anyOf', 'oneOf']);
const SINGLES = new Set(['additionalProperties', 'propertyNames', 'contains', 'not', 'items']);
const CONDITIONAL = new Set(['if', 'then', 'else']);
const KNOWN_METASCHEMA = /^https?:\/\/json-schema\.org\//;

function hasValidKeywords(schema: JsonObject, dialect: Dialect): boolean {
  if (!hasValidFields(schema, KEYWORDS)) return false;
  if (dialect === '2020-12' && Array.isArray(schema.items)) return false;
  if (schema.nullable === undefined) return true;
  const types = [schema.type || []].flat();
  return types.includes('null') ? schema.nullable === true : types.length > 0;
}

/** Definitions are left out: only those that a reference reaches are compiled. */
function forEachChild(site: Site, schema: JsonObject, dialect: Dialect, visit: (child: Site) => void): void {
  for (const keyword in schema) {
    const value = schema[keyword];
    const isTuple = Array.isArray(value) && keyword === (dialect === '2020-12' ? 'prefixItems' : 'items');
    if (isTuple || LISTS.has(keyword)) {
      const list = childSite(site, keyword);
      for (const key of Array.isArray(value) ? value.keys() : Object.keys(value as object)) visit(childSite(list, key));
    } else if (
      SINGLES.has(keyword) ||
      (CONDITIONAL.has(keyword) && 'if' in schema && ('then' in schema || 'else' in schema))
    ) {
      visit(childSite(site, keyword));
    }
  }
}

function visitAll(root: JsonObject, dialect: Dialect, budget: Budget): boolean {
  const references = new References(root, '', budget);
  const pending = [references.root];
  const add = (site: Site): number => pending.push(site);
  const visited = new Set<Json>();
  for (let site = pending.pop(); site; site = pending.pop()) {
    const schema = site.value;
    if (schema === null) return false;
    if (!isObject(schema) || isEmpty(schema) || visited.has(schema)) continue;
    if (!hasValidKeywords(schema, dialect)) return false;
    visited.add(schema);
    forEachChild(site, schema, dialect, add);
    if (typeof schema.$ref === 'string' && !KNOWN_METASCHEMA.test(schema.$ref)) {
      const target = references.resolve('$ref', schema.$ref === '#/' ? '#' : schema.$ref, site);
      if (typeof target === 'string') return false;
      add(target);
    }
  }
  return true;
}

export function compiles(root: JsonObject, dialect: Dialect): boolean {
  const budget = new Budget();
  try {
    return budget.run(0, () => visitAll(root, dialect, budget));
  } catch (error) {
    if (error instanceof Undecided) return true;
    throw error;
  }
}
