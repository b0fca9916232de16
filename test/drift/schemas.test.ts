import { describe, expect, test } from 'vitest';
import { hostile } from './hostile.ts';
import { diffTool, unconfirmed } from './judge.ts';
import { array, closed, DRAFT_7, integer, narrowings, object, ref, respellings, string, x } from './schema-cases.ts';

const changesOf = (side) => (before, after) => diffTool({ [side]: before }, { [side]: after }).changes;
const input = changesOf('inputSchema');
const output = changesOf('outputSchema');
const rulesOf = (changes) => changes.map(({ rule }) => rule);

describe.each(narrowings)('%s', (name, wide, narrow, aspect) => {
  const [narrowed, widened] = aspect === 'required' ? ['added', 'removed'] : ['narrowed', 'widened'];
  const expectBreak = (side, before, after, rule, proof) => {
    const changes = changesOf(side)(before, after);
    expect(changes).toMatchObject([{ rule, severity: 'breaking' }]);
    expect(changes[0]).toHaveProperty(proof);
    // Ajv loads no schema with a remote reference, and would never finish the catastrophic pattern.
    if (!/remote|catastrophic/.test(name))
      expect(unconfirmed({ [side]: before }, { [side]: after }, changes)).toEqual([]);
  };

  test('breaks an input that narrows and an output that widens', () => {
    expectBreak('inputSchema', wide, narrow, `input-${aspect}-${narrowed}`, 'witness');
    expectBreak('outputSchema', narrow, wide, `output-${aspect}-${widened}`, 'outputWitness');
  });

  test('is compatible the other way round', () => {
    expect(input(narrow, wide)).toMatchObject([{ rule: `input-${aspect}-${widened}`, severity: 'compatible' }]);
    expect(output(wide, narrow)).toMatchObject([{ rule: `output-${aspect}-${narrowed}`, severity: 'compatible' }]);
  });
});

test.each(respellings)('%s is cosmetic', (_, one, other) => {
  for (const changes of [input(one, other), input(other, one), output(one, other), output(other, one)]) {
    expect(changes).toMatchObject([{ severity: 'cosmetic' }]);
  }
});

describe('a report', () => {
  test('names the deepest path and gives the smallest complete arguments', () => {
    const search = (modes) =>
      object({ query: string(), page: integer(), mode: { enum: modes } }, { required: ['query'] });
    expect(input(search(['fast', 'deep']), search(['fast']))).toEqual([
      {
        rule: 'input-enum-narrowed',
        severity: 'breaking',
        path: '/inputSchema/properties/mode',
        message: 'mode no longer accepts "deep"',
        witness: { query: 'a', mode: 'deep' },
      },
    ]);
    const nested = (maximum) => x(array(ref('row')), { $defs: { row: object({ 'a/b': integer({ maximum }) }) } });
    expect(input(nested(100), nested(50))).toMatchObject([
      {
        path: '/inputSchema/$defs/row/properties/a~1b',
        message: 'x[].a/b must now be at most 50 (before: at most 100)',
        witness: { x: [{ 'a/b': 51 }] },
      },
    ]);
  });

  test('has each of several edits', () => {
    const before = object({ a: string(), b: integer(), c: { enum: [1, 2] }, d: string() });
    const after = object({ a: string({ maxLength: 1 }), b: string(), c: { enum: [1, 2, 3] }, e: integer() });
    expect(input(before, after).map(({ message }) => message)).toEqual([
      'parameter d was removed',
      'a must now have at most 1 character',
      'b changed from integers to strings',
      'parameter e was added',
      'c now also accepts 3',
    ]);
  });

  test.each([
    ['a swapped value', x({ enum: ['a', 'b'] }), x({ enum: ['a', 'c'] }), 'input-enum-narrowed'],
    ['all values swapped', x(object({ k: { enum: ['a'] } })), x(object({ k: { enum: ['A'] } })), 'input-enum-narrowed'],
    ['an object made a string', x(object({ a: string() })), x(string()), 'input-type-narrowed'],
    ['a new required parameter', object({}), x(string(), { required: ['x'] }), 'input-required-added'],
    ['a required parameter gone', closed({ x: string() }, { required: ['x'] }), closed({}), 'input-parameter-removed'],
    ['a parameter made false', x(string()), x(false), 'input-parameter-removed'],
    [
      'a default for what was required',
      x(string(), { required: ['x'] }),
      x(string({ default: 'a' })),
      'input-required-removed',
    ],
  ])('has %s once', (_, before, after, rule) => {
    expect(rulesOf(input(before, after))).toEqual([rule]);
  });

  test('gives each removed parameter a witness of its own', () => {
    const rows = (properties) => x(array(closed({ id: integer(), ...properties }, { required: ['id'] })));
    expect(
      input(rows({ a: string(), b: integer(), c: { const: true } }), rows({})).map(({ witness }) => witness.x),
    ).toEqual([[{ id: 1, a: 'a' }], [{ id: 1, b: 1 }], [{ id: 1, c: true }]]);
  });

  test('keeps its verdict when there are too many edits to list', () => {
    const wide = (maxLength) =>
      object(Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`p${i}`, string({ maxLength })])));
    for (const [maxLength, rule] of [
      [8, 'input-length-narrowed'],
      [10, 'input-length-widened'],
    ]) {
      expect([...new Set(rulesOf(input(wide(9), wide(maxLength))))]).toEqual([rule, 'more-changes']);
    }
  });

  test('has a free-form object that became a union once', () => {
    const union = x({ anyOf: ['p', 'q'].map((name) => closed({ [name]: {} }, { required: [name] })) });
    const changes = input(x({ type: 'object', minProperties: 1 }), union);
    expect(rulesOf(changes)).toEqual(['input-union-narrowed', 'input-parameter-added']);
  });

  test('calls no name removed that a remote reference may declare', () => {
    const before = x(array(object({ a: string() })));
    for (const changes of [input, output].map((side) => side(before, x({ $ref: 'https://example.com/s' })))) {
      expect(new Set(rulesOf(changes))).toEqual(new Set(['undecided']));
    }
  });

  test('hints at a renamed parameter', () => {
    const [removed] = input(object({ q: string() }), object({ query: string() }));
    expect(removed.message).toBe('parameter q was removed (perhaps renamed to query)');
  });

  test('treats __proto__ as a name like any other', () => {
    const schema = (type) => JSON.parse(`{"type":"object","properties":{"__proto__":{"type":"${type}"}}}`);
    const [change] = input(schema('string'), schema('integer'));
    expect(change.path).toBe('/inputSchema/properties/__proto__');
    expect(JSON.stringify(change.witness)).toBe('{"__proto__":"a"}');
    expect(rulesOf(input(schema('string'), object({})))).toEqual(['input-parameter-removed']);
  });

  test('shows wording through a reference that was inlined', () => {
    const before = x(ref('s'), { $defs: { s: string({ description: 'The old text' }) } });
    const [change] = input(before, x(string({ description: 'The new text' })));
    expect(change).toMatchObject({ rule: 'wording-changed', path: '/inputSchema/properties/x/description' });
    expect(change.wordDiff).toContainEqual({ kind: 'added', text: 'new' });
  });
});

