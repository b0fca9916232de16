import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findViolation } from '../../src/drift/validate.ts';
import { judge, runs } from './judge.ts';
import { object, string } from './schema-cases.ts';

const schema = object(
  {
    id: { type: 'integer', minimum: 1 },
    mode: { enum: ['fast', 'deep'] },
    tags: { type: 'array', items: string({ pattern: '^(a+)+$' }), uniqueItems: true },
    note: { anyOf: [string(), { type: 'null' }] },
  },
  { required: ['id'], additionalProperties: false },
);

test.each([
  [{ id: 1, note: null }, null],
  [{}, '/id is required'],
  [{ id: 'secret' }, '/id must be an integer'],
  [{ id: 0 }, '/id must be at least 1'],
  [{ id: 1, mode: 'secret' }, '/mode must be "fast" or "deep"'],
  [{ id: 1, note: 5 }, '/note must be a string or null'],
  [{ id: 1, tags: ['a', `${'a'.repeat(50)}!`] }, '/tags/1 must match /^(a+)+$/'],
  [{ id: 1, tags: ['a', 'a'] }, '/tags must be free of duplicates'],
  [{ id: 1, 'a/b': 1 }, '/a~1b is not allowed'],
  [[], ' must be an object'],
])('%j: %s', (value, expected) => {
  const found = findViolation(schema, value);
  expect(found && `${found.path} ${found.message}`).toBe(expected);
});

test.each([null, { type: 'int' }, { $ref: 'https://example.com/a.json' }, { $ref: '#' }])(
  '%j is undecided',
  (unusable) => {
    expect(findViolation(unusable, {})).toBe('undecided');
  },
);

test('a value of some megabytes is decided', () => {
  const rows = Array.from({ length: 60_000 }, (_, index) => ({ id: index + 1, tags: ['a'.repeat((index % 40) + 1)] }));
  expect(findViolation({ type: 'array', items: schema }, rows)).toBeNull();
  expect(findViolation({ type: 'array', items: schema }, [...rows, {}])).toEqual({
    path: '/60000/id',
    message: 'is required',
  });
});

test('it agrees with Ajv', () => {
  const accepts = judge(schema);
  const member = fc.constantFrom(0, 1, 1.5, 'fast', 'a', null, [], ['a', 'aa'], ['b'], {});
  const value = fc.dictionary(fc.constantFrom('id', 'mode', 'tags', 'note', 'other'), member, { maxKeys: 3 });
  fc.assert(
    fc.property(value, (given) => (findViolation(schema, given) === null) === accepts(given)),
    runs(500),
  );
});
