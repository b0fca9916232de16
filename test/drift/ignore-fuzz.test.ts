import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ignoreProblem, withoutIgnored } from '../../src/drift/ignore.ts';
import { PARTS } from '../../src/drift/parts.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';
import { OTHER_PARTS } from '../support/snapshot-parts.ts';
import { diffSnapshots } from './diff.ts';
import { runs } from './judge.ts';

const snapshot = { tools: SAMPLE_TOOLS, capabilities: { tools: {}, prompts: {}, resources: {} }, ...OTHER_PARTS };
const original = JSON.stringify(snapshot);

test('any entry is refused with a reason, or applies without inventing a change', () => {
  const words = ['search', 'name', 'uri', 'inputSchema', 'properties', 'prompts', 'orders://', '__proto__', '0'];
  const rest = fc.string({ unit: fc.constantFrom(...words, ...'//**?:~\\[(', '/**', '~1', '\ud800'), maxLength: 6 });
  const entry = fc.oneof(
    rest,
    fc.tuple(fc.constantFrom(...PARTS, '*', 'res*'), rest).map((halves) => halves.join(':')),
  );
  const property = fc.property(fc.array(entry, { maxLength: 4 }), (entries) => {
    const usable = entries.filter((one) => ignoreProblem(one) === undefined);
    const copy = structuredClone(snapshot);
    const drift = diffSnapshots(withoutIgnored(copy, usable), withoutIgnored(snapshot, usable.toReversed()));
    expect(drift.changed).toBe(false);
    expect(JSON.stringify(copy)).toBe(original);
  });
  fc.assert(property, runs(1000));
});

test('a path glob silences a change just when its regular expression matches the path or one above it', () => {
  const path = fc.array(fc.constantFrom('a', 'b', 'ab'), { minLength: 1, maxLength: 4 });
  const globs = fc.array(fc.constantFrom('a', 'b', '?', 'a*', '*', '**'), { minLength: 1, maxLength: 4 });
  function patternOf(glob, at, steps) {
    if (glob !== '**') return `/${glob.replaceAll('*', '[ab]*').replaceAll('?', '[ab]')}`;
    // As in .gitignore, a last `**` matches what is inside a value, and not the value itself.
    return at === steps.length - 1 ? '(/[ab]+)+' : '(/[ab]+)*';
  }
  const property = fc.property(path, globs, (keys, steps) => {
    const withValue = (value) => {
      const _meta = keys.reduceRight((inner, key) => ({ [key]: inner }), value);
      return withoutIgnored({ tools: [{ name: 'search', _meta }] }, [`tools:search/_meta/${steps.join('/')}`]);
    };
    const isMatched = new RegExp(`^${steps.map(patternOf).join('')}(/|$)`).test(`/${keys.join('/')}`);
    expect(diffSnapshots(withValue(1), withValue(2)).changed).toBe(!isMatched);
  });
  fc.assert(property, runs(1000));
});
