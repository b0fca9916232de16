import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import Ajv2020 from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { diffTools } from './diff.ts';

const options = { strict: false, validateFormats: false, ownProperties: true, logger: false };
const judges = { draft7: new Ajv(options), draft2020: new Ajv2020(options) };

/** Ajv's reading of a schema: an implementation that the engine shares nothing with. */
export function judge(schema) {
  const ajv = schema.$schema?.includes('draft-07') ? judges.draft7 : judges.draft2020;
  const validate = ajv.compile(schema);
  return (value) => {
    try {
      return validate(value);
    } catch (error) {
      // Ajv's code for some mixes of patternProperties and conditions throws. A property test draws another schema.
      fc.pre(!/Cannot set properties of undefined/.test(error.message));
      throw error;
    }
  };
}

/** The witnesses among the changes that Ajv does not confirm. */
export function unconfirmed(before, after, changes) {
  const onlyFirst = (first, second, value) => judge(first)(value) && !judge(second)(value);
  return changes.filter(
    (change) =>
      ('witness' in change && !onlyFirst(before.inputSchema, after.inputSchema, change.witness)) ||
      ('outputWitness' in change && !onlyFirst(after.outputSchema, before.outputSchema, change.outputWitness)),
  );
}

export function diffTool(before, after) {
  const drift = diffTools([{ name: 'tool', ...before }], [{ name: 'tool', ...after }]);
  return { severity: drift.severity, changes: drift.modified[0]?.changes ?? [] };
}

export function readPairs(corpusDir) {
  const lines = readFileSync(join(corpusDir, 'pairs.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** Options for a seeded property test. DRIFT_SEED and DRIFT_RUNS (a multiplier) make it a longer hunt. */
export function runs(count) {
  return { seed: Number(process.env.DRIFT_SEED ?? 1), numRuns: count * Number(process.env.DRIFT_RUNS ?? 1) };
}
