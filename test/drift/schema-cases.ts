export const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
export const string = (rest = {}) => ({ type: 'string', ...rest });
export const integer = (rest = {}) => ({ type: 'integer', ...rest });
export const array = (items, rest = {}) => ({ type: 'array', items, ...rest });
export const closed = (properties, rest = {}) => object(properties, { additionalProperties: false, ...rest });
export const ref = (name, rest = {}) => ({ $ref: `#/$defs/${name}`, ...rest });
export const x = (schema, rest = {}) => object({ x: schema }, rest);
export const DRAFT_7 = { $schema: 'http://json-schema.org/draft-07/schema#' };

const map = (additionalProperties, rest = {}) => ({ type: 'object', additionalProperties, ...rest });
const form = (kind, properties) =>
  object({ kind: { const: kind }, ...properties }, { required: ['kind', ...Object.keys(properties)] });
const tree = (name, leaf) => ({
  ...x(ref(name)),
  $defs: { [name]: object({ leaf, children: array(ref(name)) }) },
});
const ab = (rest) => object({ a: string(), b: string() }, rest);
const tuple = (prefixItems, rest = {}) => ({ type: 'array', prefixItems, ...rest });
const EMAIL = "^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$";

/** One edit each: what it is called, a schema, a narrower one, and the rules for the narrowing and for its reverse. */
export const narrowings = [
  ['a type', x({ type: ['string', 'number'] }), x(string()), 'type'],
  ['null in anyOf', x({ anyOf: [string(), { type: 'null' }] }), x(string()), 'type'],
  ['OpenAPI nullable', x(string({ nullable: true })), x(string()), 'type'],
  ['whole numbers', x({ type: 'number' }), x(integer()), 'type'],
  ['the schema true', x(true), x(string()), 'type'],
  ['an enum', x({ enum: ['fast', 'deep'] }), x({ enum: ['fast'] }), 'enum'],
  ['an enum on a string', x(string()), x(string({ enum: ['a', 'b'] })), 'enum'],
  ['a constant', x({ type: 'boolean' }), x({ const: true }), 'enum'],
  ['an enum of objects', x({ enum: [{ a: 1 }, { a: 2 }] }), x({ enum: [{ a: 1 }] }), 'enum'],
  [
    'titled constants',
    x({ oneOf: [1, 2, 3].map((n) => ({ const: n, title: `${n}` })) }),
    x({ oneOf: [1, 2].map((n) => ({ const: n, title: `${n}` })) }),
    'enum',
  ],
  ['a maximum', x(integer({ maximum: 100 })), x(integer({ maximum: 50 })), 'range'],
  ['an exclusive minimum', x({ type: 'number', minimum: 0 }), x({ type: 'number', exclusiveMinimum: 0 }), 'range'],
  ['a tiny gap', x({ type: 'number', maximum: 0.1000001 }), x({ type: 'number', maximum: 0.1 }), 'range'],
  ['the safe integers', x(integer()), x(integer({ maximum: Number.MAX_SAFE_INTEGER })), 'range'],
  ['a 64-bit bound', x(integer()), x(integer({ maximum: 2 ** 63 })), 'range'],
  ['multipleOf', x(integer({ multipleOf: 5 })), x(integer({ multipleOf: 10 })), 'multiple'],
  ['a decimal multipleOf', x({ type: 'number', multipleOf: 0.01 }), x({ type: 'number', multipleOf: 0.1 }), 'multiple'],
  ['minLength', x(string()), x(string({ minLength: 1 })), 'length'],
  ['a long maxLength', x(string({ maxLength: 200_000 })), x(string({ maxLength: 100_000 })), 'length'],
  ['a length under a pattern', x(string({ pattern: EMAIL })), x(string({ pattern: EMAIL, maxLength: 254 })), 'length'],
  ['a pattern', x(string({ pattern: '^[a-z0-9]+$' })), x(string({ pattern: '^[a-z]+$' })), 'pattern'],
  ['a count in a pattern', x(string({ pattern: '^\\w{1,256}$' })), x(string({ pattern: '^\\w{1,128}$' })), 'pattern'],
  ['a lookahead', x(string({ pattern: EMAIL.replace('(?!.*\\.\\.)', '') })), x(string({ pattern: EMAIL })), 'pattern'],
  [
    'a pattern without anchors',
    x(string({ pattern: '[0-9a-fA-F]{32}' })),
    x(string({ pattern: '[0-9a-f]{32}' })),
    'pattern',
  ],
  ['a lookbehind', x(string({ pattern: '^[a-z.]+$' })), x(string({ pattern: '^[a-z.]+(?<!\\.git)$' })), 'pattern'],
  [
    'maxItems of unique ids',
    x(array(string({ pattern: '^[0-9a-f]{8}$' }), { uniqueItems: true })),
    x(array(string({ pattern: '^[0-9a-f]{8}$' }), { uniqueItems: true, maxItems: 100 })),
    'items',
  ],
  ['a Unicode class', x(string({ pattern: '^\\p{L}+$' })), x(string({ pattern: '^[a-zA-Z]+$' })), 'pattern'],
  [
    'a catastrophic pattern',
    x(string({ pattern: '^(a+)+$', minLength: 60 })),
    x(string({ pattern: '^(aa+)+a{70}$', minLength: 60 })),
    'pattern',
  ],
  ['the items', x(array({ type: ['string', 'null'] })), x(array(string())), 'type'],
  ['maxItems', x(array(string())), x(array(string(), { maxItems: 5000 })), 'items'],
  [
    'maxItems of unique items',
    x(array(integer(), { uniqueItems: true })),
    x(array(integer(), { uniqueItems: true, maxItems: 250 })),
    'items',
  ],
  ['uniqueItems', x(array(string())), x(array(string(), { uniqueItems: true })), 'items'],
  ['contains', x(array(string())), x(array(string(), { contains: { const: 'a' } })), 'items'],
  [
    'maxContains',
    x(array(string(), { contains: { const: 'a' }, maxContains: 3 })),
    x(array(string(), { contains: { const: 'a' }, maxContains: 2 })),
    'items',
  ],
  ['a place in a tuple', x(tuple([string(), { type: 'number' }])), x(tuple([string(), integer()])), 'type'],
  ['the end of a tuple', x(tuple([string()])), x(tuple([string()], { items: false })), 'type'],
  [
    'a draft-07 tuple',
    x(array([string()], { additionalItems: true }), DRAFT_7),
    x(array([string()], { additionalItems: integer() }), DRAFT_7),
    'type',
  ],
  [
    'unevaluatedItems',
    x({ allOf: [tuple([string()])] }),
    x({ allOf: [tuple([string()])], unevaluatedItems: integer() }),
    'type',
  ],
  ['the values of a map', x(map({ type: ['string', 'number'] })), x(map(string())), 'type'],
  ['the names of a map', x(map(string())), x(map(string(), { propertyNames: { pattern: '^[a-z]+$' } })), 'properties'],
  ['maxProperties', x(map(string())), x(map(string(), { maxProperties: 50 })), 'properties'],
  ['minProperties', ab(), ab({ minProperties: 1 }), 'properties'],
  [
    'patternProperties',
    x({ type: 'object', patternProperties: { '^x-': string() } }),
    x({ type: 'object', patternProperties: { '^x-': string({ maxLength: 3 }) } }),
    'length',
  ],
  ['required', ab(), ab({ required: ['b'] }), 'required'],
  ['dependentRequired', ab(), ab({ dependentRequired: { a: ['b'] } }), 'required'],
  ['draft-07 dependencies', ab(DRAFT_7), ab({ ...DRAFT_7, dependencies: { a: ['b'] } }), 'required'],
  ['dependentSchemas', ab(), ab({ dependentSchemas: { a: { properties: { b: { maxLength: 2 } } } } }), 'length'],
  [
    'if and then',
    ab(),
    ab({ if: { properties: { a: { const: 'on' } }, required: ['a'] }, then: { required: ['b'] } }),
    'required',
  ],
  ['else', ab(), ab({ if: { required: ['a'] }, else: { properties: { b: { minLength: 2 } } } }), 'length'],
  ['not', x(string()), x(string({ not: { const: 'root' } })), 'condition'],
  ['one of two members', ab(), ab({ anyOf: [{ required: ['a'] }, { required: ['b'] }] }), 'union'],
  [
    'anyOf made oneOf',
    x({ anyOf: [integer(), { type: 'number' }] }),
    x({ oneOf: [integer(), { type: 'number' }] }),
    'union',
  ],
  [
    'a third tagged form',
    x({ oneOf: [form('a', {}), form('b', {}), form('c', {})] }),
    x({ oneOf: [form('a', {}), form('b', {})] }),
    'union',
  ],
  [
    'a second tagged form',
    x({ oneOf: [form('a', { a: string() }), form('b', {})] }),
    x(form('a', { a: string() })),
    'union',
  ],
  [
    'a member of a tagged form',
    x({ oneOf: [form('a', { n: integer() }), form('b', { n: integer() })] }),
    x({ oneOf: [form('b', { n: integer({ minimum: 1 }) }), form('a', { n: integer() })] }),
    'range',
  ],
  ['a part of allOf', x({ allOf: [string(), { maxLength: 9 }] }), x({ allOf: [string(), { maxLength: 5 }] }), 'length'],
  ['a renamed recursive definition', tree('Node', string()), tree('Tree', string({ minLength: 1 })), 'length'],
  [
    'a definition used twice',
    object({ a: ref('n'), b: ref('n') }, { $defs: { n: integer() } }),
    object({ a: ref('n'), b: ref('n') }, { $defs: { n: integer({ minimum: 0 }) } }),
    'range',
  ],
  [
    'a sibling of a draft-07 $ref',
    x(ref('s'), { ...DRAFT_7, $defs: { s: string() } }),
    x(ref('s', { maxLength: 3 }), { ...DRAFT_7, $defs: { s: string() } }),
    'length',
  ],
  [
    'an $anchor',
    x({ $ref: '#s' }, { $defs: { a: string({ $anchor: 's' }) } }),
    x({ $ref: '#s' }, { $defs: { b: string({ $anchor: 's', maxLength: 3 }) } }),
    'length',
  ],
  [
    'an $id',
    x({ $ref: 'old.json' }, { $defs: { a: string({ $id: 'old.json' }) } }),
    x({ $ref: 'new.json' }, { $defs: { a: string({ $id: 'new.json', maxLength: 3 }) } }),
    'length',
  ],
  [
    'a parameter named description',
    object({ description: string() }),
    object({ description: string({ maxLength: 3 }) }),
    'length',
  ],
  ['a parameter named type', object({ type: { enum: ['a', 'b'] } }), object({ type: { enum: ['a'] } }), 'enum'],
  [
    'a parameter named constructor',
    object({ constructor: string() }),
    object({ constructor: string() }, { required: ['constructor'] }),
    'required',
  ],
  [
    'a bound beside a remote reference',
    object({ r: { $ref: 'https://example.com/s' }, n: integer() }),
    object({ r: { $ref: 'https://example.com/s' }, n: integer({ minimum: 0 }) }),
    'range',
  ],
];

