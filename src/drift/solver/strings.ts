import type { Answer, Facts, Reasoner } from './facts.ts';

/** The nth of `a`, `b`, … `z`, `ba`, padded to a length. */
function plainText(index: number, length: number): string {
  const letters = Array.from(index.toString(26), (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));
  return letters.join('').padStart(length, 'a');
}

export function exampleString(facts: Facts, { patterns, terms }: Reasoner): Answer<string> {
  const { minSize, maxSize, excluded } = facts;
  if (minSize > maxSize) return 'none';
  terms.budget.spend(minSize / 16 + excluded.size / 8);
  const matching = facts.yes('pattern').map(({ source }) => source);
  const notMatching = facts.no('pattern').map(({ source }) => source);

  if (matching.length + notMatching.length === 0) {
    const choices = [0, excluded.size, excluded.size + 1].map((index) => plainText(index, minSize));
    const value = choices.find((text) => !excluded.has(text) && text.length <= maxSize);
    if (value !== undefined) return { value };
  }

  const find = (minLength: number, maxLength: number): string | null => {
    const except: string[] = [];
    for (;;) {
      const text = patterns.find({ matching, notMatching, except, minLength, maxLength });
      if (text === null || !excluded.has(text)) return text;
      except.push(text);
    }
  };
  // The empty string is the least convincing example, so it comes last.
  const value = (maxSize > 0 ? find(Math.max(1, minSize), maxSize) : null) ?? (minSize === 0 ? find(0, 0) : null);
  return value === null ? 'none' : { value };
}
