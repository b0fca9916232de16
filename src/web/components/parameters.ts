import { isObject, type Json, type JsonObject, member, pointerSteps } from '../../base/json.ts';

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
const MAX_TEXT_LENGTH = 600;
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

const asArray = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function resolveRef(root: Json, reference: Json | undefined): Json | undefined {
  if (typeof reference !== 'string' || reference.length > MAX_TEXT_LENGTH || !/^#(\/|$)/.test(reference))
    return undefined;
  return pointerSteps(reference).reduce<Json | undefined>(member, root);
}

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const UNIONS = ['anyOf', 'oneOf'];

/** The schemas, plus those that they reference or combine. The loop also visits what it adds, each schema once. */
export function variantsOf(root: Json, schemas: (Json | undefined)[], keywords = ['allOf', ...UNIONS]): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const variant of found) {
    const parts = keywords.flatMap((keyword) => asArray(variant[keyword]).slice(0, MAX_VARIANTS));
    for (const part of [resolveRef(root, variant.$ref), ...parts]) {
      if (isObject(part) && found.size < MAX_VARIANTS) found.add(part);
    }
  }
  return [...found];
}

/** Whether `key` is required by the schema itself, or by every branch of a union. */
function isRequired(root: Json, schema: Json | undefined, key: string, throughUnions = true): boolean {
  const inEvery = (branches: Json[]): boolean =>
    branches.length > 0 &&
    branches.length < MAX_VARIANTS &&
    branches.every((branch) => isRequired(root, branch, key, false));
  return variantsOf(root, [schema], ['allOf']).some(
    (variant) =>
      asArray(variant.required).slice(0, MAX_VALUES).includes(key) ||
      (throughUnions && UNIONS.some((union) => inEvery(asArray(variant[union])))),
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

/** A cache, because many parameters can refer to one large value. */
const formattedValues = new WeakMap<object, string>();

function formatValue(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null)
    return JSON.stringify(typeof value === 'string' ? value.slice(0, MAX_TEXT_LENGTH) : value);
  if (!formattedValues.has(value)) formattedValues.set(value, JSON.stringify(value).slice(0, MAX_TEXT_LENGTH));
  return formattedValues.get(value) as string;
}

function limitsOf(variants: JsonObject[]): string[] {
  const values = variants.flatMap((it) =>
    it.const === undefined ? asArray(it.enum).slice(0, MAX_VALUES) : [it.const],
  );
  const limits = variants.flatMap((variant) =>
    Object.entries(LIMITS)
      .filter(([keyword]) => !NO_LIMIT.includes(variant[keyword]))
      .map(([keyword, words]) => `${words} ${formatValue(variant[keyword])}`),
  );
  const choice = `${values.length > 1 ? 'one of' : 'only'} ${[...new Set(values.slice(0, MAX_VALUES).map(formatValue))].join(', ')}`;
  return [...new Set(values.length > 0 ? [choice, ...limits] : limits)];
}

/**
 * The declared parameters, each followed by its nested ones. It simplifies the schema, so use it only for display.
 */
export function parametersOf(root: Json = null, maxDepth = 4): Parameter[] {
  const rows: Parameter[] = [];

  function collect(schemas: Json[], prefix: string, ancestors: JsonObject[], depth: number): void {
    if (depth > maxDepth) return;
    const variants = variantsOf(root, schemas).filter((variant) => !ancestors.includes(variant));
    const path = [...ancestors, ...variants];
    const items = variants.map((variant) => variant.items).filter(isObject);
    if (items.length > 0) collect(items, `${prefix}[]`, path, depth + 1);
    for (const key of new Set(
      variants.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : [])),
    )) {
      if (rows.length >= MAX_PARAMETERS) return;
      const name = prefix ? `${prefix}.${key}` : key;
      const declarations = variants.map(({ properties }) => member(properties, key) ?? null);
      const declaredVariants = variantsOf(root, declarations);
      rows.push({
        name,
        type: typeOf(root, declaredVariants),
        required: schemas.filter(isObject).every((schema) => isRequired(root, schema, key)),
        description:
          declaredVariants.map(({ description }) => description).find((text) => typeof text === 'string') ?? '',
        limits: limitsOf(declaredVariants),
      });
      collect(declarations, name, path, depth + 1);
    }
  }

  collect([root], '', [], 0);
  return rows;
}
