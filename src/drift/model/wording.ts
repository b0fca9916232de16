import { diffArrays } from 'diff';
import type { Json } from '../../base/json.ts';
import type { Change, WordDiff } from './drift.ts';
import { change } from './rules.ts';

/** The cost of a diff grows with the square of the edits, so a text that was mostly rewritten is shown as replaced. */
const MAX_EDITS = 200;
/** So is a longer stretch between the first edit and the last, since aligning it would hold the event loop. */
const MAX_ALIGNED_LENGTH = 200_000;

/** Each word with the space after it, so that two phrases are not aligned on their spaces. */
const splitWords = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];

/** Whether a word or a run of spaces starts or ends at this index. */
const isBoundary = (text: string, at: number): boolean =>
  at === 0 || at === text.length || /\s/.test(text.charAt(at - 1)) !== /\s/.test(text.charAt(at));

/** The lengths of the whole words and spaces that both texts start with, and that both end with. */
export function sharedEnds(a: string, b: string): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (!isBoundary(a, head) || !isBoundary(b, head)) head--;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  while (!isBoundary(a, a.length - tail) || !isBoundary(b, b.length - tail)) tail--;
  return [head, tail];
}

/** Joining the parts that are not `added` gives `before`, and joining those that are not `removed` gives `after`. */
export function wordDiff(before: string, after: string): WordDiff {
  const [head, tail] = sharedEnds(before, after);
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const maxEditLength = Math.min(MAX_EDITS, 24 + (before.length + after.length) / 32);
  const isAligned = old.length + now.length <= MAX_ALIGNED_LENGTH;
  const middle = (isAligned && diffArrays(splitWords(old), splitWords(now), { maxEditLength })) || [
    { removed: true, added: false, value: [old] },
    { removed: false, added: true, value: [now] },
  ];
  const parts: WordDiff = [
    { kind: 'same', text: before.slice(0, head) },
    ...middle.map(({ added, removed, value }): WordDiff[number] => ({
      kind: added ? 'added' : removed ? 'removed' : 'same',
      text: value.join(''),
    })),
    { kind: 'same', text: before.slice(before.length - tail) },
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
