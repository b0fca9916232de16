import { RegExpValidator } from '@eslint-community/regexpp';
import { Budget, Undecided } from '../../drift/budget.ts';
import { isObject, type Json, type JsonObject } from '../../drift/json.ts';
import { childSite, References, type Site } from '../../drift/schema/references.ts';
import { flag, formsOf, hasForms, schema as isSchema, number, text, typeName } from './forms.ts';
import type { Dialect } from './metaschema.ts';

// Both TypeScript SDKs compile output schemas with Ajv, which cannot run where eval is barred and is slow on large
// lists. This predicts whether it would throw, with `strict` and `validateSchema` off as they have them.

// The engine's own parser expands each Unicode property, which a hostile pattern can make very costly.
const patterns = new RegExpValidator({ ecmaVersion: 2024 });

function isRegExp(pattern: Json): boolean {
  if (typeof pattern !== 'string') return false;
  try {
    patterns.validatePattern(pattern, 0, pattern.length, { unicode: true });
    return true;
  } catch {
    return false;
  }
}

const FORMS = formsOf(
  ['maximum minimum exclusiveMaximum exclusiveMinimum multipleOf', number],
  ['maxLength minLength maxItems minItems maxProperties minProperties', number],
  ['format $ref', text],
  ['uniqueItems nullable', flag],
  ['required allOf anyOf oneOf', Array.isArray],
  ['enum', (value) => Array.isArray(value) && value.length > 0],
  ['properties dependencies', isObject],
  ['patternProperties', (value) => isObject(value) && Object.keys(value).every(isRegExp)],
  ['additionalProperties propertyNames contains not if then else', isSchema],
  ['items', (value) => isSchema(value) || Array.isArray(value)],
  ['pattern', isRegExp],
  ['type', (value) => !value || [value].flat().every(typeName)],
  ['id', () => false],
);

const LISTS = ['properties', 'patternProperties', 'allOf', 'anyOf', 'oneOf'];
const SINGLES = ['additionalProperties', 'propertyNames', 'contains', 'not'];
const CONDITIONAL = ['if', 'then', 'else'];
const KNOWN_METASCHEMA = /^https?:\/\/json-schema\.org\//;

function hasSoundKeywords(schema: JsonObject, dialect: Dialect): boolean {
  if (!hasForms(schema, FORMS)) return false;
  if (dialect === '2020-12' && Array.isArray(schema.items)) return false;
  if (schema.nullable === undefined) return true;
  const types = [schema.type || []].flat();
  return types.includes('null') ? schema.nullable === true : types.length > 0;
}

/** Definitions are left out: only those that a reference reaches are compiled. */
function compiledChildren(site: Site, schema: JsonObject, dialect: Dialect): Site[] {
  const isConditional = 'if' in schema && ('then' in schema || 'else' in schema);
  const lists = [...LISTS, ...(dialect === '2020-12' ? ['prefixItems'] : [])];
  const singles = [...SINGLES, ...(isConditional ? CONDITIONAL : [])];
  (Array.isArray(schema.items) ? lists : singles).push('items');
  const children = singles.filter((keyword) => keyword in schema).map((keyword) => childSite(site, keyword));
  for (const keyword of lists) {
    if (!schema[keyword]) continue;
    const list = childSite(site, keyword);
    for (const key of Object.keys(list.value as object)) children.push(childSite(list, key));
  }
  return children;
}

function visitAll(root: JsonObject, dialect: Dialect, budget: Budget): boolean {
  const references = new References(root, '', budget);
  const pending = [references.root];
  const seen = new Set<Json>();
  for (const site of pending) {
    const schema = site.value;
    if (schema === null) return false;
    if (!isObject(schema) || seen.has(schema)) continue;
    seen.add(schema);
    if (!hasSoundKeywords(schema, dialect)) return false;
    for (const child of compiledChildren(site, schema, dialect)) pending.push(child);
    if (typeof schema.$ref !== 'string' || KNOWN_METASCHEMA.test(schema.$ref)) continue;
    const target = references.resolve('$ref', schema.$ref === '#/' ? '#' : schema.$ref, site);
    if (typeof target === 'string') return false;
    pending.push(target);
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
