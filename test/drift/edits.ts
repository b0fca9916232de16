import { isObject } from '../../src/base/json.ts';
import { getOrCreate } from '../../src/base/memo.ts';
import { judge } from './judge.ts';

const SINGLES = ['items', 'additionalProperties'];
const LISTS = ['anyOf', 'allOf', 'oneOf', 'prefixItems'];
const MAPS = ['properties', '$defs'];

/** A copy with `edit` applied to every subschema, the innermost first, except below the keywords in `skip`. */
function mapSchemas(schema, edit, skip = [], isRoot = true) {
  if (!isObject(schema)) return schema;
  const below = (child) => mapSchemas(child, edit, skip, false);
  const entries = Object.entries(schema).map(([keyword, held]) => {
    if (skip.includes(keyword)) return [keyword, held];
    if (SINGLES.includes(keyword)) return [keyword, below(held)];
    if (LISTS.includes(keyword)) return [keyword, held.map(below)];
    if (!MAPS.includes(keyword)) return [keyword, held];
    return [keyword, Object.fromEntries(Object.entries(held).map(([name, child]) => [name, below(child)]))];
  });
  return isRoot ? Object.fromEntries(entries) : edit(Object.fromEntries(entries));
}

const without = (schema, ...keywords) =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));

/** Applies one of the edits, or none, to each subschema. `random(n)` is below n. */
const atRandom = (edits, random, odds) => (schema) => edits[random(edits.length * odds)]?.(schema, random) || schema;

/** The same meaning in other words. */
export function rewrite(root, random) {
  const moved = {};
  const edits = [
    (s) => ({ allOf: [s] }),
    (s) => ({ anyOf: [s] }),
    (s) => {
      const name = `moved ${Object.keys(moved).length}/~`;
      moved[name] = s;
      return { $ref: `#/definitions/${encodeURIComponent(name.replace('~', '~0').replace('/', '~1'))}` };
    },
    (s) => Object.keys(s).join() === '$ref' && root.$defs?.[s.$ref.replace('#/$defs/', '')],
    (s) => Array.isArray(s.type) && !s.anyOf && { ...without(s, 'type'), anyOf: s.type.map((type) => ({ type })) },
    (s) => typeof s.type === 'string' && { ...s, type: [s.type] },
    (s) => s.enum && !s.oneOf && { ...without(s, 'enum'), oneOf: s.enum.map((value) => ({ const: value })) },
    (s) => 'const' in s && !s.enum && { ...without(s, 'const'), enum: [s.const] },
    (s) => s.anyOf && { ...s, anyOf: s.anyOf.toReversed() },
    (s) => s.oneOf && { ...s, oneOf: s.oneOf.toReversed() },
    (s) => s.type === 'object' && !('additionalProperties' in s) && { ...s, additionalProperties: {} },
    (s) => s.type === 'string' && { minLength: 0, ...s },
    (s) => s.required?.length > 0 && !s.allOf && { ...without(s, 'required'), allOf: [{ required: s.required }] },
    (s) =>
      s.type === 'integer' &&
      Number.isSafeInteger(s.minimum - 1) &&
      !('exclusiveMinimum' in s) && { ...without(s, 'minimum'), exclusiveMinimum: s.minimum - 1 },
  ];
  return { ...mapSchemas(root, atRandom(edits, random, 1)), definitions: { ...moved, unused: { type: 'null' } } };
}

const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'pattern', 'minItems', 'maxItems', 'uniqueItems'];

/** Accepts all that it did, and declares all that it did. A wider branch could make a `oneOf` refuse more. */
export function widen(root, random) {
  const edits = [
    (s) => without(s, BOUNDS[random(BOUNDS.length)]),
    (s) => without(s, ...BOUNDS),
    (s) => s.required && { ...s, required: s.required.slice(1) },
    (s) => s.enum && { ...s, enum: [...s.enum, 'one more'] },
    (s) => s.type === 'integer' && { ...s, type: 'number' },
    (s) => ({ anyOf: [s, { type: 'null' }] }),
    (s) => s.additionalProperties === false && without(s, 'additionalProperties'),
    (s) => s.anyOf && { ...s, anyOf: [{ type: 'object', properties: { other: { type: 'string' } } }, ...s.anyOf] },
  ];
  const skip = JSON.stringify(root).includes('"oneOf"') ? ['oneOf', '$defs'] : [];
  return mapSchemas(root, atRandom(edits, random, 1), skip);
}

/** A few edits of any sort. */
export function mutate(root, random) {
  const pick = (list) => list[random(list.length)];
  const edits = [
    (s) => without(s, pick([...Object.keys(s), ''])),
    (s) => ({ ...s, [pick(['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'])]: random(4) }),
    (s) => ({ ...s, pattern: pick(['^a', '^[a-z]*$', '\\d']) }),
    (s) => ({ ...s, type: pick(['string', 'integer', 'object', 'array', ['string', 'null']]) }),
    (s) => s.enum?.length > 1 && { ...s, enum: s.enum.slice(1) },
    (s) => s.anyOf?.length > 1 && { ...s, anyOf: s.anyOf.slice(1) },
    (s) => s.oneOf?.length > 1 && { ...s, oneOf: s.oneOf.slice(0, -1) },
    (s) => s.anyOf && { ...without(s, 'anyOf'), oneOf: s.anyOf },
    (s) => s.properties && { ...s, required: Object.keys(s.properties) },
    (s) => s.properties && { ...s, additionalProperties: false },
    (s) => s.properties && { ...s, properties: without(s.properties, pick([...Object.keys(s.properties), ''])) },
    (s) => s.properties && { ...s, properties: { b: { type: 'integer' }, ...s.properties } },
  ];
  return mapSchemas(root, atRandom(edits, random, 3));
}

const branchJudges = new Map();
const SCALARS = [null, true, -1, 0, 1, 2, 2.5, 3, 7, 1000, '', 'a', 'b', 'ab', 'abc', 'a1', 'A b', 'abcd'];

/** A value that is likely to be valid, and that uses only the names that its schema declares. */
export function guessValue(schema, random, root = schema, depth = 0) {
  const pick = (list) => list[random(list.length)];
  const below = (child) => guessValue(child ?? {}, random, root, depth + 1);
  if (!isObject(schema) || depth > 8) return pick(SCALARS);
  if (schema.$ref) return below(root.$defs?.[schema.$ref.replace('#/$defs/', '')]);
  if ('const' in schema) return schema.const;
  if (schema.enum) return pick(schema.enum);
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches && !schema.properties) {
    // A value that misses its own branch could pass another one, where its names are not declared.
    const branch = pick(branches);
    const value = below(branch);
    return isObject(value) && !getOrCreate(branchJudges, branch, () => judge({ $defs: root.$defs, ...branch }))(value)
      ? null
      : value;
  }
  const type = pick([schema.type].flat());
  if (type === 'array') return Array.from({ length: random(4) }, () => below(schema.items));
  if (type === 'object') {
    if (!schema.properties) return depth > 0 && random(2) ? { key: below(schema.additionalProperties) } : {};
    const given = Object.entries(schema.properties).filter(([name]) => schema.required?.includes(name) || !random(3));
    return Object.fromEntries(given.map(([name, child]) => [name, below(child)]));
  }
  const ofType = SCALARS.filter((value) => typeof value === (type === 'integer' ? 'number' : type));
  return type === 'null' ? null : pick(ofType.length > 0 ? ofType : SCALARS);
}

export function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}
