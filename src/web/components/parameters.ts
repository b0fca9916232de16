import { isObject, type Json, type JsonObject, member } from '../../base/json.ts';

/** One line of a table that explains a JSON Schema to a person. */
export interface Parameter {
  /** Such as `filter.tags[].name`. */
  name: string;
  type: string;
  required: boolean;
  description: string;
  /** Such as `default 10` and `at most 100`. */
  limits: string[];
}

const MAX_VARIANTS = 12;
const MAX_VALUES = 200;
const MAX_TEXT = 600;
export const MAX_PARAMETERS = 100;

const LIMITS = {
  default: 'default',
  format: 'format',
  pattern: 'matches',
  minimum: 'at least',
  exclusiveMinimum: 'above',
  maximum: 'at most',
  exclusiveMaximum: 'below',
  minLength: 'length at least',
  maxLength: 'length at most',
  minItems: 'items at least',
  maxItems: 'items at most',
};

/** zod writes these bounds on every integer. */
const NO_LIMIT: unknown[] = [undefined, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER];

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function target(root: Json, reference: Json | undefined): Json | undefined {
  if (typeof reference !== 'string' || reference.length > MAX_TEXT || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split('/').slice(1);
  return steps.reduce<Json | undefined>(
    (at, step) => member(at, step.replaceAll('~1', '/').replaceAll('~0', '~')),
    root,
  );
}

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const UNIONS = ['anyOf', 'oneOf'];

/** The schemas, and those that they refer to or combine. A set is visited as it grows, and takes each schema once. */
function variantsOf(root: Json, schemas: (Json | undefined)[], keywords = ['allOf', ...UNIONS]): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const variant of found) {
    const parts = keywords.flatMap((keyword) => listOf(variant[keyword]).slice(0, MAX_VARIANTS));
    for (const part of [target(root, variant.$ref), ...parts]) {
      if (isObject(part) && found.size < MAX_VARIANTS) found.add(part);
    }
  }
  return [...found];
}

/** Outright, or in every branch of a union. */
function isRequired(root: Json, schema: Json | undefined, key: string, throughUnions = true): boolean {
  const inEvery = (branches: Json[]): boolean =>
    branches.length > 0 &&
    branches.length < MAX_VARIANTS &&
    branches.every((branch) => isRequired(root, branch, key, false));
  return variantsOf(root, [schema], ['allOf']).some(
    (variant) =>
      listOf(variant.required).slice(0, MAX_VALUES).includes(key) ||
      (throughUnions && UNIONS.some((union) => inEvery(listOf(variant[union])))),
  );
}

function typeOf(root: Json, variants: JsonObject[], nested = false): string {
  const names = variants.flatMap(({ type, items }) =>
    [...new Set(Array.isArray(type) ? type.slice(0, MAX_VARIANTS) : [type])]
      .filter((name) => TYPES.includes(name))
      .map((name) =>
        name === 'array' && items && !nested ? `array of ${typeOf(root, variantsOf(root, [items]), true)}` : name,
      ),
  );
  // Arrays come last, since "array of string or string" would say something else.
  const isArray = (name: Json | undefined): number => Number(String(name).startsWith('array'));
  return [...new Set(names)].sort((a, b) => isArray(a) - isArray(b)).join(' or ') || 'any';
}

/** Many parameters can refer to one large value, which is spelled only once. */
const spellings = new WeakMap<object, string>();

function spelled(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null)
    return JSON.stringify(typeof value === 'string' ? value.slice(0, MAX_TEXT) : value);
  if (!spellings.has(value)) spellings.set(value, JSON.stringify(value).slice(0, MAX_TEXT));
  return spellings.get(value) as string;
}

function limitsOf(variants: JsonObject[]): string[] {
  const values = variants.flatMap((it) => (it.const === undefined ? listOf(it.enum).slice(0, MAX_VALUES) : [it.const]));
  const limits = variants.flatMap((variant) =>
    Object.entries(LIMITS)
      .filter(([keyword]) => !NO_LIMIT.includes(variant[keyword]))
      .map(([keyword, words]) => `${words} ${spelled(variant[keyword])}`),
  );
  const choice = `${values.length > 1 ? 'one of' : 'only'} ${[...new Set(values.slice(0, MAX_VALUES).map(spelled))].join(', ')}`;
  return [...new Set(values.length > 0 ? [choice, ...limits] : limits)];
}

/** The declared parameters, each followed by those inside it. It is a reading aid: the schema itself is the truth. */
export function parametersOf(root: Json = null, maxDepth = 4): Parameter[] {
  const rows: Parameter[] = [];

  function visit(schemas: Json[], prefix: string, above: JsonObject[], depth: number): void {
    if (depth > maxDepth) return;
    const variants = variantsOf(root, schemas).filter((variant) => !above.includes(variant));
    const path = [...above, ...variants];
    const items = variants.map((variant) => variant.items).filter(isObject);
    if (items.length > 0) visit(items, `${prefix}[]`, path, depth + 1);
    for (const key of new Set(
      variants.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : [])),
    )) {
      if (rows.length >= MAX_PARAMETERS) return;
      const name = prefix ? `${prefix}.${key}` : key;
      const declarations = variants.map(({ properties }) => member(properties, key) ?? null);
      const own = variantsOf(root, declarations);
      rows.push({
        name,
        type: typeOf(root, own),
        required: schemas.filter(isObject).every((schema) => isRequired(root, schema, key)),
        description: own.map(({ description }) => description).find((text) => typeof text === 'string') ?? '',
        limits: limitsOf(own),
      });
      visit(declarations, name, path, depth + 1);
    }
  }

  visit([root], '', [], 0);
  return rows;
}
