import { truncate } from '../base/text.ts';

/**
 * Makes untrusted text one line that no chat or mail program turns into a mention or a link, and spells out its
 * invisible characters. Each channel still escapes its own markup.
 */
export function defang(text: string, maxLength: number): string {
  const line = truncate(text, maxLength)
    .replace(/[\t\n\r\u2028\u2029]+/g, ' ')
    .replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
    .replaceAll('@', '＠')
    .replaceAll('`', "'")
    .replace(/:(?=[\\/]{2})|(?<=\b(?:mailto|tel)):/gi, '[:]')
    .replace(/(?<=\bwww)\.|(?<=[\p{L}\d])\.(?=(?:\p{L}{2,63}|\d{1,3})(?::\d+)?[/?#])/giu, '[.]')
    .replaceAll('](', '] (');
  return truncate(line, maxLength);
}
