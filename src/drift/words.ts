// What it means for two texts to have the same words and numbers, whatever their spacing, case and punctuation.
import { normalizeForModel } from './hidden-text.ts';
import { sharedEnds } from './model/wording.ts';

/** A longer text is not taken apart, so any edit over that length, or a sentence that moves in it, is listed. */
const MAX_SPLIT_LENGTH = 50_000;

const TOKEN = new RegExp(
  [
    // Punctuation decides where an address leads and what a number is worth, so there it counts.
    String.raw`(?<=:\/\/|@)[\p{L}\p{N}](?:[^\s<>"'\x60()[\]]*[\p{L}\p{N}])?`,
    String.raw`(?:(?<![\p{L}\p{N}-])-)?(?:(?<![\p{L}\p{N}.])\.)?\p{N}+(?:[.,]\p{N}+)*`,
    // These scripts put no spaces between words.
    String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`,
    String.raw`(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+`,
    // Signs such as <, $ and % stand for words. Backticks and table bars are only Markdown.
    String.raw`!=|(?![\x60|])[\p{S}%]`,
  ].join('|'),
  'gu',
);

/** The words, numbers and signs of a text in lower case, with one space between them. A very long text is kept as it is. */
export function wordsOf(text: string): string {
  if (text.length > MAX_SPLIT_LENGTH) return text;
  const plain = normalizeForModel(text).toLowerCase().replaceAll("'", '');
  return plain.match(TOKEN)?.join(' ') ?? '';
}

const hasWords = (text: string): boolean => /[a-z\d]/i.test(text) || wordsOf(text) !== '';

/** A hyphen may stand for a space, as in "read-only", or for nothing, as in "e-mail". */
export function haveSameWords(before: string, after: string): boolean {
  // Leaving out what both start and end with spares most of the work on a small edit.
  const [head, tail] = sharedEnds(before, after);
  const [a, b] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (a === '' || b === '') return !hasWords(a + b);
  if (Math.max(a.length, b.length) > MAX_SPLIT_LENGTH) return a === b;
  const closedUp = (text: string): string => wordsOf(text.replace(/(?<=\p{L})[-_](?=\p{L})/gu, ''));
  return wordsOf(a) === wordsOf(b) || (/[-_]/.test(a + b) && closedUp(a) === closedUp(b));
}

/** The lines of a list are not sentences, since each belongs to the heading above it. */
export function sentencesOf(text: string): string[] {
  return text.length > MAX_SPLIT_LENGTH ? [text] : text.split(/(?<=[.!?])\s+|(?<=[。！？])/);
}
