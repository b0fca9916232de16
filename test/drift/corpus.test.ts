import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detectPromptInjection } from '../../src/drift/prompt-injection.ts';
import { needCorpus } from '../support/needs.ts';
import { diffTools } from './diff.ts';
import { diffTool, readPairs, unconfirmed } from './judge.ts';

let compared = null;
function pairs(context) {
  const dir = needCorpus(context);
  compared ??= readPairs(dir).map((pair) => ({ ...pair, ...diffTool(pair.before, pair.after) }));
  return compared;
}
const ids = (list) => list.map(({ id }) => id);
const has = (pair, rule) => pair.changes.some((change) => change.rule === rule);

test('every labelled break is breaking', (context) => {
  const breaks = pairs(context).filter(({ inputWitness, removedInputs }) => inputWitness || removedInputs.length > 0);
  expect(breaks).toHaveLength(213);
  expect(ids(breaks.filter(({ severity }) => severity !== 'breaking'))).toEqual([]);
});

test('every witnessed break carries a witness', (context) => {
  const witnessed = pairs(context).filter(({ inputWitness }) => inputWitness);
  expect(witnessed).toHaveLength(152);
  expect(ids(witnessed.filter(({ changes }) => !changes.some((change) => 'witness' in change)))).toEqual([]);
});

test('Ajv confirms every witness', (context) => {
  expect(
    ids(pairs(context).filter(({ before, after, changes }) => unconfirmed(before, after, changes).length > 0)),
  ).toEqual([]);
});

test('no text-only pair is breaking, and no rewording is taken for prompt injection', (context) => {
  expect(ids(pairs(context).filter((pair) => pair.schemaTextOnly && pair.severity === 'breaking'))).toEqual([]);
  expect(ids(pairs(context).filter((pair) => has(pair, 'model-instructions')))).toEqual([]);
});

test('every break has a witness, a removed name or an unusable schema', (context) => {
  const isProven = (change) =>
    'witness' in change || 'outputWitness' in change || /(parameter|field)-removed|unusable/.test(change.rule);
  const breaks = pairs(context).flatMap(({ changes }) => changes.filter(({ severity }) => severity === 'breaking'));
  expect(breaks.filter((change) => !isProven(change))).toEqual([]);
  expect(
    ids(pairs(context).filter((pair) => has(pair, 'input-parameter-removed') && pair.removedInputs.length === 0)),
  ).toEqual([]);
});

test('no pair is undecided, in either direction', (context) => {
  const reversed = pairs(context).map((pair) => ({ ...pair, ...diffTool(pair.after, pair.before) }));
  expect(ids([...pairs(context), ...reversed].filter((pair) => has(pair, 'undecided') && !pair.uncompilable))).toEqual(
    [],
  );
  expect(ids(reversed.filter(({ before, after, changes }) => unconfirmed(after, before, changes).length > 0))).toEqual(
    [],
  );
});

test('fewer than one real tool in a hundred is flagged at first sight', (context) => {
  const tools = pairs(context).map(({ after }) => after);
  expect(tools.filter((tool) => detectPromptInjection({}, tool).length > 0).length).toBeLessThan(tools.length / 100);
});

test('no real tool is flagged for prompt injection', (context) => {
  const dir = join(needCorpus(context), 'inventories');
  const flags = readdirSync(dir).flatMap(
    (file) => diffTools([], JSON.parse(readFileSync(join(dir, file), 'utf8')).tools).flagged,
  );
  const injections = flags.flatMap(({ changes }) => changes).filter(({ rule }) => rule === 'model-instructions');
  expect(injections.map(({ message }) => message)).toEqual([]);
});
