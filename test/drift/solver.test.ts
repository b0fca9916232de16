import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Budget } from '../../src/drift/logic/budget.ts';
import { Patterns } from '../../src/drift/pattern/patterns.ts';
import { CompiledSchema } from '../../src/drift/schema/compiled-schema.ts';
import { validatorAccepts } from '../../src/drift/schema/confirm.ts';
import { parseSchema } from '../../src/drift/schema/parse.ts';
import { Solver } from '../../src/drift/solver/solver.ts';
import { Terms } from '../../src/drift/solver/terms.ts';
import { ajvCanJudge, schemas, values } from './arbitraries.ts';
import { judge, runs } from './judge.ts';

const samples = fc.sample(values(), { seed: 1, numRuns: 600 });
const recursive = schemas(2, [fc.constant({ $ref: '#' })]);

function withSolver(job) {
  const budget = new Budget();
  const patterns = new Patterns(budget);
  const solver = new Solver(new Terms(budget), patterns);
  const read = (schema) => {
    const { root, nodes } = parseSchema(schema, '', patterns, budget);
    return {
      term: new CompiledSchema(solver, nodes.length).term(root),
      validates: (value) => validatorAccepts(root, value, patterns, budget),
    };
  };
  return budget.run(1e7, () => job(solver, read));
}

describe('against Ajv, on schemas with keywords in any mix', () => {
  test('a term holds the values that its schema accepts, and so does the copy given to the validator', () => {
    const property = fc.property(recursive, (schema) =>
      withSolver((solver, read) => {
        const { term, validates } = read(schema);
        const accepts = judge(schema);
        const differs = (value) => solver.holds(term, value) !== accepts(value) || validates(value) !== accepts(value);
        expect(samples.slice(0, 60).filter(differs)).toEqual([]);
      }),
    );
    fc.assert(property, runs(300));
  });

  test('an example is in one schema and not the other, and a proof of inclusion has no counterexample', () => {
    const outcomes = [];
    const property = fc.property(recursive, recursive, fc.boolean(), (first, other, related) =>
      withSolver((solver, read) => {
        const second = related ? { ...first, ...other } : other;
        fc.pre(ajvCanJudge(second));
        const answer = solver.example(solver.terms.without(read(first).term, read(second).term));
        const [inFirst, inSecond] = [judge(first), judge(second)];
        const separates = (value) => inFirst(value) && !inSecond(value);
        outcomes.push(typeof answer === 'string' ? answer : 'found');
        if (answer === 'none') expect(samples.filter(separates)).toEqual([]);
        else if (answer !== 'unknown') expect(separates(answer.value), JSON.stringify(answer.value)).toBe(true);
      }),
    );
    fc.assert(property, runs(500));
    const share = (outcome) => outcomes.filter((seen) => seen === outcome).length / outcomes.length;
    expect(share('unknown')).toBeLessThan(0.01);
    expect(share('none')).toBeGreaterThan(0.03);
  });
});

test('unevaluatedProperties and unevaluatedItems, on which Ajv errs, mean what they mean to the validator', () => {
  const leftOver = fc.oneof(fc.constant(false), schemas(0));
  const property = fc.property(schemas(), leftOver, (schema, rest) =>
    withSolver((solver, read) => {
      const { term, validates } = read({ ...schema, unevaluatedProperties: rest, unevaluatedItems: rest });
      expect(samples.slice(0, 100).filter((value) => solver.holds(term, value) !== validates(value))).toEqual([]);
    }),
  );
  fc.assert(property, runs(300));
});
