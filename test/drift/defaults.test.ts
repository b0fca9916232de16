import { expect, test } from 'vitest';
import { diffTool, unconfirmed } from './judge.ts';
import { object, string } from './schema-cases.ts';

function compare(before, after) {
  const tools = [{ inputSchema: before }, { inputSchema: after }];
  const { severity, changes } = diffTool(...tools);
  expect(unconfirmed(...tools, changes)).toEqual([]);
  return { severity, changes, rules: changes.map(({ rule }) => rule) };
}

const scale = { enum: ['css', 'device'], default: 'css' };

test.each([
  ['an old parameter', object({ scale }), object({ scale }, { required: ['scale'] })],
  ['a new parameter', object({}), object({ scale }, { required: ['scale'] })],
  ['a reference', object({}), object({ scale: { $ref: '#/$defs/S' } }, { required: ['scale'], $defs: { S: scale } })],
])('%s that is required and has a default is risky, with a witness', (_, before, after) => {
  expect(compare(before, after).changes).toMatchObject([
    { rule: 'input-required-with-default', severity: 'risky', witness: {} },
  ]);
});

test('a default does not hide a break beside it', () => {
  const { rules } = compare(object({}), object({ scale, path: string() }, { required: ['path', 'scale'] }));
  expect(rules).toEqual(['input-required-added', 'input-required-with-default']);
});

/** A discriminated union as pydantic writes it, when each branch's tag has a default. */
const pet = (cat, dog, dogRequires = [], tagRequired = []) => {
  const branch = (kind, fields, required) =>
    object(
      { kind: { const: kind, default: kind, type: 'string' }, ...fields },
      { required: [...required, ...tagRequired] },
    );
  const $defs = { Cat: branch('cat', cat, []), Dog: branch('dog', dog, dogRequires) };
  return object({ pet: { oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }] } }, { $defs });
};
const [lives, barks] = [{ lives: { type: 'integer' } }, { barks: { type: 'boolean' } }];

test.each([
  [
    'a branch requires less',
    pet(lives, { ...barks, age: string() }, ['barks', 'age']),
    pet(lives, { ...barks, age: string() }, ['barks']),
  ],
  [
    'a branch takes another type',
    pet(lives, barks, ['barks']),
    pet(lives, { barks: { type: ['boolean', 'string'] } }, ['barks']),
  ],
])('a call without the tag that matches two branches once %s is risky', (_, before, after) => {
  const { severity, changes } = compare(before, after);
  expect([severity, changes[0].rule]).toEqual(['risky', 'input-untagged-refused']);
  expect(Object.keys(changes[0].witness.pet)).toEqual(['barks']);
});

test('the same edit is compatible when the tag is required, and so is a new optional name', () => {
  const wider = { barks: { type: ['boolean', 'string'] } };
  expect(compare(pet(lives, barks, ['barks'], ['kind']), pet(lives, wider, ['barks'], ['kind'])).severity).toBe(
    'compatible',
  );
  expect(compare(pet(lives, barks, ['barks']), pet({ ...lives, color: string() }, barks, ['barks'])).severity).toBe(
    'compatible',
  );
});
