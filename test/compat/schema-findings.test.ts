import { expect, test } from 'vitest';
import { runSync } from '../../src/base/steps.ts';
import { lintToolsSteps, toolFindings } from '../../src/probe/tool-lint.ts';
import { tool } from '../support/mcp-server.ts';

const findingsOf = (...tools) => toolFindings(runSync(lintToolsSteps(tools)), 'handshake');
const withOutput = (properties) => tool('search', {}, { outputSchema: { type: 'object', properties } });

test.for([
  [{ limit: { type: 'int' } }, 'schema-invalid', 'parameter "limit" has "type": "int"', 'Write "type": "integer".'],
  [{ a: { type: 'any' } }, 'schema-invalid', 'parameter "a" has "type": "any"', 'Use string, number'],
  [{ sort: { enum: 'a,b' } }, 'schema-invalid', 'parameter "sort" has "enum": "a,b"', 'Write enum as a list'],
  [{ a: { required: true } }, 'schema-invalid', 'parameter "a" has "required": true', 'a list of names'],
  [{ a: { exclusiveMinimum: true } }, 'schema-invalid', '"exclusiveMinimum": true', 'Give exclusiveMinimum a number.'],
  [{ tags: { type: 'array' } }, 'array-without-items', 'parameter "tags"', 'Add "items"'],
  [{ a: { anyOf: [{ type: 'array' }] } }, 'array-without-items', 'parameter "a"', 'Add "items"'],
  [{ rows: { items: { properties: { id: { type: 'str' } } } } }, 'schema-invalid', '"rows[].id"', '"type": "string"'],
  [{ a: { $ref: '#/$defs/gone' } }, 'ref-unresolved', 'parameter "a" has "$ref"', 'Include the definition'],
])('%j is a warning that names the tool, the parameter and the fix', ([properties, id, place, fix]) => {
  const [found, ...others] = findingsOf(tool('search', properties));
  expect(others).toEqual([]);
  expect(found).toMatchObject({ id, severity: 'warning', fix: expect.stringContaining(fix) });
  expect(found.message).toContain('"search" (');
  expect(found.message).toContain(place);
});

test('a pattern that JavaScript cannot compile is a finding in an output schema alone', () => {
  const flow = { type: 'string', pattern: '^(?P<flow>[a-z]+)$' };
  expect(findingsOf(withOutput({ flow }))).toMatchObject([
    { id: 'output-pattern-invalid', message: expect.stringContaining('"search" (result field "flow" has "pattern"') },
  ]);
  expect(findingsOf(tool('search', { flow }))).toEqual([]);
});

test('valid schemas of either dialect raise nothing', () => {
  const properties = {
    type: { type: ['string', 'null'], default: { type: 'int' } },
    pair: { type: 'array', items: [{ type: 'string' }, { type: 'number' }] },
    name: { type: 'string', pattern: '^\\p{L}+\\\\p$', 'x-enum': 'a,b' },
  };
  expect(findingsOf(tool('input', properties), withOutput({ ...properties, list: { type: 'array' } }))).toEqual([]);
});

test('many faults give one finding, with the fix of each that it shows', () => {
  const [found] = findingsOf(...['int', 'float', 'int', 'int', 'int'].map((type, n) => tool(`t${n}`, { a: { type } })));
  expect(found.message).toMatch(/"t0" .*"t2" \(parameter "a" has "type": "int"\) and 2 more\.$/);
  expect(found.fix).toBe('Write "type": "integer". Write "type": "number".');
});
