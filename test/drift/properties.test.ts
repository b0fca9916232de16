import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { atLeast } from '../../src/drift/model/severity.ts';
import { needCorpus } from '../support/needs.ts';
import { objectSchemas, schemas, typedSchemas, values } from './arbitraries.ts';
import { guessValue, mutate, randomFrom, rewrite, widen } from './edits.ts';
import { diffTool, judge, readPairs, runs, unconfirmed } from './judge.ts';

const sources = {
  generated: () => objectSchemas(typedSchemas()),
  'keyword soup': () => schemas().map((x) => ({ type: 'object', properties: { x }, required: ['x'] })),
  real: (context) => {
    const all = readPairs(needCorpus(context)).flatMap(({ after }) => [after.inputSchema, after.outputSchema]);
    const distinct = new Map(all.filter((schema) => schema?.type).map((schema) => [JSON.stringify(schema), schema]));
    return fc.constantFrom(...distinct.values());
  },
};

/** The changes of a pair of schemas, once as inputs and once, the other way round, as outputs. */
function bothWays(before, after) {
  const pairs = [
    [{ inputSchema: before }, { inputSchema: after }],
    [{ outputSchema: after }, { outputSchema: before }],
  ];
  return pairs.map(([old, now]) => {
    const drift = diffTool(old, now);
    expect(unconfirmed(old, now, drift.changes)).toEqual([]);
    return drift;
  });
}

describe.each(Object.entries(sources))('%s schemas', (kind, source) => {
  const holds = (context, check) => {
    const property = fc.property(source(context), fc.noShrink(fc.nat()), (schema, seed) =>
      check(schema, randomFrom(seed)),
    );
    fc.assert(property, runs(150));
  };

  test('a rewrite that keeps the meaning is at most cosmetic', (context) => {
    holds(context, (schema, random) => {
      const after = rewrite(schema, random);
      for (const { changes } of bothWays(schema, after)) {
        expect(
          changes.filter(({ severity }) => severity !== 'cosmetic'),
          JSON.stringify(after),
        ).toEqual([]);
      }
    });
  });

  test('a wider input is never breaking', (context) => {
    holds(context, (schema, random) => {
      const after = rewrite(widen(schema, random), random);
      const [{ changes }] = bothWays(schema, after);
      expect(
        changes.filter(({ severity }) => severity === 'breaking'),
        JSON.stringify(after),
      ).toEqual([]);
    });
  });

  test('a change for which random values find a counterexample is never passed', (context) => {
    // Where names are not declared, values without members still count.
    const plain = fc.sample(values(1), { seed: 1, numRuns: 150 }).filter((x) => !JSON.stringify(x).includes(':'));
    let counterexamples = 0;
    holds(context, (schema, random) => {
      const after = mutate(schema, random);
      const [asInput] = bothWays(schema, after);
      const [wasValid, isValid] = [judge(schema), judge(after)];
      const candidates =
        kind === 'keyword soup'
          ? plain.map((x) => ({ x }))
          : Array.from({ length: 60 }, () => guessValue(schema, random));
      const counterexample = candidates.find((value) => wasValid(value) && !isValid(value));
      if (counterexample === undefined) return;
      counterexamples++;
      expect(atLeast(asInput.severity, 'risky'), JSON.stringify({ after, counterexample })).toBe(true);
      if (kind !== 'keyword soup')
        expect(
          asInput.changes.some((change) => 'witness' in change),
          JSON.stringify({ after, counterexample }),
        ).toBe(true);
    });
    expect(counterexamples).toBeGreaterThan(10);
  });
});

test('an output for which random values find a new value in a declared field is breaking', () => {
  // A name that the old schema refused is a new field, which breaks nobody.
  const opened = (schema) =>
    JSON.parse(JSON.stringify(schema).replaceAll('"additionalProperties":false', '"additionalProperties":true'));
  let counterexamples = 0;
  const property = fc.property(sources.generated(), fc.noShrink(fc.nat()), (schema, seed) => {
    const random = randomFrom(seed);
    const after = mutate(schema, random);
    const [wasValid, isValid] = [judge(opened(schema)), judge(after)];
    const counterexample = Array.from({ length: 60 }, () => guessValue(after, random)).find(
      (value) => isValid(value) && !wasValid(value),
    );
    if (counterexample === undefined) return;
    counterexamples++;
    const { severity } = diffTool({ outputSchema: schema }, { outputSchema: after });
    expect(severity, JSON.stringify({ after, counterexample })).toBe('breaking');
  });
  fc.assert(property, runs(150));
  expect(counterexamples).toBeGreaterThan(10);
});
