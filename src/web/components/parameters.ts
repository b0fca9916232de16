import { isObject, type Json, type JsonObject, member } from '../../drift/json.ts';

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
export const MAX_PARAMETERS = 100;

const LIMITS = {
  const: 'always',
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

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function target(root: Json, reference: Json | undefined): Json | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split('/').slice(1);
  return steps.reduce<Json | undefined>(
    (at, step) => member(at, step.replaceAll('~1', '/').replaceAll('~0', '~')),
    root,
  );
}

/** The schema, and those that it refers to or combines. A set is visited as it grows, and takes each schema once. */
function variantsOf(root: Json, schema: Json | undefined, keywords = ['allOf', 'anyOf', 'oneOf']): JsonObject[] {
  const found = new Set(isObject(schema) ? [schema] : []);
  for (const variant of found) {
    const parts = keywords.flatMap((keyword) => listOf(variant[keyword]).slice(0, MAX_VARIANTS));
    for (const part of [target(root, variant.$ref), ...parts]) {
      if (isObject(part) && found.size < MAX_VARIANTS) found.add(part);
    }
  }
  return [...found];
}

function typeOf(root: Json, schema: Json | undefined, nested = false): string {
  const names = variantsOf(root, schema).flatMap((variant) =>
    [variant.type]
      .flat()
      .slice(0, MAX_VARIANTS)
      .filter((type) => typeof type === 'string')
      .map((type) =>
        type === 'array' && variant.items && !nested ? `array of ${typeOf(root, variant.items, true)}` : type,
      ),
  );
  return [...new Set(names)].join(' or ') || 'any';
}

function limitsOf(variant: JsonObject): string[] {
  const limits = Object.entries(LIMITS)
    .filter(
      ([keyword]) => variant[keyword] !== undefined && Math.abs(Number(variant[keyword])) !== Number.MAX_SAFE_INTEGER,
    )
    .map(([keyword, words]) => `${words} ${JSON.stringify(variant[keyword])}`);
  const values = listOf(variant.enum).map((value) => JSON.stringify(value));
  return values.length ? [`one of ${values.join(', ')}`, ...limits] : limits;
}

/** The declared parameters, each followed by those inside it. It is a reading aid: the schema itself is the truth. */
export function parametersOf(root: Json | undefined, maxDepth = 4): Parameter[] {
  const rows = new Map<string, Parameter>();
  let steps = 10 * MAX_PARAMETERS;

  function visit(whole: Json, schema: Json | undefined, prefix: string, above: JsonObject[], depth: number): void {
    if (depth > maxDepth) return;
    const variants = variantsOf(whole, schema).filter((variant) => !above.includes(variant));
    const required = new Set(variantsOf(whole, schema, ['allOf']).flatMap((variant) => listOf(variant.required)));
    const path = [...above, ...variants];
    for (const { properties, items } of variants) {
      if (steps-- <= 0) return;
      if (items) visit(whole, items, `${prefix}[]`, path, depth + 1);
      for (const [key, property] of Object.entries(isObject(properties) ? properties : {})) {
        const name = prefix ? `${prefix}.${key}` : key;
        if (rows.size >= MAX_PARAMETERS || steps-- <= 0) return;
        if (rows.has(name)) continue;
        const own = variantsOf(whole, property);
        rows.set(name, {
          name,
          type: typeOf(whole, property),
          required: required.has(key),
          description: own.map(({ description }) => description).find((text) => typeof text === 'string') ?? '',
          limits: [...new Set(own.flatMap(limitsOf))],
        });
        visit(whole, property, name, path, depth + 1);
      }
    }
  }

  if (root !== undefined) visit(root, root, '', [], 0);
  return [...rows.values()];
}
