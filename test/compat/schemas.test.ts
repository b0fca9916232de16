import { AjvJsonSchemaValidator as ValidatorV2 } from '@modelcontextprotocol/client/validators/ajv';
import { AjvJsonSchemaValidator as ValidatorV1 } from '@modelcontextprotocol/sdk/validation/ajv';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { compiles } from '../../src/compat/schema/compiles.ts';
import { conforms } from '../../src/compat/schema/metaschema.ts';
import { subschemas } from '../../src/compat/schema/subschemas.ts';
import { lintSchema } from '../../src/probe/schema-lint.ts';
import { needCorpus } from '../support/needs.ts';
import { readInventories } from './support.ts';

/** Keywords as servers really write them, rightly and wrongly. */
const LEAVES = [
  ...[{ type: 'string' }, { type: ['string', 'null'] }, { type: 'text' }, { type: ['string', 'string'] }],
  ...[{ minimum: 1 }, { minimum: '1' }, { exclusiveMinimum: true }, { maxLength: -1 }, { multipleOf: 0.5 }],
  ...[{ pattern: '^a+$' }, { pattern: '[\\w-.]' }, { pattern: '(?P<a>b)' }, { format: 'odd' }, { format: null }],
  ...[{ required: ['a'] }, { required: true }, { enum: ['a'] }, { enum: 'a' }, { uniqueItems: 'yes' }],
  ...[{ type: 'string', nullable: true }, { nullable: true }, { id: 'old' }, { description: null }, { examples: 'a' }],
  ...[{ $ref: '#/$defs/a' }, { $ref: '#/$defs/gone' }, { $ref: 'other.json' }, { properties: [] }, { items: null }],
];

const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 3 }, fc.constantFrom(...LEAVES), tie('schema'));
  const keyword = fc.oneof(
    inner.map((a) => ({ properties: { a, b: true } })),
    fc.tuple(fc.constantFrom('items', 'additionalProperties', 'not'), inner).map(([name, a]) => ({ [name]: a })),
    fc
      .tuple(fc.constantFrom('items', 'prefixItems', 'oneOf', 'allOf'), inner)
      .map(([name, a]) => ({ [name]: [a, { type: 'null' }] })),
  );
  return { schema: keyword };
});
const definition = fc.constantFrom(...LEAVES.filter((leaf) => !leaf.$ref));
const documents = fc
  .tuple(schema, definition)
  .map(([root, a]) => JSON.parse(JSON.stringify({ type: 'object', ...root, $defs: { a } })));

function succeeds(work) {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

test.for([
  ['draft-07', ValidatorV1],
  ['2020-12', ValidatorV2],
])("a %s schema compiles exactly when the SDK's validator takes it", ([dialect, Validator], { onTestFinished }) => {
  const warnings = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const validator = new Validator();
  fc.assert(
    fc.property(documents, (root) => compiles(root, dialect) === succeeds(() => validator.getValidator(root))),
    { seed: 7, numRuns: 1000 },
  );
});

test.for([
  ['draft-07', Ajv],
  ['2020-12', Ajv2020],
])('a schema conforms to %s exactly when Ajv says so', ([dialect, Judge], context) => {
  const ajv = new Judge({ strict: false, validateFormats: false });
  const agrees = ({ $schema: _, ...root }) => conforms(subschemas(root), dialect) === ajv.validateSchema(root);
  fc.assert(fc.property(documents, agrees), { seed: 7, numRuns: 2000 });
  const real = readInventories(needCorpus(context)).flatMap(({ tools }) =>
    tools.flatMap((tool) => tool.inputSchema ?? []),
  );
  expect(real.filter((root) => !agrees(root))).toEqual([]);
});

test('references that form a ring or a long chain are followed without recursion', () => {
  const $defs = Object.fromEntries(
    Array.from({ length: 10_000 }, (_, n) => [n, { items: { $ref: `#/$defs/${n + 1}` } }]),
  );
  expect(compiles({ $ref: '#/$defs/0', $defs }, 'draft-07')).toBe(false);
  expect(compiles({ $ref: '#/$defs/0', $defs: { ...$defs, 10000: { $ref: '#' } } }, 'draft-07')).toBe(true);
});

test.for([
  ['^\\p{L}+\\P{Script=Greek}$', true],
  ['\\p{Alnum}', false],
  ['\\\\p{2}', true],
  ['(?P<name>a)', false],
  ['(?i:a)', false],
  ['\\(?i:a', true],
])('the finding and the verdicts take the pattern %s alike: %s', ([pattern, isValid]) => {
  const schema = { type: 'object', properties: { a: { pattern } } };
  const faults = [];
  lintSchema(schema, 'output', (fault) => faults.push(fault));
  expect([compiles(schema, 'draft-07'), faults]).toEqual([isValid, isValid ? [] : ['output-pattern-invalid']]);
});