describe('declared names', () => {
  const forms = (extra) =>
    x({
      oneOf: [
        object({ k: { const: 1 }, ...extra }, { required: ['k'] }),
        object({ k: { const: 2 }, b: string() }, { required: ['k'] }),
      ],
    });
  const mixed = (type) => object({ a: string() }, { additionalProperties: { type } });

  test.each([
    [
      'a new optional parameter',
      object({ a: string() }),
      object({ a: string(), b: integer() }),
      'input-parameter-added',
    ],
    ['a first parameter', { type: 'object' }, x(string()), 'input-parameter-added'],
    ['a name that another form had', forms({}), forms({ b: integer() }), 'input-parameter-added'],
    ['closing the arguments', x(string()), closed({ x: string() }), 'undeclared-names-changed'],
    ['closing a nested object', x(object({ a: string() })), x(closed({ a: string() })), 'undeclared-names-changed'],
    ['closing a free-form object', x({ type: 'object' }), x(closed({})), 'input-properties-narrowed'],
    ['typing a name in a free-form object', x({ type: 'object' }), x(object({ a: string() })), 'input-type-narrowed'],
    ['other values for undeclared names', mixed('string'), mixed('integer'), 'undeclared-values-changed'],
    [
      'a removal that still validates',
      x(array(object({ a: string() }))),
      x({ type: 'array' }),
      'input-parameter-removed',
    ],
  ])('%s', (_, before, after, rule) => {
    expect(rulesOf(input(before, after))[0]).toBe(rule);
  });

  test.each([
    [
      'a new field in a closed result',
      closed({ a: string() }),
      closed({ a: string(), b: string() }, { required: ['b'] }),
      'output-field-added',
    ],
    ['opening a result', closed({ a: string() }), object({ a: string() }), 'undeclared-names-changed'],
    ['an optional field gone', object({ a: string(), b: string() }), object({ a: string() }), 'output-field-removed'],
    ['a required field gone', x(string(), { required: ['x'] }), object({}), 'output-field-removed'],
    [
      'a field that breaks a map',
      x({ type: 'object', additionalProperties: string() }),
      x(object({ n: integer() }, { additionalProperties: string() })),
      'output-type-widened',
    ],
    ['a required name made optional', { type: 'object', required: ['x'] }, x(string()), 'output-required-removed'],
    [
      'a field retyped in a union of closed objects',
      x({ anyOf: [closed({ a: string() }), closed({ b: string() })] }),
      x({ anyOf: [closed({ a: integer() }), closed({ b: string() })] }),
      'output-type-widened',
    ],
    ['a result that is no object', array(string()), array({}), 'output-type-widened'],
    ['the schema gone', x(string()), undefined, 'output-schema-removed'],
    ['a schema without fields gone', { type: 'object' }, undefined, 'schema-root-changed'],
    ['a first schema', null, x(string()), 'output-schema-added'],
  ])('output: %s', (_, before, after, rule) => {
    expect(rulesOf(output(before, after))).toEqual([rule]);
  });
});

