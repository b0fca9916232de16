import fc from 'fast-check';

/** Few names, numbers and texts, so that random values often sit on the edges of random schemas. */
const NAMES = ['a', 'b', 'type', 'description'];
const NUMBERS = [-1, 0, 0.5, 1, 2, 3, 4, 6];
const TEXTS = ['', 'a', 'b', 'ab', 'abc', '1', 'a1'];
const PATTERNS = ['^a', 'b$', '^[ab]+$', '\\d', '^.{2}$', '^(?!ab)', '^(a|type)$'];
const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];

const name = fc.constantFrom(...NAMES);
const count = fc.nat(3);
const scalar = fc.constantFrom(null, true, false, ...NUMBERS, ...TEXTS);
const byName = (arbitrary) => fc.dictionary(name, arbitrary, { maxKeys: 3, noNullPrototype: true });
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const merged = (arbitrary, maxLength) =>
  fc.array(arbitrary, { minLength: 1, maxLength }).map((parts) => Object.assign({}, ...parts));
const oneKeyword = (keywords) =>
  fc.oneof(...Object.entries(keywords).map(([keyword, arbitrary]) => arbitrary.map((held) => ({ [keyword]: held }))));

export function values(depth = 2) {
  if (depth === 0) return scalar;
  return fc.oneof(scalar, fc.array(values(depth - 1), { maxLength: 4 }), byName(values(depth - 1)));
}

const leaf = oneKeyword({
  type: fc.oneof(fc.constantFrom(...TYPES), fc.uniqueArray(fc.constantFrom(...TYPES), { minLength: 1, maxLength: 3 })),
  enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 4 }),
  const: values(1),
  minimum: fc.constantFrom(...NUMBERS),
  maximum: fc.constantFrom(...NUMBERS),
  exclusiveMinimum: fc.constantFrom(...NUMBERS),
  exclusiveMaximum: fc.constantFrom(...NUMBERS),
  multipleOf: fc.constantFrom(0.5, 2, 3),
  minLength: count,
  maxLength: count,
  pattern: fc.constantFrom(...PATTERNS),
  minItems: count,
  maxItems: count,
  uniqueItems: fc.boolean(),
  required: fc.uniqueArray(name, { maxLength: 2 }),
  minProperties: count,
  maxProperties: count,
  dependentRequired: byName(fc.uniqueArray(name, { maxLength: 2 })),
});

/** Ajv lets an empty array past `contains` when `prefixItems` is beside it. */
export const ajvCanJudge = (schema) => !(schema.contains && schema.prefixItems);

/** Schemas with keywords in any mix. `below` may add references, which are placed only under a member or an item. */
export function schemas(depth = 2, below = []) {
  if (depth === 0) return merged(leaf, 2);
  const same = schemas(depth - 1, below);
  const inner = fc.oneof({ arbitrary: same, weight: 5 }, fc.boolean(), ...below);
  const list = fc.array(same, { minLength: 1, maxLength: 3 });
  const applicator = oneKeyword({
    properties: byName(inner),
    patternProperties: fc.dictionary(fc.constantFrom(...PATTERNS), inner, { maxKeys: 2, noNullPrototype: true }),
    additionalProperties: inner,
    propertyNames: merged(leaf, 1),
    dependentSchemas: byName(same),
    items: inner,
    prefixItems: fc.array(inner, { minLength: 1, maxLength: 2 }),
    anyOf: list,
    oneOf: list,
    allOf: list,
    not: same,
  });
  const conditional = fc.tuple(same, some({ then: same, else: same })).map(([test, rest]) => ({ if: test, ...rest }));
  const contains = fc
    .tuple(same, some({ minContains: count, maxContains: count }))
    .map(([wanted, rest]) => ({ contains: wanted, ...rest }));
  const keywords = fc.oneof(
    { arbitrary: leaf, weight: 4 },
    { arbitrary: applicator, weight: 8 },
    conditional,
    contains,
  );
  return merged(keywords, 3).filter(ajvCanJudge);
}

/** Schemas as servers write them: typed, with declared members, nullable values and tagged unions. */
export function typedSchemas(depth = 2) {
  const typed = (type, fields) => some(fields).map((rest) => ({ type, ...rest }));
  const plain = fc.oneof(
    typed('string', {
      minLength: fc.nat(1),
      maxLength: fc.integer({ min: 2, max: 3 }),
      pattern: fc.constantFrom(...PATTERNS),
    }),
    typed('integer', { minimum: fc.nat(1), maximum: fc.integer({ min: 2, max: 6 }) }),
    fc
      .uniqueArray(fc.constantFrom(...TEXTS), { minLength: 1, maxLength: 4 })
      .map((list) => ({ type: 'string', enum: list })),
    fc.constant({ type: 'boolean' }),
  );
  if (depth === 0) return plain;
  const inner = typedSchemas(depth - 1);
  const object = objectSchemas(inner);
  const tagged = (schema, tag) => ({
    ...schema,
    properties: { ...schema.properties, kind: { const: `k${tag}` } },
    required: [...schema.required, 'kind'],
  });
  return fc.oneof(
    plain,
    object,
    fc.tuple(inner, typed('array', { maxItems: count })).map(([items, rest]) => ({ ...rest, items })),
    inner.map((additionalProperties) => ({ type: 'object', additionalProperties })),
    inner.map((schema) => ({ anyOf: [schema, { type: 'null' }] })),
    fc.array(object, { minLength: 2, maxLength: 3 }).map((forms) => ({ oneOf: forms.map(tagged) })),
    fc.array(object, { minLength: 2, maxLength: 3 }).map((anyOf) => ({ anyOf })),
  );
}

export function objectSchemas(member) {
  const properties = fc.dictionary(name, member, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
  return fc.tuple(properties, count, some({ additionalProperties: fc.boolean() })).map(([declared, needed, rest]) => ({
    type: 'object',
    properties: declared,
    required: Object.keys(declared).slice(0, needed),
    ...rest,
  }));
}
