import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Usage } from '../../src/usage/usage.ts';
import { diffSnapshots } from '../drift/diff.ts';
import { runs } from '../drift/judge.ts';
import { jsonLines, otlpExport, request, span, transcriptLine } from './recordings.ts';

const offering = (...modes) => ({
  tools: [{ name: 'search', inputSchema: { type: 'object', properties: { mode: { enum: modes } } } }],
});
const [before, after] = [offering('fast', 'deep'), offering('fast')];
const server = { name: 'docs', before, after, drift: diffSnapshots(before, after) };

async function usageOf(text) {
  const usage = new Usage([server]);
  await usage.read('calls', [text]);
  return usage.drifts()[0].usage;
}

const format = fc.constantFrom(
  (args) => request('search', args),
  (args) => transcriptLine('mcp__docs__search', args),
  (args) => ({ data: { message: transcriptLine('mcp__docs__search', args) } }),
  (args) => ({ log: JSON.stringify(request('search', args)) }),
  (args) => otlpExport([span('search', args)]),
  (args) => otlpExport([span('search', JSON.stringify(args))]),
);
const recordOf = (args) => fc.tuple(format, args).map(([write, given]) => write(given));
const json = fc.jsonValue({ maxDepth: 2 });

test('every call counts once, in any mix of formats', async () => {
  const call = fc.record({
    write: format,
    mode: fc.constantFrom('fast', 'deep'),
    other: json,
    isPrinted: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(call, { minLength: 1 }), async (calls) => {
    const records = calls.map(({ write, mode, other, isPrinted }) =>
      JSON.stringify(write({ mode, other }), null, isPrinted ? 2 : 0),
    );
    const broken = calls.filter(({ mode }) => mode === 'deep').length;
    expect(await usageOf(records.join('\n'))).toMatchObject({ calls: calls.length, broken });
  });
  await fc.assert(property, runs(200));
});

/** The value with the member at `position`, in the order of writing, replaced. */
function replacing(value, position, replacement) {
  let at = 0;
  return JSON.stringify(value, (_, inner) => (at++ === position ? replacement : inner));
}

test('no damaged line stops the reading, or hides the broken call after it', async () => {
  const harmless = recordOf(fc.constant({ mode: 'fast' }));
  const misplaced = fc.oneof(json, fc.constantFrom({ toString: 1 }, { intValue: { toString: 1 } }, [null]));
  const damaged = fc.oneof(
    fc.tuple(harmless, fc.nat(500)).map(([record, length]) => JSON.stringify(record).slice(0, length)),
    fc.tuple(harmless, fc.noBias(fc.nat(45)), misplaced).map((parts) => replacing(...parts)),
    fc.string({ unit: fc.constantFrom(...'{}[]",:\\ ', '"spans"', '"resourceSpans"', 'tools/call') }),
  );
  const property = fc.asyncProperty(fc.array(damaged), recordOf(fc.constant({ mode: 'deep' })), async (lines, last) => {
    expect((await usageOf(`${lines.join('\n')}\n${jsonLines([last])}`)).broken).toBe(1);
  });
  await fc.assert(property, runs(1500));
});