describe('what a person should look at', () => {
  const remote = (name) => x({ $ref: `https://example.com/${name}` });
  test.each([
    ['a default', x(integer({ default: 10 })), x(integer({ default: 20 })), 'default-changed'],
    ['a default that is gone', x(integer({ default: 10 })), x(integer()), 'default-changed'],
    [
      'the order of a default',
      x({ default: { required: [1, 2] } }),
      x({ default: { required: [2, 1] } }),
      'default-changed',
    ],
    ['text inside a default', x({ default: { title: 'a' } }), x({ default: { title: 'b' } }), 'default-changed'],
    ['a format, which is not asserted', x(string()), x(string({ format: 'email' })), 'format-changed'],
    [
      'a format in a map of lists',
      ...['date', 'time'].map((format) => x({ additionalProperties: array(string({ format })) })),
      'format-changed',
    ],
    [
      'a format in an untyped map',
      ...['date', 'time'].map((format) => x({ additionalProperties: { format } })),
      'format-changed',
    ],
    [
      'a keyword that the dialect lacks',
      x(string(), DRAFT_7),
      x(string(), { ...DRAFT_7, dependentRequired: { x: ['y'] } }),
      'keyword-changed',
    ],
    ['a header', x(string()), x(string({ 'x-mcp-header': 'Region' })), 'keyword-changed'],
    ['a root that is no object', x(string()), { properties: { x: string() } }, 'schema-root-changed'],
    ['another remote reference', remote('a'), remote('b'), 'undecided'],
    ['a backreference', x(string({ pattern: 'b' })), x(string({ pattern: '(b)\\1' })), 'undecided'],
    ['a pattern for another engine', x(string()), x(string({ pattern: '^a++$' })), 'undecided'],
  ])('%s', (_, before, after, rule) => {
    expect(input(before, after)).toMatchObject([{ rule, severity: 'risky' }]);
  });

  test.each(Object.entries(hostile))('%s runs out of steps', (_, [before, after]) => {
    expect(diffTool({ inputSchema: before }, { inputSchema: after }).severity).toBe('risky');
  });

  test('wording stays cosmetic in a schema that cannot be compared', () => {
    const [schema] = hostile['a product of unions'];
    expect(rulesOf(input(schema, { ...schema, description: 'New' }))).toEqual(['wording-changed']);
  });
});

test.each([
  ['texts', string(), 10_000, 10_001],
  ['objects', object({ id: string({ minLength: 36 }) }, { required: ['id'] }), 1000, 1001],
  ['values that take too long to validate', { anyOf: [string(), { type: 'null' }] }, 10_000, undefined],
])('a generous limit on a list of %s is a break', (_, items, maxItems, witnessLength) => {
  const [change] = input(object({ x: array(items) }), object({ x: array(items, { maxItems }) }));
  expect([change.rule, change.witness?.x.length]).toEqual(['input-items-narrowed', witnessLength]);
});