/** Pairs that mean the same. */
export const respellings = [
  [
    'a type list as anyOf',
    x({ type: ['string', 'null'], maxLength: 5 }),
    x({ anyOf: [string({ maxLength: 5 }), { type: 'null' }] }),
  ],
  ['nullable as a type list', x(string({ nullable: true })), x({ type: ['string', 'null'] })],
  [
    'nullable beside a reference',
    x({ allOf: [ref('s')], nullable: true }, { $defs: { s: string({ format: 'date' }) } }),
    x({ type: ['string', 'null'], format: 'date' }),
  ],
  [
    'null as schemars writes it',
    x({ anyOf: [string(), { const: null, nullable: true }] }),
    x(string({ nullable: true })),
  ],
  ['a nullable enum', x({ enum: ['a', null] }), x({ anyOf: [string({ enum: ['a'] }), { type: 'null' }] })],
  [
    'a format in a branch',
    x({ type: ['string', 'null'], format: 'date' }),
    x({ oneOf: [string({ format: 'date' }), { type: 'null' }] }),
  ],
  [
    'a default beside a reference',
    x(ref('n', { default: 2 }), { $defs: { n: integer({ default: 1 }) } }),
    x(integer({ default: 2 })),
  ],
  ['a boolean as an enum', x({ type: 'boolean' }), x({ enum: [true, false] })],
  ['a range as an enum', x(integer({ minimum: 1, maximum: 3 })), x({ enum: [1, 2, 3] })],
  ['a range in two halves', x({ type: 'number' }), x({ type: 'number', anyOf: [{ maximum: 0 }, { minimum: 0 }] })],
  ['a pattern as an enum', x(string({ pattern: '^(asc|desc)$' })), x({ enum: ['asc', 'desc'] })],
  ['a pattern in other words', x(string({ pattern: '^\\d+$' })), x(string({ pattern: '^[0-9][0-9]*$' }))],
  ['a draft-04 exclusive bound', x(integer({ minimum: 0, exclusiveMinimum: true })), x(integer({ minimum: 1 }))],
  [
    'a tuple in another dialect',
    x(array([string()], { additionalItems: false }), DRAFT_7),
    x(tuple([string()], { maxItems: 1 })),
  ],
  [
    'dependencies in another dialect',
    ab({ ...DRAFT_7, dependencies: { a: ['b'] } }),
    ab({ dependentRequired: { a: ['b'] } }),
  ],
  [
    'a dependency as a condition',
    ab({ dependentRequired: { a: ['b'] } }),
    ab({ if: { required: ['a'] }, then: { required: ['b'] } }),
  ],
  [
    'a bound that cannot bind',
    x(array({ enum: [1, 2] }, { uniqueItems: true })),
    x(array({ enum: [1, 2] }, { uniqueItems: true, maxItems: 2 })),
  ],
  [
    'unevaluatedProperties',
    closed({ a: string(), b: string() }),
    { allOf: [object({ a: string() }), object({ b: string() })], unevaluatedProperties: false },
  ],
  ['a renamed recursive definition', tree('Node', string()), tree('Tree', string())],
  [
    'recursion through the root',
    object({ next: { $ref: '#' } }),
    { $ref: '#/$defs/n', $defs: { n: object({ next: object({ next: ref('n') }) }) } },
  ],
  [
    'a dynamic reference',
    object({ next: { $ref: '#' } }),
    object({ next: { $dynamicRef: '#n' } }, { $dynamicAnchor: 'n' }),
  ],
  [
    'an unused definition',
    x(string(), { $defs: { old: integer() } }),
    x(string(), { $defs: { other: { $ref: '#/nothing' } } }),
  ],
  [
    'an unchanged remote reference',
    x({ $ref: 'https://example.com/s' }),
    x({ allOf: [{ $ref: 'https://example.com/s' }] }, DRAFT_7),
  ],
  [
    'a map as a pattern',
    x(map(object({ a: string() }))),
    x({ type: 'object', patternProperties: { '': object({ a: string() }) } }),
  ],
  ['a vendor keyword', x(string({ 'x-order': 1 })), x(string({ 'x-order': 2 }))],
];
