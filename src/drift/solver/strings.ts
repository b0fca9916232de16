import type { Assumptions, Solution, SolverContext } from './solution.ts';
import { KIND } from './terms.ts';

const MAX_EXAMPLE_CHARACTERS = 2 ** 18;

/** The nth of `a`, `b`, … `z`, `ba`, padded to a length. */
function plainText(index: number, length: number): string {
  const letters = Array.from(index.toString(26), (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));
  return letters.join('').padStart(length, 'a');
}

export function exampleString(assumptions: Assumptions, solver: SolverContext): Solution {
  const { patterns, terms } = solver;
  const { minSize, maxSize, excluded } = assumptions;
  if (minSize > maxSize) return 'none';
  if (minSize > MAX_EXAMPLE_CHARACTERS) return solver.placeholder(terms.exactSize(KIND.string, minSize));
  terms.budget.spend(minSize / 16 + excluded.size / 8);
  const matching = assumptions.yes('pattern').map(({ source }) => source);
  const notMatching = assumptions.no('pattern').map(({ source }) => source);
  const fits = (text: string): boolean =>
    !excluded.has(text) &&
    text.length <= maxSize &&
    matching.every((source) => patterns.matches(source, text)) &&
    !notMatching.some((source) => patterns.matches(source, text));

  if (matching.length + notMatching.length === 0) {
    const value = [0, excluded.size, excluded.size + 1].map((index) => plainText(index, minSize)).find(fits);
    if (value !== undefined) return { value };
  }

  const find = (minLength: number, maxLength: number): string | null => {
    const except: string[] = [];
    for (;;) {
      const text = patterns.find({ matching, notMatching, except, minLength, maxLength });
      if (text === null || !excluded.has(text)) return text;
      // Changing the ending usually gives a string that is not excluded, which saves a search for each one that is.
      const varied = [plainText(excluded.size, 0), `${excluded.size}`].map((end) => text.slice(0, -end.length) + end);
      const other = varied.find((candidate) => [...candidate].length >= minLength && fits(candidate));
      if (other !== undefined) return other;
      except.push(text);
    }
  };
  // The empty string is the least convincing example, so it comes last.
  const value = terms.budget.attempt(
    JSON.stringify([matching, notMatching, minSize, maxSize]),
    () => (maxSize > 0 ? find(Math.max(1, minSize), maxSize) : null) ?? (minSize === 0 ? find(0, 0) : null),
  );
  if (value === undefined) return 'unknown';
  return value === null ? 'none' : { value };
}
