import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget } from '../../src/drift/logic/budget.ts';
import { Patterns } from '../../src/drift/pattern/patterns.ts';
import { runs } from './judge.ts';

function withPatterns(job) {
  const budget = new Budget();
  return budget.run(1e6, () => job(new Patterns(budget)));
}

function sources(depth) {
  const atom = fc.constantFrom(
    'a',
    'b',
    '1',
    '.',
    '\\d',
    '\\w',
    '\\s',
    '\\W',
    '[ab]',
    '[^a]',
    '[^\\d\\s]',
    '^',
    '$',
    '\\b',
    '\\B',
    '(?<=a)',
    '(?<!^a+|1b)',
    '',
  );
  if (depth === 0) return atom;
  const inner = sources(depth - 1);
  const wrappers = ['(?:_)*', '(_)+', '(?:_)?', '(?:_){2}', '(?:_){1,2}?', '(?:_){2,}', '(?=_)', '(?!_)'];
  return fc.oneof(
    atom,
    fc.array(inner, { minLength: 2, maxLength: 3 }).map((parts) => parts.join('')),
    fc.tuple(inner, inner).map(([a, b]) => `(?:${a}|${b})`),
    fc.tuple(fc.constantFrom(...wrappers), inner).map(([wrapper, body]) => wrapper.replace('_', () => body)),
  );
}

const unit = fc.constantFrom('a', 'b', '1', ' ', '\n', '-', 'é');
const texts = fc.sample(fc.string({ unit, maxLength: 5 }), { seed: 1, numRuns: 200 });
const native = (source, text) => new RegExp(source, 'u').test(text);

test('matches as the native engine does', () => {
  const property = fc.property(sources(3), (source) =>
    withPatterns((patterns) => {
      expect(texts.filter((text) => patterns.matches(source, text) !== native(source, text))).toEqual([]);
    }),
  );
  fc.assert(property, runs(400));
});

test('finds a text that tells two patterns apart whenever there is one', () => {
  const property = fc.property(sources(3), sources(3), fc.nat(3), (first, second, minLength) =>
    withPatterns((patterns) => {
      const query = { matching: [first], notMatching: [second], except: ['a'], minLength, maxLength: 4 };
      const answers = (text) =>
        native(first, text) &&
        !native(second, text) &&
        text !== 'a' &&
        [...text].length >= minLength &&
        [...text].length <= 4;
      const found = patterns.find(query);
      if (found === null) expect(texts.filter(answers)).toEqual([]);
      else expect(answers(found), found).toBe(true);
    }),
  );
  fc.assert(property, runs(400));
});

test.each([
  ['^\\p{L}+$', 'éλ𐐀', true],
  ['^\\p{L}+$', 'a1', false],
  ['^[^\\P{Lu}]$', 'É', true],
  ['^\\p{Script=Greek}$', 'λ', true],
  ['^.$', '😀', true],
  ['\\A(?P<year>\\d{4})\\z', '2027', true],
  ['\\A(?P<year>\\d{4})\\z', 'A2027z', false],
  ['\\A[(?P<]\\\\z', 'P\\z', true],
  ['^[\\w\\-\\_]+\\@x$', 'a-_@x', true],
  ['(?i)^é[a-c]+[^x]$', 'ÉaBy', true],
  ['(?i)^é[a-c]+[^x]$', 'ÉaBX', false],
  ['^(?i)asc$|^desc$', 'DESC', true],
  ['^(?i:a)b$', 'AB', false],
  ['(?i)^(?-i:a)b$', 'aB', true],
  ['(?i)^(?-i:a)b$', 'AB', false],
  ['(?s)^a.b$', 'a\nb', true],
  ['(?i)^[\\w-.]+\\_a{$', 'x-._A{', true],
  ['^[[:upper:][:digit:]_]+\\Z', 'A_1', true],
  ['^[[:upper:][:digit:]_]+\\Z', 'u', false],
  ['^\\pL\\p{Greek}\\p{IsAlphabetic}\\x{1F600}$', 'aλb😀', true],
  ['^(a+)+$', `${'a'.repeat(50_000)}!`, false],
])('%s', (source, text, expected) => {
  expect(withPatterns((patterns) => patterns.matches(source, text))).toBe(expected);
});

test('tells a broken pattern from one that it merely cannot run', () => {
  withPatterns((patterns) => {
    for (const source of [
      '(?x)a b',
      '(?m:^a)',
      'a(?i)b',
      '(?P<n>a)(?P=n)',
      '(?<=a\\b)b',
      '(a)\\1',
      '[[:^alpha:]]',
      'a++',
    ]) {
      expect([source, patterns.isValid(source), patterns.isSupported(source)]).toEqual([source, true, false]);
    }
    for (const source of ['(', '[a', '*', '[z-a]']) expect(patterns.isValid(source), source).toBe(false);
  });
});
