const parameter = (schema, rest = {}) => ({ type: 'object', properties: { x: schema }, required: ['x'], ...rest });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const ref = (name) => ({ $ref: `#/$defs/${name}` });

function chain(length, link, end) {
  const links = times(length, (i) => [`d${i}`, link(ref(`d${i + 1}`), i)]);
  return parameter(ref('d0'), { $defs: Object.fromEntries([...links, [`d${length}`, end]]) });
}

function nested(depth, wrap, leaf) {
  return depth === 0 ? leaf : wrap(nested(depth - 1, wrap, leaf), depth);
}

/** Eleven pigeons in ten holes: no value fits, and no short proof says so. */
function pigeonholes(holes) {
  const pigeons = times(holes + 1, (pigeon) => `p${pigeon}`);
  const sits = (pigeon, hole) => ({ properties: { [pigeon]: { const: hole } } });
  const clashes = pigeons.flatMap((a, i) =>
    pigeons.slice(i + 1).flatMap((b) => times(holes, (hole) => ({ not: { allOf: [sits(a, hole), sits(b, hole)] } }))),
  );
  const properties = Object.fromEntries(pigeons.map((name) => [name, { enum: times(holes, (hole) => hole) }]));
  return { type: 'object', properties, required: pigeons, allOf: clashes };
}

const pair = (make) => [make(0), make(1)];
const text = (pattern) => parameter({ type: 'string', pattern });

/** Input schemas, before and after, that are built to make a comparison run for ever. */
export const hostile = {
  'unions doubled by reference': pair((n) =>
    chain(
      40,
      (next, i) => ({ anyOf: [{ allOf: [next, { minLength: i }] }, { allOf: [next, { maxLength: 99 + i }] }] }),
      {
        type: 'string',
        maxLength: 500 + n,
      },
    ),
  ),
  'oneOf doubled by reference': pair((n) =>
    chain(40, (next, i) => ({ oneOf: [next, { allOf: [next, { multipleOf: i + 2 }] }] }), { maximum: 1e6 + n }),
  ),
  'a product of unions': pair((n) =>
    parameter({
      allOf: times(30, (i) => ({
        oneOf: times(3, (j) => ({ properties: { [`k${i}_${j}`]: { maximum: j + n } }, required: [`k${i}_${j}`] })),
      })),
    }),
  ),
  'unions nested inline': pair((n) =>
    parameter(
      nested(
        10,
        (inner, i) => ({ oneOf: [{ allOf: [inner, { multipleOf: i + 1 }] }, { anyOf: [inner, { maximum: i }] }] }),
        { maximum: 50 + n },
      ),
    ),
  ),
  pigeonholes: [parameter(pigeonholes(10)), parameter({ ...pigeonholes(10), maxProperties: 3 })],
  'a circle of references': pair((n) => chain(3, (next) => ({ allOf: [next], minLength: n }), ref('d0'))),
  'a chain of 3,000 references': pair((n) => chain(3000, (next) => next, { maxLength: 5 + n })),
  'a pattern with 2^30 states': [text('^[ab]*a[ab]{30}$'), text('^[ab]*[ac][ab]{30}$')],
  'nested repeats': [text('^((a{1,900}){1,900}){1,900}$'), text('^((a{1,901}){1,900}){1,900}$')],
  'a catastrophic pattern with a backreference': [text('^(a+)+\\1$'), text('^(a+)+\\1b?$')],
  'a witness of a billion characters': [text('^a+$'), parameter({ type: 'string', pattern: '^a+$', maxLength: 1e9 })],
  'a witness doubled by reference': pair((n) =>
    chain(
      40,
      (next, i) =>
        i === 0
          ? { type: 'array', minItems: 2, items: next }
          : { type: 'object', properties: { a: next, b: next }, required: ['a', 'b'] },
      { maximum: 5 - n },
    ),
  ),
  'a witness of a billion items': pair((n) =>
    parameter(nested(3, (items) => ({ type: 'array', minItems: 1000, items }), { maximum: 5 - n })),
  ),
};
