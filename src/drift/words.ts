// What it means for two texts to have the same words and numbers, whatever their spacing, case and punctuation.
import { normalizeForModel } from './hidden-text.ts';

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

/** The words, numbers and signs of a text in lower case, with one space between them. */
export function wordsOf(text: string): string {
  const plain = normalizeForModel(text).toLowerCase().replaceAll("'", '');
  return plain.match(TOKEN)?.join(' ') ?? '';
}

/** A hyphen may stand for a space, as in "read-only", or for nothing, as in "e-mail". */
export function haveSameWords(a: string, b: string): boolean {
  const closedUp = (text: string): string => wordsOf(text.replace(/(?<=\p{L})[-_](?=\p{L})/gu, ''));
  return wordsOf(a) === wordsOf(b) || closedUp(a) === closedUp(b);
}

/** The words of each sentence. The lines of a list are not sentences, since each belongs to the heading above it. */
export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|(?<=[。！？])/)
    .map(wordsOf)
    .filter(Boolean);
}
