import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDuration } from '../../src/base/duration.ts';
import { MAX_PARAMETERS, parametersOf } from '../../src/web/components/parameters.ts';
import { displayText, formatDuration, formatPercent } from '../../src/web/format.ts';
import { sampleArguments } from '../../src/web/pages/monitor-form/sample-arguments.ts';

test('parameters are read through references, unions and arrays', () => {
  const schema = {
    properties: {
      mode: { anyOf: [{ $ref: '#/$defs/mode' }, { type: 'null' }], default: null },
      nodes: { type: 'array', items: { $ref: '#/$defs/node' } },
    },
    required: ['nodes'],
    $defs: {
      mode: { type: 'string', enum: ['a', 'b'], description: 'How' },
      node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } }, required: ['next'] },
    },
  };
  expect(parametersOf(schema)).toEqual([
    {
      name: 'mode',
      type: 'null or string',
      required: false,
      description: 'How',
      limits: ['one of "a", "b"', 'default null'],
    },
    { name: 'nodes', type: 'array of object', required: true, description: '', limits: [] },
    { name: 'nodes[].next', type: 'object', required: true, description: '', limits: [] },
  ]);
});

test('a parameter that only one branch of a union needs is not called required', () => {
  const branch = (name) => ({ properties: { kind: { const: name }, [name]: {} }, required: ['kind', name] });
  const required = parametersOf({ oneOf: [branch('a'), branch('b')] }).filter((it) => it.required);
  expect(required.map(({ name }) => name)).toEqual(['kind']);
});

test('a parameter that several branches declare shows what each allows', () => {
  const branch = (name) => ({ properties: { kind: { const: name } } });
  expect(parametersOf({ oneOf: [branch('a'), branch('b')] })[0].limits).toEqual(['one of "a", "b"']);
});

test('any JSON gives a bounded table of text', () => {
  const keyword = fc.constantFrom(
    'properties',
    'items',
    'anyOf',
    'allOf',
    '$ref',
    'type',
    'enum',
    'default',
    'description',
    'required',
    'toString',
    'valueOf',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 6 },
      fc.constantFrom('#', '#/properties', 'array', null, 1, true),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(keyword, tie('value'), { maxKeys: 6 }),
    ),
  }));
  const isSound = (schema) => {
    const rows = parametersOf(schema);
    return (
      rows.length <= MAX_PARAMETERS &&
      rows.flatMap(({ required: _, ...texts }) => Object.values(texts).flat()).every((text) => typeof text === 'string')
    );
  };
  fc.assert(fc.property(value, isSound), { seed: 1, numRuns: 2000 });
  expect(isSound({ properties: { a: { default: { toString: 1, valueOf: 1 } } } })).toBe(true);
});

test('uptime is rounded down, and a duration shows its largest units', () => {
  expect([100, 99.999, 99.35, 0, null].map(formatPercent)).toEqual(['100%', '99.99%', '99.35%', '0.00%', '–']);
  expect([0, 59_600, 3_661_000, 86_460_000].map((ms) => formatDuration(ms))).toEqual([
    '0 s',
    '1 min',
    '1 h 1 min',
    '1 d',
  ]);
});

test('hidden characters are spelled out, and ordinary writing is left alone', () => {
  expect(displayText('safe\u202etxt\u{e0041}')).toBe('safe<U+202E>txt<U+E0041>');
  expect(displayText('naïve 👩‍💻\n')).toBe('naïve 👩‍💻\n');
});

test('a cut makes no hidden character out of half an emoji', () => {
  for (const length of [20, 21]) expect(displayText('😀'.repeat(30), length)).toMatch(/^(😀)+… \(cut\)$/u);
});

test.for([
  [{}, {}],
  [{ properties: { a: { type: 'string' }, b: {} }, required: ['a'] }, { a: 'test' }],
  [
    { properties: { a: { enum: ['x', 'y'] }, b: { default: 0 }, c: { examples: ['e'] } }, required: ['a', 'b', 'c'] },
    { a: 'x', b: 0, c: 'e' },
  ],
  [
    {
      properties: { a: { type: 'integer', minimum: 5 }, b: { type: 'number', exclusiveMaximum: 0 } },
      required: ['a', 'b'],
    },
    { a: 5, b: -1 },
  ],
  [
    { properties: { a: { anyOf: [{ type: 'array', items: { format: 'date' } }, { type: 'null' }] } }, required: ['a'] },
    { a: ['2027-01-01'] },
  ],
  [
    {
      properties: { a: { $ref: '#/$defs/a' } },
      required: ['a'],
      $defs: { a: { properties: { b: { type: 'boolean' } }, required: ['b'] } },
    },
    { a: { b: false } },
  ],
])('arguments are filled in from %j', ([schema, expected]) => expect(sampleArguments(schema)).toEqual(expected));

test('a schema that requires itself gives short arguments', () => {
  const schema = { type: 'object', properties: { a: { $ref: '#' }, b: { $ref: '#' } }, required: ['a', 'b'] };
  expect(JSON.stringify(sampleArguments(schema)).length).toBeLessThan(3000);
});

test.for([45_000, 5 * 60_000, 90 * 60_000, 26 * 3_600_000])('a duration of %i ms is read as it is printed', (ms) => {
  expect(parseDuration(formatDuration(ms), 's')).toBe(ms);
});