describe('beside a required parameter that is hard to give an example of', () => {
  const modes = (id, values) => object({ id, mode: { enum: values } }, { required: ['id'] });
  const remote = { $ref: 'https://example.com/id' };

  test.each([
    ['(?i)^ID-[a-z]$', 'id-a'],
    ['^[[:upper:]]{2}\\Z', 'AA'],
    ['^[-1]{2}(?<!1)$', '1-'],
  ])('%s, a break has a witness', (pattern, id) => {
    const changes = input(modes(string({ pattern }), [1, 2]), modes(string({ pattern }), [1]));
    expect(changes).toMatchObject([{ rule: 'input-enum-narrowed', witness: { id, mode: 2 } }]);
  });

  test.each([
    ['a backreference', string({ pattern: '^(.)\\1$' })],
    ['a pattern with 2^30 states', string({ pattern: '^[ab]*a[ab]{30}$' })],
    ['a remote reference', remote],
    ['a list of remote things', array(object({ a: remote }, { required: ['a'] }), { minItems: 2 })],
    ['a huge text', string({ minLength: 1e7 })],
    ['a huge list', array(integer(), { minItems: 1e6 })],
  ])('%s, a break is proven without one', (_, id) => {
    const [wide, narrow] = [modes(id, [1, 2]), modes(id, [1])];
    expect(input(wide, narrow)).toEqual([
      {
        rule: 'input-enum-narrowed',
        severity: 'breaking',
        path: '/inputSchema/properties/mode',
        message: 'mode no longer accepts 2',
      },
    ]);
    expect(rulesOf(input(narrow, wide))).toEqual(['input-enum-widened']);
    expect(rulesOf(output(narrow, wide))).toEqual(['output-enum-widened']);
  });

  test.each([
    ['a limit on it', { ...remote, maxLength: 3 }, {}],
    ['a type for it', { ...remote, type: 'integer' }, {}],
    ['a rule that depends on it', remote, { if: { properties: { id: string() } }, then: { required: ['mode'] } }],
  ])('%s is not called breaking on suspicion', (_, id, rest) => {
    expect(rulesOf(input(modes(remote, [1]), { ...modes(id, [1]), ...rest }))).toEqual(['undecided']);
  });

  test('a pattern that cannot be compared hides no other break', () => {
    const [before, after] = ['^[ab]*a[ab]{30}$', '^[ab]*[ac][ab]{30}$'].map((pattern) => string({ pattern }));
    const changes = input(object({ a: before, b: integer() }), object({ a: after, b: integer({ minimum: 0 }) }));
    expect(changes[0]).toMatchObject({ rule: 'input-range-narrowed', witness: { b: -1 } });
  });
});

test.each([
  ['input-length-narrowed', (maxLength) => string({ maxLength })],
  ['input-items-narrowed', (maxItems) => array(string(), { maxItems })],
])('%s is proven where a witness would be huge', (rule, limited) => {
  const changes = input(x(limited(1e7)), x(limited(5e6)));
  expect(rulesOf(changes)).toEqual([rule]);
  expect(changes[0]).not.toHaveProperty('witness');
});

test('a name that another form declares is not called new or gone', () => {
  const forms = (...names) => x({ oneOf: names.map((name) => closed({ [name]: {} }, { required: [name] })) });
  const messages = (before, after) => input(before, after).map(({ message }) => message);
  expect(messages(forms('a'), forms('a', 'b'))).toEqual(['x.a is no longer required', 'parameter x.b was added']);
  expect(messages(forms('a', 'b'), forms('a'))).toEqual(['parameter x.b was removed', 'x.a is now required']);
});

describe('an unusable schema', () => {
  test.each([
    [null],
    [undefined],
    ['{}'],
    [[]],
    [{ type: 'object', properties: [] }],
    [object({ x: string(), required: ['x'] })],
    [x({ type: 'text' })],
    [x(string({ required: true }))],
    [x(string({ pattern: '[' }))],
    [x(string({ maxLength: '5' }))],
    [x({ enum: [] })],
    [x(ref('missing'))],
    [x({ $ref: '#/constructor' })],
  ])('%j', (schema) => {
    expect(input(x(string()), schema)).toMatchObject([{ rule: 'input-schema-unusable', severity: 'breaking' }]);
  });

  test('that is repaired is compatible, unless calls without arguments now fail', () => {
    expect(rulesOf(input(null, x(string())))).toEqual(['schema-repaired']);
    expect(rulesOf(input({ type: 'object', properties: [] }, object({})))).toEqual(['schema-repaired']);
    expect(rulesOf(input(x(ref('missing')), x(string())))).toEqual(['undecided', 'schema-repaired']);
    expect(rulesOf(input(null, x(string(), { required: ['x'] })))).toEqual(['undecided']);
  });

  test('that stays so is still compared', () => {
    const faulty = string({ required: true });
    expect(rulesOf(input(object({ x: faulty, y: string() }), x(faulty)))).toEqual(['input-parameter-removed']);
    expect(rulesOf(input(x(faulty), x({ ...faulty, description: 'New' })))).toEqual(['wording-changed']);
  });
});

test('long patterns are quoted where they differ', () => {
  const [before, after] = ['(Z|UTC)', 'Z'].map((zone) => ({
    inputSchema: { type: 'object', properties: { at: { type: 'string', pattern: `^${'[0-9]-'.repeat(20)}${zone}$` } } },
  }));
  expect(diffTool(before, after).changes[0].message).toMatch(/match \/….*-Z\$\/ \(before: \/….*\(Z\|UTC\)\$\/\)$/);
});
