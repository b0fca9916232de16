import { diffArrays } from 'diff';
import type { Json } from '../../base/json.ts';
import type { Change, WordDiff } from './drift.ts';
import { change } from './rules.ts';

/** The cost of a diff grows with the square of the edits, so a text that was mostly rewritten is shown as replaced. */
const MAX_EDITS = 200;

const tokensOf = (text: string): string[] => text.match(/\S+|\s+/g) ?? [];

/** Each word with the space after it, so that two phrases are not aligned on their spaces. */
const wordsOf = (tokens: string[]): string[] => tokens.join('').match(/\S+\s*|\s+/g) ?? [];

/** Joining the parts that are not `added` gives `before`, and joining those that are not `removed` gives `after`. */
export function wordDiff(before: string, after: string): WordDiff {
  const [old, now] = [tokensOf(before), tokensOf(after)];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const removed = wordsOf(old.slice(head, old.length - tail));
  const added = wordsOf(now.slice(head, now.length - tail));
  const maxEditLength = Math.min(MAX_EDITS, 24 + (before.length + after.length) / 32);
  const middle = diffArrays(removed, added, { maxEditLength }) ?? [
    { removed: true, added: false, value: removed },
    { removed: false, added: true, value: added },
  ];
  const parts: WordDiff = [
    { kind: 'same', text: old.slice(0, head).join('') },
    ...middle.map(({ added, removed, value }): WordDiff[number] => ({
      kind: added ? 'added' : removed ? 'removed' : 'same',
      text: value.join(''),
    })),
    { kind: 'same', text: old.slice(old.length - tail).join('') },
  ];
  return parts.filter(({ text }) => text !== '');
}

export function verbFor(before: Json | undefined, after: Json | undefined): string {
  if (before === undefined) return 'was added';
  return after === undefined ? 'was removed' : 'changed';
}

function asText(value: Json | undefined): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

export function wordingChange(
  path: string,
  subject: string,
  before: Json | undefined,
  after: Json | undefined,
): Change {
  const message = `${subject} ${verbFor(before, after)}`;
  return { ...change('wording-changed', path, message), wordDiff: wordDiff(asText(before), asText(after)) };
}
