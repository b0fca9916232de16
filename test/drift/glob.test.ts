import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesGlob } from '../../src/base/glob.ts';
import { runs } from './judge.ts';

test('a glob matches what its regular expression does', () => {
  const over = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 });
  const property = fc.property(over('ab*?'), over('ab*'), (glob, name) => {
    const pattern = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`);
    expect(matchesGlob(glob, name)).toBe(pattern.test(name));
  });
  fc.assert(property, runs(2000));
});
